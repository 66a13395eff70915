/* What all tests of one comparison have in common. */
#ifndef PG_STATS_SETUP_H
#define PG_STATS_SETUP_H

#include "stats/test.h"

/* With fewer records than this, the spread between days is assumed. */
enum { PG_LEAST_DAYS = 5 };

struct pg_setup {
    struct pg_design design;
    bool exact;   /* values repeat from run to run, unless the runs show otherwise */
    bool counted; /* values are samples times `quantum`, so they have counting noise */
    /* Counted: one sample's worth. Exact: the rounding step, or 0. Otherwise any amount too small to matter. */
    double quantum;
    double total_spread; /* to assume of the total, and of anything not corrected for machine speed */
    double frame_spread; /* to assume of a frame beyond that */
    bool other_day;      /* the base was recorded on another day than the head */
    bool paired;         /* run i of the base and run i of the head were recorded back to back */
};

#endif
