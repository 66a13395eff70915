/* Criterion's output folder, which has GROUP/FUNCTION/VALUE/new/sample.json for each benchmark. */
#ifndef PG_READ_RESULTS_CRITERION_H
#define PG_READ_RESULTS_CRITERION_H

#include "base/folder.h"

/* The latest sample.json of each benchmark below `folder`; none if that is not Criterion's. To read them all, load the
 * first with `folder` as its root. */
bool pg_find_criterion_samples(struct pg_arena *arena, const char *folder, struct pg_paths *samples,
                               struct pg_error *err);

#endif
