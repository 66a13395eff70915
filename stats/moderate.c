#include "stats/moderate.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_poly.h>
#include <gsl/gsl_sf_psi.h>
#include <math.h>
#include <stdbool.h>

/* The mean of log(s^2 / sigma^2) for a variance on `df` degrees of freedom. */
static double log_bias(double df)
{
    return isinf(df) ? 0 : gsl_sf_psi(df / 2) - log(df / 2);
}

/* Newton's method on 1 / trigamma, which is nearly a straight line. */
static double inverse_trigamma(double value)
{
    if (value < 1e-6)
        return 1 / value;
    double x = 0.5 + 1 / value;
    for (int i = 0; i < 50; i++) {
        double trigamma = gsl_sf_psi_1(x), step = trigamma * (1 - trigamma / value) / gsl_sf_psi_n(2, x);
        x += step;
        if (fabs(step) < 1e-10 * x)
            break;
    }
    return x;
}

static double trend(const struct pg_prior *prior, double size)
{
    return gsl_poly_eval(prior->terms, PG_MOST_TREND_TERMS,
                         fmin(fmax(size, prior->least), prior->greatest) - prior->centre);
}

/* Least squares by the normal equations. False if the sizes are too alike to carry that many terms. */
static bool fit_terms(struct pg_prior *prior, const double *sizes, const double *variances, size_t count, size_t terms)
{
    double gram[PG_MOST_TREND_TERMS * PG_MOST_TREND_TERMS] = {0}, moments[PG_MOST_TREND_TERMS] = {0};
    terms = terms < PG_MOST_TREND_TERMS ? terms : PG_MOST_TREND_TERMS;
    for (size_t i = 0; i < count; i++) {
        double x = sizes[i] - prior->centre, y = log(variances[i]);
        const double powers[PG_MOST_TREND_TERMS] = {1, x, x * x};
        for (size_t row = 0; row < terms; row++) {
            moments[row] += powers[row] * y;
            for (size_t column = 0; column < terms; column++)
                gram[row * terms + column] += powers[row] * powers[column];
        }
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(gram, terms, terms);
    gsl_vector_view vector = gsl_vector_view_array(moments, terms);
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != 0 || !(gram[terms * terms - 1] > 1e-3) ||
        gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector) != 0)
        return false;
    for (size_t i = 0; i < terms; i++)
        prior->terms[i] = moments[i];
    return true;
}

struct pg_prior pg_prior_fit(const double *sizes, const double *variances, size_t count, double df, size_t term_count)
{
    struct pg_prior prior = {.least = INFINITY, .greatest = -INFINITY};
    for (size_t i = 0; i < count; i++) {
        prior.centre += sizes[i] / (double)count;
        prior.least = fmin(prior.least, sizes[i]);
        prior.greatest = fmax(prior.greatest, sizes[i]);
    }
    while (!fit_terms(&prior, sizes, variances, count, term_count) && term_count > 1)
        term_count--;

    double scatter = 0;
    for (size_t i = 0; i < count; i++)
        scatter += pow(log(variances[i]) - trend(&prior, sizes[i]), 2) / (double)(count - term_count);
    double between_frames = scatter - gsl_sf_psi_1(df / 2);
    prior.df = between_frames > 0 ? 2 * inverse_trigamma(between_frames) : INFINITY;
    prior.terms[0] += log_bias(prior.df) - log_bias(df);
    return prior;
}

double pg_prior_variance(const struct pg_prior *prior, double size)
{
    return exp(trend(prior, size));
}

double pg_moderated_variance(const struct pg_prior *prior, double size, double variance, double df)
{
    if (isinf(prior->df))
        return pg_prior_variance(prior, size);
    return (prior->df * pg_prior_variance(prior, size) + df * variance) / (prior->df + df);
}
