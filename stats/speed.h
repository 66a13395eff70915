/* Machine speed: one factor for each run, from parts of the program that are believed not to have changed. */
#ifndef PG_STATS_SPEED_H
#define PG_STATS_SPEED_H

#include "base/arena.h"
#include "stats/setup.h"

/* `rows` holds one row of runs for each of `count` parts that do not overlap. */

/* Whether machine and code can be told apart: there are several well-sampled parts, and none is nearly all. */
bool pg_speed_identifiable(const struct pg_setup *setup, const double *rows, size_t count);

/* Sets how long each run took for the same work; the base's factors average 1. A part counts for less the noisier
 * it is, and a part that strays in one run counts for less in that run. False when memory runs out. */
bool pg_speed_factors(const struct pg_setup *setup, const double *rows, size_t count, double *factors);

#endif
