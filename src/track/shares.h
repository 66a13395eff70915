/* Another processor, or a busy neighbour, does not slow all functions alike. The reference's functions show by how
 * much each was off in a round. Private to src/track. */
#ifndef PG_TRACK_SHARES_H
#define PG_TRACK_SHARES_H

#include "store/store.h"

struct pg_paired_run {
    const struct pg_profile **run; /* where it is kept, so that it can be replaced */
    const struct pg_run_origin *origin;
    size_t metric;
};

struct pg_paired_runs {
    struct pg_paired_run *items;
    size_t count, capacity;
};

/* Divides anew the total of each run that was `paired` with one reference, as if that had had its usual shares. Those
 * are the shares of its `own` runs or, if there are none, its mean over these rounds. Only runs with stacks and a
 * metric of the clock change. False when memory runs out. */
bool pg_line_up_shares(struct pg_arena *arena, const struct pg_paired_runs *own, const struct pg_paired_runs *paired);

#endif
