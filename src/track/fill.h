/* Fills the store from git history: each commit is recorded together with its benchmark's reference commit.
 *
 * The reference stays for as long as it works, since every move adds an error to all later commits. It then moves to a
 * commit that is recorded already, which keeps the chain whole; chain.h follows it. */
#ifndef PG_TRACK_FILL_H
#define PG_TRACK_FILL_H

#include "check/check.h"
#include "store/store.h"

struct pg_fill_request {
    struct pg_check_request check; /* all but its commits; the budget is for one commit */
    struct pg_suite *suite;
    struct pg_paths commits; /* hashes, the oldest first */
    const char *branch;      /* NULL to ask git */
};

/* A commit counts as recorded if any benchmark was, and else as failed if any did. */
struct pg_filled {
    size_t recorded, failed, known;
    int signal; /* set with the error, as in pg_recording */
};

/* Writes each record as soon as it is made. A commit that does not build or run is skipped with a warning to the
 * listener; that is an error only if it leaves the store with nothing of these benchmarks. */
bool pg_fill_store(struct pg_git *git, const struct pg_fill_request *request, struct pg_filled *filled);

#endif
