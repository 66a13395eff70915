#include "stats/test.h"

#include "stats/tuning.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

static const double NORMAL_FROM_DF = 1e6; /* GSL gives NaN for infinite degrees of freedom */
static const double POWER = 0.8;          /* "four times in five", as reports say */
enum { MOST_RUNS = 1000 };

void pg_stats_init(void)
{
    gsl_set_error_handler_off();
}

double pg_t_tail(double t, double df)
{
    if (isnan(t) || !(df > 0))
        return NAN;
    if (isinf(t))
        return t > 0 ? 0 : 1;
    return df >= NORMAL_FROM_DF ? gsl_cdf_ugaussian_Q(t) : gsl_cdf_tdist_Q(t, df);
}

double pg_t_critical(double tail, double df)
{
    if (!(df > 0))
        return NAN;
    return df >= NORMAL_FROM_DF ? gsl_cdf_ugaussian_Qinv(tail) : gsl_cdf_tdist_Qinv(tail, df);
}

double pg_test_p(const struct pg_test *test)
{
    if (test->se == 0)
        return test->t == 0 ? 1 : 0;
    return pg_t_tail(fabs(test->t), test->df);
}

double pg_test_margin(const struct pg_test *test)
{
    return test->se == 0 ? 0 : pg_t_critical(PG_INTERVAL_TAIL, test->df) * test->se;
}

double pg_t_detectable(double level, double df)
{
    return pg_t_critical(level, df) + pg_t_critical(1 - POWER, df);
}

size_t pg_test_runs_needed(const struct pg_test *test, struct pg_design design, double level)
{
    double now = 1 / (double)design.base + 1 / (double)design.head;
    size_t runs = (design.base > design.head ? design.base : design.head) + 1;
    for (runs = runs < 3 ? 3 : runs; runs <= MOST_RUNS; runs += 1 + runs / 20) {
        double df = 2 * (double)runs - 2;
        if (isfinite(test->df))
            df = fmax(df, test->df);
        if (fabs(test->t) * sqrt(now * (double)runs / 2) >= pg_t_detectable(level, df))
            return runs;
    }
    return 0;
}

/* Hunter's bound on a union of events lets each test pay only for the alarms that its closest relative would not
 * raise too. For two normal statistics beyond a high threshold z, that part is about
 * 2 Phi(z sqrt((1 - r) / (1 + r))) - 1. It grows with z, so z is taken at the high end of what a gate asks. */
double pg_test_novelty(double correlation)
{
    const double z = PG_SURE_T + 1;
    double r = fmin(fmax(correlation, 0), 1);
    return 1 - 2 * gsl_cdf_ugaussian_Q(z * sqrt((1 - r) / (1 + r)));
}
