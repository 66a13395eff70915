/* The outcome of comparing two means, and what follows from it. Everything in stats/ sees only numbers. */
#ifndef PG_STATS_TEST_H
#define PG_STATS_TEST_H

#include <stdbool.h>
#include <stddef.h>

/* Fixed by mathematics, by convention or by the machine. */
#define PG_POISSON 0.25   /* the variance of the square root of a count, whatever its mean */
#define PG_ANSCOMBE 0.375 /* added to a count, so that this holds for small ones too */
#define PG_MEDIAN_OF_SQUARED_NORMAL 0.455
#define PG_INTERVAL_TAIL 0.025 /* of a 95% interval */
#define PG_ROUNDING 1e-12      /* the relative error that sums of doubles can reach */
#define PG_RESOLUTION 1e-6     /* no measurement is relatively finer */

/* How many values stand in a row of runs: first the base's, then the head's, then one for each of some other days
 * on which code like the base's was recorded. */
struct pg_design {
    size_t base, head, days;
};

static inline size_t pg_design_width(struct pg_design design)
{
    return design.base + design.head + design.days;
}

struct pg_test {
    double base, head; /* means */
    double se;         /* of head - base; 0 if the values are exact */
    double df;         /* may be INFINITY */
    double t;          /* signed; taken on the scale that steadies the variance, so not quite (head - base) / se */
};

static inline double pg_growth(const struct pg_test *test)
{
    return test->head - test->base;
}

/* Turns off GSL's handler, which aborts. Call it once, before any thread starts. */
void pg_stats_init(void);

/* P(T > t) for Student's t, and its inverse. A tail that cannot be computed is NAN, never 0 or 1. */
double pg_t_tail(double t, double df);
double pg_t_critical(double tail, double df);

/* The one-sided p-value in the direction of the difference. */
double pg_test_p(const struct pg_test *test);

/* Half the width of the 95% interval of head - base. */
double pg_test_margin(const struct pg_test *test);

/* The t that a true effect needs to be significant at `level` four times in five. */
double pg_t_detectable(double level, double df);

/* How many runs a side would find the observed difference significant at `level` four times in five; more than
 * either side has, or 0 if it would take over a thousand. */
size_t pg_test_runs_needed(const struct pg_test *test, struct pg_design design, double level);

/* What a test adds to the chance of a false alarm, as a part of its own level, beside another test with which it
 * has this correlation: 0 for a copy, near 1 for a stranger. */
double pg_test_novelty(double correlation);

#endif
