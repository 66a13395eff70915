#include "gate/results/test.h"

#include "stats/mean.h"
#include "stats/total.h"

#include <float.h>
#include <math.h>

/* From three invocations a side, they show their spread by themselves. */
enum { ENOUGH_INVOCATIONS = 3 };
/* Processes that follow each other meet much the same machine, so however many there are, they count as this many. */
static const double RUNS_IN_ONE_GO = 2;

struct spread {
    double variance, df;
};

/* Of one invocation's figure. The repeats of a process share its layout, its heap and its moment, so they count as one,
 * and cannot show how far the next process would lie. */
static struct spread assume_spread(const struct pg_result_model *model, const struct pg_result_row *row)
{
    bool exact = model->metric->noise == PG_NOISE_EXACT, shared = model->kind->one_process;
    if (row->df < (exact ? 1 : 2))
        return (struct spread){exact ? 0 : fmax(pow(model->total_spread, 2), row->variance), INFINITY};
    double seen = fmax(row->variance, 0) / (shared ? 1 : fmin(row->repeats, RUNS_IN_ONE_GO));
    double variance = seen + (exact ? 0 : pow(shared ? model->process_spread : PG_RESOLUTION, 2));
    return (struct spread){variance, seen > 0 ? row->df * pow(variance / seen, 2) : INFINITY}; /* Satterthwaite */
}

static double rise_of(const struct pg_setup *setup, const struct pg_test *test)
{
    double least = fmax(setup->quantum / 2, DBL_MIN);
    return log(test->head + least) - log(test->base + least);
}

/* Widens the test to the assumed spread, unless the few invocations show more. */
static void assume(const struct pg_setup *setup, const struct pg_result_row *row, struct spread spread,
                   struct pg_result_test *result)
{
    struct pg_test *test = &result->test;
    double both = 1 / (double)row->design.base + 1 / (double)row->design.head;
    double rise = test->t == 0 ? 0 : rise_of(setup, test), slope = rise != 0 ? pg_growth(test) / rise : test->base;
    result->spread = fmax(sqrt(spread.variance * both), slope > 0 ? test->se / slope : 0);
    test->se = result->spread * slope;
    test->df = spread.df;
    test->t = result->spread > 0 ? rise / result->spread : rise;
    result->assumed = !setup->exact;
    struct pg_test one = {.se = sqrt(spread.variance / (double)row->design.head), .df = spread.df};
    result->least_head = test->head * exp(-pg_test_margin(&one));
    if (row->df > 0 && result->assumed)
        result->naive_p =
            pg_t_tail(fabs(rise) / fmax(sqrt(row->variance / row->repeats * both), PG_RESOLUTION), row->df);
}

struct pg_result_test pg_test_result(const struct pg_result_model *model, const struct pg_result_row *row)
{
    struct pg_design d = row->design;
    bool exact = model->metric->noise == PG_NOISE_EXACT, stored = model->pairing == PG_STORED;
    bool few = d.base + d.head < 2 * (size_t)ENOUGH_INVOCATIONS && (!stored || exact);
    double size = pg_mean(row->values, d.base + d.head);
    struct pg_setup setup = {.design = d,
                             .pairing = stored || (d.base == d.head && !few) ? model->pairing : PG_INDEPENDENT,
                             .exact = exact,
                             .quantum = exact ? model->metric->quantum : size * PG_RESOLUTION,
                             .total_spread = few ? 0 : model->total_spread};
    struct pg_result_test result = {pg_total_test(&setup, row->values), .naive_p = 1,
                                    .least_head = pg_head_lower_bound(&setup, row->values)};
    double rise = rise_of(&setup, &result.test), growth = pg_growth(&result.test);
    result.spread = fabs(rise) > PG_RESOLUTION ? result.test.se * rise / growth : size > 0 ? result.test.se / size : 0;
    result.assumed = stored && !exact && d.days < PG_LEAST_DAYS;
    if (few)
        assume(&setup, row, assume_spread(model, row), &result);
    return result;
}
