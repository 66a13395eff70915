/* The repeats of one invocation of a harness as one run, for where runs must be independent; see model/results.h. */
#ifndef PG_RUNS_REPEATS_H
#define PG_RUNS_REPEATS_H

#include "model/profile.h"

/* One run for all that are given, which are a harness's results. NULL on failure. */
const struct pg_profile *pg_join_repeats(struct pg_arena *arena, const struct pg_profile *const *runs, size_t count,
                                         struct pg_error *err);

/* Leaves one run for each invocation. A side of profiles stays as it is. */
bool pg_join_invocations(struct pg_arena *arena, struct pg_side *side, struct pg_error *err);

/* Likewise, but leaves a single run if the invocations are not all of the same benchmarks. */
bool pg_join_to_whole_runs(struct pg_arena *arena, struct pg_side *side, struct pg_error *err);

#endif
