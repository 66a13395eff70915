/* A run with other totals and the same proportions. */
#ifndef PG_RUNS_SCALE_H
#define PG_RUNS_SCALE_H

#include "model/profile.h"

/* Unless `cpu` is NAN, makes the time, less what is idle, come to that many seconds; a count of samples
 * becomes time if the run has none. Then multiplies every metric by `factor`. NULL when memory runs out. */
struct pg_profile *pg_scale_run(struct pg_arena *arena, const struct pg_profile *run, double cpu, double factor);

#endif
