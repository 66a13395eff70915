/* Ramps: a level, a straight climb or fall, and another level. Private to stats/. */
#ifndef PG_STATS_DRIFT_H
#define PG_STATS_DRIFT_H

#include "stats/changepoint_course.h"

/* Whether a ramp describes the commits from cuts[0] up to cuts[steps + 1] better than steps at the cuts between. */
bool pg_ramp_beats_steps(const struct pg_course *course, const size_t *cuts, size_t steps, double variance);

/* Whether the commits from `first` up to `end` drift by more than the series' limits, at this level. */
bool pg_find_drift(const struct pg_course *course, size_t first, size_t end, double level, struct pg_shift *drift);

#endif
