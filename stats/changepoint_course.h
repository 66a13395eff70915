/* One series, reduced to a level and a weight for each commit, and the tests on it. Private to stats/. */
#ifndef PG_STATS_CHANGEPOINT_COURSE_H
#define PG_STATS_CHANGEPOINT_COURSE_H

#include "stats/changepoint.h"

/* Sums over commits of the weight w, the place x and the level y. */
struct pg_moments {
    double w, x, xx, y, xy, yy;
};

/* Levels are on a scale that steadies the variance. All variances are those of a commit of weight 1. */
struct pg_course {
    const struct pg_timeline *timeline;
    const struct pg_series *series;
    size_t count;
    bool certain; /* there is no noise, so every difference is real */

    double *values;          /* per commit, in the metric's unit */
    double *levels;          /* per commit, less their mean */
    double *weights;         /* per commit: more for one with more runs */
    struct pg_moments *sums; /* of the commits before each index, up to `count` */

    double size;                    /* the logarithm of the typical value */
    double within, within_df;       /* what the spread between runs gives */
    double roughness, roughness_df; /* what the differences between neighbours show, steps left out */
    double prior, prior_df;         /* what other series suggest; 0 degrees of freedom if nothing */
    double assumed;                 /* for when the commits are too few */
    double spikes;                  /* the sum of squares that was cut off outlying commits */
};

/* What a fit leaves unexplained. */
struct pg_scatter {
    double squares, df;
    double lagged; /* the sum of products of neighbouring residuals */
    double last;   /* the latest residual */
};

/* The test of a difference of levels. */
struct pg_contrast {
    double difference, margin;
    double p; /* two-sided, not corrected */
    double strength;
};

/* False when memory runs out. */
bool pg_course_init(struct pg_arena *arena, const struct pg_timeline *timeline, const struct pg_series *series,
                    struct pg_course *course);

/* Sets the prior of the courses that have peers. False when memory runs out. */
bool pg_courses_share_noise(struct pg_course *courses, size_t count);

static inline struct pg_moments pg_course_moments(const struct pg_course *course, size_t first, size_t end)
{
    const struct pg_moments *a = &course->sums[first], *b = &course->sums[end];
    return (struct pg_moments){b->w - a->w, b->x - a->x, b->xx - a->xx, b->y - a->y, b->xy - a->xy, b->yy - a->yy};
}

/* The sum of squares that a step at `at` explains of the commits from `first` up to `end`. */
double pg_course_step_gain(const struct pg_course *course, size_t first, size_t at, size_t end);

/* The step with the greatest gain. There must be two commits. */
size_t pg_course_best_step(const struct pg_course *course, size_t first, size_t end);

/* The mean of `values`. */
double pg_course_mean(const struct pg_course *course, size_t first, size_t end);

/* Whether a shift is over the series' limits. `at` is the commit whose total counts. */
bool pg_course_matters(const struct pg_course *course, double before, double after, size_t at);

/* Adds the next commit's residual. The caller takes off a degree of freedom for each parameter that it fitted. */
void pg_scatter_add(struct pg_scatter *scatter, const struct pg_course *course, size_t commit, double fitted);

/* The variance to judge a fit by. */
double pg_course_variance(const struct pg_course *course, struct pg_scatter scatter);

/* `leverage` is the variance of `difference` if that of a commit is 1. */
struct pg_contrast pg_course_test(const struct pg_course *course, struct pg_scatter scatter, double difference,
                                  double leverage);

#endif
