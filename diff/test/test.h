/* An estimate, an interval and a p-value for each quantity, with alpha shared out among them. */
#ifndef PG_DIFF_TEST_H
#define PG_DIFF_TEST_H

#include "diff/measure/measure.h"
#include "diff/speed/speed.h"
#include "stats/frames.h"

/* One quantity on two sides. Values are means per run in the metric's unit; NAN is unknown. */
struct pg_delta {
    double base, head; /* as measured; the base counts cost that moved here */
    double delta;      /* head minus base, after the correction for machine speed where one applies */
    double ratio;      /* delta over base, likewise; NAN if the base is 0 */
    double low, high;  /* the 95% interval of `delta` */
    double p_adjusted; /* one-sided, in the direction of `delta`; corrected for every test that shares alpha */
    bool significant;  /* p_adjusted is at most alpha */
};

struct pg_test_options {
    double alpha;       /* 0 takes every difference at face value */
    double alpha_share; /* the part of it that this comparison may spend */
    bool total_judged;  /* otherwise the functions get the total's part too */
    const bool *edited; /* NULL, or per function: whether its source changed, which is known before any run */
};

struct pg_tests {
    const struct pg_measure *measure;
    const struct pg_speed *speed;
    const struct pg_setup *setup;
    struct pg_frame_model model;
    double alpha;
    double total_share, frames_share; /* of alpha: for the total, and for a quantity of weight 1 */
    const bool *edited;
    double edited_factor;     /* on their weights */
    const struct pg_test *of; /* per quantity that is testable, and the total */
    size_t count;             /* of those that are testable */
};

/* The arguments must outlive the result. False when memory runs out. */
bool pg_test_all(struct pg_arena *arena, const struct pg_measure *measure, const struct pg_speed *speed,
                 const struct pg_setup *setup, const struct pg_tags *tags, const struct pg_test_options *options,
                 struct pg_tests *tests);

/* In what follows, `row` holds all or part of the quantity's values, and `test` is that of such a row. */

/* A broad quantity cannot change against a correction that it defines, and is tested as measured. */
struct pg_test pg_test_row(const struct pg_tests *t, uint32_t quantity, const double *row);

/* The part of alpha that the quantity has, and that an untagged one of this size would have. */
double pg_share_of(const struct pg_tests *t, uint32_t quantity);
double pg_share_at(const struct pg_tests *t, double size);

bool pg_is_significant(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test);

/* What transfers added to both sides of the quantity's row only for its noise: the part of their other end that did
 * not move. It is negative at that other end. */
double pg_borrowed(const struct pg_tests *t, uint32_t quantity);

/* What a ratio is taken of: the mean of the base, without what is borrowed. */
double pg_base_of(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test);

/* Whether the growth is more than `ratio` of the quantity's whole base, and at least `share` of the total. */
bool pg_exceeds(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test, double ratio, double share);

struct pg_delta pg_delta_of(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test, const double *row);

/* The means of any row, at equal speed. */
struct pg_cost pg_means_of(const struct pg_tests *t, const double *row);

#endif
