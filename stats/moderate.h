/* Empirical Bayes for variances, after Smyth (2004), "Linear models and empirical Bayes methods for assessing
 * differential expression in microarray experiments".
 *
 * A variance from a handful of runs is little more than a guess, but hundreds of frames together show what
 * variance a frame of a given size tends to have, and how far frames stray from that. Each frame's own variance is
 * then pulled towards the trend by as much as the frames are alike. */
#ifndef PG_STATS_MODERATE_H
#define PG_STATS_MODERATE_H

#include <stddef.h>

enum { PG_MOST_TREND_TERMS = 3 };

struct pg_prior {
    double df; /* how many degrees of freedom the trend is worth; 0 for none, INFINITY if all frames are alike */
    double terms[PG_MOST_TREND_TERMS]; /* log variance, as a polynomial in (size - centre) */
    double centre, least, greatest;    /* the trend is flat beyond the sizes that it was fitted to */
};

/* Fits a trend of `term_count` terms to positive `variances`, each on `df` degrees of freedom. `sizes` is any
 * covariate. There must be more variances than terms. */
struct pg_prior pg_prior_fit(const double *sizes, const double *variances, size_t count, double df, size_t term_count);

double pg_prior_variance(const struct pg_prior *prior, double size);

/* The posterior variance, which has df + prior->df degrees of freedom. */
double pg_moderated_variance(const struct pg_prior *prior, double size, double variance, double df);

#endif
