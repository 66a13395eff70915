#include "stats/sequential.h"

#include "stats/tuning.h"

enum { LEAST_TO_SHOW_SPREAD = 3 }; /* rounds, for the two degrees of freedom that any test asks */

static size_t looks_before(struct pg_schedule schedule, size_t rounds)
{
    size_t count = 0, at = schedule.least > LEAST_TO_SHOW_SPREAD ? schedule.least : LEAST_TO_SHOW_SPREAD;
    for (; at < rounds && at < schedule.most; at += (2 * at + 4) / 5)
        count++;
    return count;
}

static double share_of(struct pg_schedule schedule, size_t looks)
{
    return looks == 0 ? 0 : PG_INTERIM_ALPHA * (double)looks / (double)looks_before(schedule, schedule.most);
}

double pg_early_share(struct pg_schedule schedule, size_t rounds)
{
    return share_of(schedule, looks_before(schedule, rounds + 1) - looks_before(schedule, rounds));
}

double pg_last_share(struct pg_schedule schedule, size_t rounds)
{
    return 1 - share_of(schedule, looks_before(schedule, rounds));
}
