/* Tests on frames: values are corrected for machine speed, their square roots are compared, and each frame borrows
 * variance from the others (see moderate.h). */
#ifndef PG_STATS_FRAMES_H
#define PG_STATS_FRAMES_H

#include "stats/moderate.h"
#include "stats/setup.h"

struct pg_frame_model {
    const struct pg_setup *setup;
    const double *factors; /* per run: what its values are divided by */
    double spread;         /* relative, to assume of a frame where the runs cannot show it */

    /* Set by pg_frame_model_fit. */
    struct pg_prior runs, days;
    double uneven;     /* relative variance from correcting for a machine of quite another speed */
    double dispersion; /* with one run a side: the variance of a count over its mean */
};

/* Learns the noise from `count` rows of runs, most of which should be unchanged. False when memory runs out. */
bool pg_frame_model_fit(struct pg_frame_model *model, const double *const *rows, size_t count);

/* Whether the model rests on `spread`, because there are too few runs. */
bool pg_frame_model_assumes(const struct pg_frame_model *model);

struct pg_test pg_frame_test(const struct pg_frame_model *model, const double *row);

/* The increase of a typical frame of this size that would be significant at `level` four times in five. */
double pg_frame_detectable(const struct pg_frame_model *model, double size, double level);

/* The difference over its standard error from bursty counting alone; infinite if values are not counts. */
double pg_counting_z(const struct pg_setup *setup, const struct pg_test *test);

/* The increase over `base` at which pg_counting_z reaches `z`. */
double pg_counting_reach(const struct pg_setup *setup, double base, double z);

#endif
