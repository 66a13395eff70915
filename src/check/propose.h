/* Benchmarks that a repository seems to have, for `profgate init`. Nothing is built or run. */
#ifndef PG_CHECK_PROPOSE_H
#define PG_CHECK_PROPOSE_H

#include "config/policy.h"

enum { PG_MOST_PROPOSALS = 8 };

struct pg_proposals {
    struct pg_benchmark_section items[PG_MOST_PROPOSALS]; /* `origin.file` is the file that suggests each */
    size_t count;
    bool more; /* some were left out */
};

/* Looks at the files that git does not ignore in and below `folder`, from which the commands then lead. Outside a
 * repository there are none. */
bool pg_propose_benchmarks(struct pg_arena *arena, const char *folder, struct pg_proposals *proposals,
                           struct pg_error *err);

#endif
