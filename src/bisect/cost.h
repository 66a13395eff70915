/* The cost that a finding is about, and its rise in the comparison of any two commits. Private to src/bisect. */
#ifndef PG_BISECT_COST_H
#define PG_BISECT_COST_H

#include "gate/result.h"

/* An estimate and its standard error, as shares of the base's total. */
struct pg_rise {
    double size, error;
};

struct pg_rise pg_rise_of(const struct pg_finding *finding);

/* Where the head lacks the finding's function, under either name, its nearest caller stands in. */
struct pg_rise pg_rise_in(const struct pg_result *result, const struct pg_finding *followed);

/* Two measurements of one rise. */
struct pg_rise pg_pool_rises(struct pg_rise a, struct pg_rise b);

/* Whether one finding's function lies on the other's path, or along its growth. The total is related to all. */
bool pg_is_related(const struct pg_finding *finding, const struct pg_finding *followed);

/* Whether it comes from a metric that the profiles have, as opposed to the time that a run takes alone. */
bool pg_is_profiled(const struct pg_result *result, const struct pg_finding *finding);

#endif
