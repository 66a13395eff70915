/* Tests on raw values, for the total and for whatever is nearly the total. There is nothing to borrow variance
 * from here, and machine speed multiplies, so these are plain t tests on logarithms. */
#ifndef PG_STATS_TOTAL_H
#define PG_STATS_TOTAL_H

#include "stats/setup.h"

struct pg_test pg_total_test(const struct pg_setup *setup, const double *row);

/* The lower end of the 95% interval of the head's mean, to hold against a budget. */
double pg_head_lower_bound(const struct pg_setup *setup, const double *row);

/* Whether counting noise alone would hide a doubling of `total` at this level. */
bool pg_too_few_samples(const struct pg_setup *setup, double total, double level);

#endif
