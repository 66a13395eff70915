#include "stats/total.h"

#include "stats/sample.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

static double log_of(const struct pg_setup *setup, double value)
{
    return log(value + fmax(setup->quantum / 2, DBL_MIN));
}

/* The variance of one run's logarithm that counting gives. */
static double counting_variance(const struct pg_setup *setup, double mean)
{
    return setup->counted ? setup->quantum / (mean + setup->quantum) : 0;
}

/* However alike the runs, a count is uncertain by one sample at each end, and a clock by its resolution. */
static double least_variance(const struct pg_setup *setup, double mean)
{
    return setup->exact ? 0 : pow(counting_variance(setup, mean), 2) / 6 + PG_RESOLUTION * PG_RESOLUTION;
}

static double assumed_variance(const struct pg_setup *setup, double mean)
{
    return setup->exact ? 0 : setup->total_spread * setup->total_spread + counting_variance(setup, mean);
}

/* Pooled, unless the smaller side is the noisier one: then pooling would flatter, and Welch's form is used. */
static struct pg_spread spread_within(const struct pg_setup *setup, const struct pg_samples *s)
{
    double mean = (s->base.mean + s->head.mean) / 2, both = 1 / s->base.n + 1 / s->head.n;
    if (s->df < 2 && !(setup->exact && s->df > 0))
        return (struct pg_spread){fmax(assumed_variance(setup, mean), s->squares) * both, INFINITY};
    struct pg_spread pooled = {fmax(s->squares / s->df, least_variance(setup, mean)) * both, s->df};
    if (s->base.n == s->head.n || s->base.n < 2 || s->head.n < 2)
        return pooled;
    double welch = s->base.squares / (s->base.n - 1) / s->base.n + s->head.squares / (s->head.n - 1) / s->head.n;
    return (struct pg_spread){fmax(welch, pooled.variance), s->df};
}

struct pg_test pg_total_test(const struct pg_setup *setup, const double *row)
{
    bool paired = setup->pairing == PG_INTERLEAVED || setup->pairing == PG_PAIRED;
    struct pg_samples s = pg_samples_of(setup, row, NULL, log_of, paired);
    struct pg_spread spread = spread_within(setup, &s);
    if (setup->pairing == PG_STORED && !setup->exact) {
        struct pg_spread day = {fmax(s.days.squares / (s.days.n - 1), least_variance(setup, s.days.mean)),
                                s.days.n - 1};
        spread = pg_spread_across_days(spread, s.days.n >= PG_LEAST_DAYS ? &day : NULL, pow(setup->total_spread, 2));
    }
    double difference = pg_is_rounding(setup, &s) ? 0 : s.head.level - s.base.level, se = sqrt(spread.variance);
    /* The slope of the logarithm between the two means carries its standard error over. */
    double rise = log_of(setup, s.head.mean) - log_of(setup, s.base.mean);
    double slope = fabs(rise) > PG_RESOLUTION ? (s.head.mean - s.base.mean) / rise : s.base.mean + setup->quantum;
    return (struct pg_test){s.base.mean, s.head.mean, se * slope, spread.df, se > 0 ? difference / se : difference};
}

double pg_head_lower_bound(const struct pg_setup *setup, const double *row)
{
    struct pg_sample head = pg_samples_of(setup, row, NULL, log_of, false).head;
    bool measured = head.n >= (setup->exact ? 2 : 3);
    double variance = measured ? fmax(head.squares / (head.n - 1), least_variance(setup, head.mean))
                               : assumed_variance(setup, head.mean);
    struct pg_test one = {.se = sqrt(variance / head.n), .df = measured ? head.n - 1 : INFINITY};
    return head.mean * exp(-pg_test_margin(&one));
}

bool pg_too_few_samples(const struct pg_setup *setup, double total, double level)
{
    if (!setup->counted)
        return false;
    double step = (sqrt(2) - 1) * sqrt(total / setup->quantum);
    double both = 1 / (double)setup->design.base + 1 / (double)setup->design.head;
    return step < gsl_cdf_ugaussian_Qinv(level) * sqrt(PG_POISSON * both);
}
