#include "stats/total.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

struct moments {
    double n, mean;
    double log_mean, log_squares; /* the mean of the logarithms, and the sum of squares about it */
};

struct spread {
    double variance, df; /* of the difference of the logarithms' means */
};

static double log_of(const struct pg_setup *setup, double value)
{
    return log(value + fmax(setup->quantum / 2, 1e-300));
}

static struct moments moments_of(const struct pg_setup *setup, const double *values, size_t count)
{
    struct moments m = {.n = (double)count};
    double first = count > 0 ? log_of(setup, values[0]) : 0, shift = 0; /* so that equal values have no spread */
    for (size_t i = 0; i < count; i++) {
        m.mean += values[i];
        shift += (log_of(setup, values[i]) - first) / m.n;
    }
    m.mean /= fmax(m.n, 1);
    m.log_mean = first + shift;
    for (size_t i = 0; i < count; i++)
        m.log_squares += pow(log_of(setup, values[i]) - first - shift, 2);
    return m;
}

/* The variance of one run's logarithm that counting noise of this dispersion gives. */
static double counting_variance(const struct pg_setup *setup, double mean)
{
    return setup->counted ? setup->quantum / (mean + setup->quantum) : 0;
}

/* However alike the runs, a count is uncertain by one sample at each end, and no clock is better than a millionth. */
static double least_variance(const struct pg_setup *setup, double mean)
{
    return setup->exact ? 0 : pow(counting_variance(setup, mean), 2) / 6 + 1e-12;
}

static double assumed_variance(const struct pg_setup *setup, double mean)
{
    return setup->exact ? 0 : setup->total_spread * setup->total_spread + counting_variance(setup, mean);
}

/* Pooled, unless the smaller side is the noisier one: then pooling would flatter, and Welch's form is used. */
static struct spread unpaired_spread(const struct pg_setup *setup, struct moments base, struct moments head)
{
    double df = base.n + head.n - 2, mean = (base.mean + head.mean) / 2, both = 1 / base.n + 1 / head.n;
    if (df < 2 && !(setup->exact && df > 0))
        return (struct spread){fmax(assumed_variance(setup, mean), base.log_squares + head.log_squares) * both,
                               INFINITY};
    struct spread pooled = {fmax((base.log_squares + head.log_squares) / df, least_variance(setup, mean)) * both, df};
    if (base.n == head.n || base.n < 2 || head.n < 2)
        return pooled;
    double a = base.log_squares / (base.n - 1) / base.n, b = head.log_squares / (head.n - 1) / head.n;
    return a + b > pooled.variance ? (struct spread){a + b, df} : pooled;
}

static struct spread paired_spread(const struct pg_setup *setup, const double *row, double difference, double mean)
{
    double n = (double)setup->design.base, squares = 0;
    for (size_t i = 0; i < setup->design.base; i++)
        squares += pow(log_of(setup, row[setup->design.base + i]) - log_of(setup, row[i]) - difference, 2);
    return (struct spread){fmax(squares / (n - 1), 2 * least_variance(setup, mean)) / n, n - 1};
}

/* Pairing halves the degrees of freedom, so it pays only if the machine drifted between pairs. Choosing the form
 * with the smaller margin uses only the spreads, but still favours luck; hence the clear factor, and
 * PG_PAIRED_SHARE. */
static struct spread sharper(struct spread unpaired, struct spread paired)
{
    const double level = 0.001, clear_gain = 1.25;
    double unpaired_margin = pg_t_critical(level, unpaired.df) * sqrt(unpaired.variance);
    return pg_t_critical(level, paired.df) * sqrt(paired.variance) * clear_gain < unpaired_margin ? paired : unpaired;
}

static struct spread between_days(const struct pg_setup *setup, const double *row, struct spread within)
{
    struct pg_design d = setup->design;
    if (d.days < PG_LEAST_DAYS) {
        double assumed = 2 * setup->total_spread * setup->total_spread, variance = within.variance + assumed;
        if (isinf(within.df) || setup->exact)
            return within; /* the spread is assumed already, or there is none */
        return (struct spread){variance, within.df * pow(variance / within.variance, 2)};
    }
    struct moments days = moments_of(setup, row + d.base + d.head, d.days);
    double moment = 0;
    for (size_t i = 0; i < d.days; i++)
        moment += log_of(setup, row[d.base + d.head + i]) * ((double)i - (days.n - 1) / 2);
    double variance = 2 * fmax(pg_squares_about_trend(days.log_squares, moment, days.n) / (days.n - 1),
                               least_variance(setup, days.mean));
    if (isinf(within.df) && !setup->exact)
        return (struct spread){variance, days.n - 1};
    return variance > within.variance ? (struct spread){variance, days.n - 1} : within;
}

struct pg_test pg_total_test(const struct pg_setup *setup, const double *row)
{
    struct pg_design d = setup->design;
    struct moments base = moments_of(setup, row, d.base), head = moments_of(setup, row + d.base, d.head);
    double difference = head.log_mean - base.log_mean;
    struct spread spread = unpaired_spread(setup, base, head);
    if (setup->paired && d.base == d.head && d.base >= 3)
        spread = sharper(spread, paired_spread(setup, row, difference, (base.mean + head.mean) / 2));
    if (setup->other_day && !setup->exact)
        spread = between_days(setup, row, spread);

    struct pg_test test = {.base = base.mean, .head = head.mean, .df = spread.df};
    if (setup->exact && fabs(head.mean - base.mean) <= fmax(setup->quantum, 1e-12 * base.mean))
        difference = 0;
    /* The slope of the logarithm between the two means carries its standard error over. */
    double slope = log_of(setup, head.mean) - log_of(setup, base.mean);
    test.se =
        sqrt(spread.variance) * (fabs(slope) > 1e-9 ? (head.mean - base.mean) / slope : base.mean + setup->quantum);
    test.t = spread.variance > 0 ? difference / sqrt(spread.variance) : difference;
    return test;
}

double pg_head_lower_bound(const struct pg_setup *setup, const double *row)
{
    struct moments head = moments_of(setup, row + setup->design.base, setup->design.head);
    bool measured = head.n >= 3 || (setup->exact && head.n >= 2);
    double variance = measured ? fmax(head.log_squares / (head.n - 1), least_variance(setup, head.mean))
                               : assumed_variance(setup, head.mean);
    struct pg_test one = {.se = sqrt(variance / head.n), .df = measured ? head.n - 1 : INFINITY};
    return head.mean * exp(-pg_test_margin(&one));
}

bool pg_too_few_samples(const struct pg_setup *setup, double total, double level)
{
    if (!setup->counted)
        return false;
    double step = (sqrt(2) - 1) * sqrt(total / setup->quantum); /* the square root of a count has variance 1/4 */
    return step <
           gsl_cdf_ugaussian_Qinv(level) * sqrt(0.25 / (double)setup->design.base + 0.25 / (double)setup->design.head);
}
