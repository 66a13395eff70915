#include "record/plan.h"

#include "base/arena.h"
#include "base/instant.h"

#include <math.h>

enum {
    USUAL_LEAST = 5,
    USUAL_MOST = 20,
    TOGETHER_LEAST = 4,
    TOGETHER_MOST = 20,
    USUAL_WARM_UPS = 1,
    MOST_ROUNDS = 999
};
static const double USUAL_BUDGET = 600;   /* seconds */
static const double WARM_UP_SHARE = 0.25; /* of a budget that the user gave */

static bool parse_budget(const char *text, double *seconds, struct pg_error *err)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}, {"", 1}};
    *seconds = INFINITY;
    if (strcmp(text, "off") == 0)
        return true;
    for (size_t i = 0; i < PG_COUNT(units); i++) {
        struct pg_str number = pg_str_of(text);
        if (pg_str_cut_suffix(&number, units[i].suffix) && pg_parse_double(pg_str_trim(number), seconds) &&
            *seconds > 0) {
            *seconds *= units[i].seconds;
            return true;
        }
    }
    return pg_fail(err, NULL, 0, NULL, "--budget takes a time such as 90s, 10m or 1h, or off; not \"%s\"", text);
}

static size_t or_else(size_t given, size_t otherwise)
{
    return given == SIZE_MAX ? otherwise : given;
}

static struct pg_schedule schedule_of(const struct pg_plan_wishes *wishes, size_t usual_least, size_t usual_most)
{
    size_t least = or_else(wishes->min_runs, wishes->runs < usual_least ? wishes->runs : usual_least);
    return (struct pg_schedule){least, or_else(wishes->runs, least > usual_most ? least : usual_most)};
}

bool pg_make_plan(const struct pg_plan_wishes *wishes, struct pg_plan *plan, struct pg_error *err)
{
    struct pg_schedule schedule = schedule_of(wishes, USUAL_LEAST, USUAL_MOST);
    size_t least = schedule.least, most = schedule.most;
    double budget = USUAL_BUDGET;
    if (least == 0 || most == 0 || most > MOST_ROUNDS)
        return pg_fail(err, NULL, 0, NULL, "--runs and --min-runs take a number from 1 to %d", MOST_ROUNDS);
    if (least > most)
        return pg_fail(err, NULL, 0, NULL, "--min-runs %zu is more than --runs %zu", least, most);
    if (wishes->budget && !parse_budget(wishes->budget, &budget, err))
        return false;
    *plan = (struct pg_plan){.schedule = schedule,
                             .together = schedule_of(wishes, TOGETHER_LEAST, TOGETHER_MOST),
                             .warm_ups = or_else(wishes->warm_ups, USUAL_WARM_UPS),
                             .seed = or_else(wishes->seed, (size_t)(pg_instant_now() % PG_SECOND)),
                             .budget = wishes->budget || wishes->runs == SIZE_MAX ? budget : INFINITY,
                             .warm_up_budget = wishes->budget ? WARM_UP_SHARE * budget : INFINITY,
                             .command_limit = budget,
                             .despite_time = or_else(wishes->min_runs, wishes->budget ? 1 : least),
                             .if_exact = or_else(wishes->min_runs, 1)};
    return true;
}
