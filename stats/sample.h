/* A row of runs, summed up on a scale that steadies its variance. Private to stats/. */
#ifndef PG_STATS_SAMPLE_H
#define PG_STATS_SAMPLE_H

#include "stats/setup.h"

/* The runs of one side, or the other days. */
struct pg_sample {
    double n;
    double mean;           /* of the values */
    double level, squares; /* the mean on the scale, and the sum of squares about it */
    double least, most;    /* on the scale */
};

struct pg_samples {
    struct pg_sample base, head, days;
    double squares, df; /* of one run: about each side's mean or, if paired, within rounds */
};

struct pg_spread {
    double variance, df;
};

typedef double pg_scale(const struct pg_setup *setup, double value);

/* Values are divided by `factors` unless that is NULL. `paired` needs as many runs on both sides. */
struct pg_samples pg_samples_of(const struct pg_setup *setup, const double *row, const double *factors, pg_scale *scale,
                                bool paired);

/* The spread of the difference from a base of another day. `within` is what the runs alone give, on infinite degrees
 * of freedom if it is assumed. `day` is the spread of one day, or NULL if too few show it and `assumed` stands in. */
struct pg_spread pg_spread_across_days(struct pg_spread within, const struct pg_spread *day, double assumed);

/* Whether exact values differ by no more than their rounding. */
bool pg_is_rounding(const struct pg_setup *setup, const struct pg_samples *samples);

#endif
