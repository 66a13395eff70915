/* The parts of a run, added up. Private to src/runs. */
#ifndef PG_RUNS_SUM_H
#define PG_RUNS_SUM_H

#include "model/profile.h"

/* The parts come from one profiler. The sum has the first one's source, and every metric of any. NULL on failure. */
const struct pg_profile *pg_sum_profiles(struct pg_arena *arena, const struct pg_profile *const *parts, size_t count,
                                         struct pg_error *err);

#endif
