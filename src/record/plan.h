/* How many rounds to record, and for how long. */
#ifndef PG_RECORD_PLAN_H
#define PG_RECORD_PLAN_H

#include "base/error.h"
#include "stats/sequential.h"

/* What the user said. A count that was not given is SIZE_MAX, and the budget NULL. */
struct pg_plan_wishes {
    size_t runs, min_runs, warm_ups, seed;
    const char *budget;
};

/* Times are in seconds, or INFINITY. */
struct pg_plan {
    struct pg_schedule schedule, together; /* for sides that take turns, and for those that do not */
    size_t warm_ups, seed;
    double budget;
    double warm_up_budget; /* after which no further warm-up starts */
    double command_limit;  /* after which one command counts as hung */
    size_t despite_time;   /* rounds that are made even if the budget is spent */
    size_t if_exact;       /* rounds that exact metrics get */
};

/* What the user gave outranks every default. */
bool pg_make_plan(const struct pg_plan_wishes *wishes, struct pg_plan *plan, struct pg_error *err);

#endif
