/* Removing old records. */
#ifndef PG_STORE_PRUNE_H
#define PG_STORE_PRUNE_H

#include "store/store.h"

/* A commit goes only if it is beyond both limits, and not pinned. */
struct pg_prune_request {
    size_t keep;               /* this many of the newest commits of each branch stay; 0 for no such limit */
    pg_instant before;         /* commits from this time on stay; INT64_MAX for no such limit */
    bool spare_target;         /* the target branch's newest commit stays too, since @merge-base needs it however old */
    const char *target_branch; /* NULL: the CI's, or the repository's own */
    bool dry_run;
    size_t threads;
};

struct pg_pruned {
    PG_VEC(struct pg_entry) removed; /* oldest first, and described */
    size_t kept;
    size_t spared; /* of those kept, the ones that only a pin saved */
};

/* Reads the folder anew, and removes nothing if a record or a pin is damaged. */
bool pg_suite_prune(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_prune_request *request,
                    struct pg_pruned *pruned, struct pg_error *err);

/* An age such as "90d" or "6mo", counted back from `now`, or a date. */
bool pg_parse_cutoff(const char *text, pg_instant now, pg_instant *cutoff);

#endif
