/* What all tests of one comparison have in common. */
#ifndef PG_STATS_SETUP_H
#define PG_STATS_SETUP_H

#include "stats/test.h"
#include "stats/tuning.h"

#include <math.h>

/* How the two sides were recorded. It is known before any value is seen, and decides the form of each test. */
enum pg_pairing {
    PG_INDEPENDENT,
    PG_INTERLEAVED, /* run i of the head followed run i of the base, so totals are compared within rounds */
    PG_PAIRED,      /* they met the same machine, so everything is, and there is no speed to correct for */
    PG_STORED,      /* the base is from another day, so its own runs understate the noise */
};

struct pg_setup {
    struct pg_design design;
    enum pg_pairing pairing;
    bool exact;   /* values repeat from run to run, unless the runs show otherwise */
    bool counted; /* values are samples times `quantum`, so they have counting noise */
    /* Counted: one sample's worth. Exact: the rounding step, or 0. Otherwise any amount too small to matter. */
    double quantum;
    double total_spread; /* to assume of the total, and of anything not corrected for machine speed */
    double frame_spread; /* to assume of a frame beyond that */
};

/* The noise that is typical of a cost, by its size alone: the variance of head - base is counting * size +
 * relative * size^2. It serves steps that come before any test. */
struct pg_typical_noise {
    double counting, relative;
    double rounding; /* exact values that differ by no more are equal */
};

static inline bool pg_is_clear(const struct pg_typical_noise *noise, double base, double head)
{
    double size = (base + head) / 2, change = fabs(head - base);
    return change * change >= PG_CLEAR_T * PG_CLEAR_T * (noise->counting + noise->relative * size) * size &&
           change > noise->rounding + PG_ROUNDING * size;
}

#endif
