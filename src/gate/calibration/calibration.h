/* What runs of unchanged code say of a set-up: its noise, how a gate behaves on it, and what to put in the policy.
 * Spreads are standard deviations over the mean. NAN is unknown. */
#ifndef PG_GATE_CALIBRATION_H
#define PG_GATE_CALIBRATION_H

#include "gate/result.h"

struct pg_noisy_function {
    const struct pg_function *function;
    double share;    /* of the total, inclusive */
    double spread;   /* once machine speed is taken out */
    double counting; /* the spread that counting alone would give */
    double beyond;   /* what is left without that */
};

struct pg_outlier {
    const char *source;
    double total; /* its difference from the median run, as a fraction */
    double shape; /* the part of its cost that lies in other functions than usual */
    bool by_total, by_shape;
};

struct pg_noise_survey {
    double total, samples; /* means per run; `samples` is NAN unless the metric is counted */
    double total_spread;
    bool speed_corrected;
    double frame_spread, high_frame_spread;     /* `beyond` of the median frame, and of the noisiest tenth */
    PG_VEC(struct pg_noisy_function) functions; /* of note; the one that adds most noise to the total comes first */
    PG_VEC(struct pg_outlier) outliers;
};

/* Gates of some runs against others. */
struct pg_splits {
    size_t runs;  /* a side */
    size_t count; /* 0 if there are too few runs to fill both sides; what could be caught is then extrapolated */
    size_t failed, inconclusive;
    double detectable_total, detectable_frame; /* medians; the latter relative to a frame with a tenth of the total */
};

enum { PG_SPLIT_SIZES = 5 };

struct pg_calibration {
    const struct pg_policy *policy;
    const char *label;
    size_t run_count;
    uint64_t seed;
    struct pg_metric metric; /* the first that is gated */
    struct pg_noise_survey noise;
    struct pg_splits splits[PG_SPLIT_SIZES];

    struct pg_policy advised;                    /* a copy of the policy, with what the runs call for */
    struct pg_splits as_advised[PG_SPLIT_SIZES]; /* the same splits under it; only the counts are set */
    const char *ini;                             /* the lines that make it so; "" if there are none */
    struct pg_texts warnings;
};

/* `partners` is NULL, or as many runs that were recorded together with those of `side`.
 * The calibration lives in `arena` and points into the side and the policy. It does not depend on `threads`. */
bool pg_calibrate(struct pg_arena *arena, const struct pg_policy *policy, const struct pg_side *side,
                  const struct pg_side *partners, uint64_t seed, size_t threads, struct pg_calibration *calibration,
                  struct pg_error *err);

/* Surveys the first side, which needs at least two runs. False when memory runs out. */
bool pg_survey_noise(struct pg_arena *arena, const struct pg_figures *figures, struct pg_noise_survey *survey);

/* Sorts the values and returns the one that this part of them does not exceed; NAN if there are none. */
double pg_quantile(double *values, size_t count, double part);

#endif
