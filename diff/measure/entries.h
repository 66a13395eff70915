/* A step of pg_measure. Private to diff/measure. */
#ifndef PG_DIFF_MEASURE_ENTRIES_H
#define PG_DIFF_MEASURE_ENTRIES_H

#include "diff/measure/measure.h"

/* Sets `entries`, `stretches` and `depth_first`, for which it needs only `tree`. False when memory runs out. */
bool pg_list_entries(struct pg_arena *arena, struct pg_placed_runs runs, struct pg_measure *m);

#endif
