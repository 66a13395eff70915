/* Gates of runs of one side against each other. Private to the calibration. */
#ifndef PG_GATE_CALIBRATION_SPLITS_H
#define PG_GATE_CALIBRATION_SPLITS_H

#include "gate/calibration/calibration.h"

struct pg_splitter {
    const struct pg_side *side;
    uint64_t seed; /* the same seed draws the same splits, under any policy */
    size_t threads;
    const struct pg_side *partners; /* NULL, or the runs that were recorded together with those of `side` */
};

/* What the limits would have had to be for all but a few of the splits to pass; 0 if they need no change. */
struct pg_needed_limits {
    double total_increase, frame_share; /* so that at most alpha fail */
    double total_unconfirmed;           /* so that at most PG_BEARABLE_DOUBT are inconclusive */
};

#define PG_BEARABLE_DOUBT 0.05

/* The policy's alpha, or the usual one if that is off. */
double pg_bearable_alarms(const struct pg_policy *policy);

/* Draws splits of `runs` runs a side. `needed` may be NULL. */
bool pg_split(const struct pg_splitter *splitter, const struct pg_policy *policy, size_t runs, struct pg_splits *splits,
              struct pg_needed_limits *needed, struct pg_error *err);

#endif
