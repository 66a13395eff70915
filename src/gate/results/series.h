/* A harness's results, benchmark by benchmark; see model/results.h. Private to src/gate. */
#ifndef PG_GATE_RESULTS_SERIES_H
#define PG_GATE_RESULTS_SERIES_H

#include "gate/result.h"

/* One benchmark on one side, in one metric. */
struct pg_result_series {
    PG_VEC(double) values; /* one for each invocation that has it */
    double mean;           /* of those; NAN if there is none */
    double repeats;        /* in all of them */
    double squares, df;    /* of the repeats' relative distances from the mean of their invocation */
};

/* One for each function of the alignment. NULL when memory runs out. */
const struct pg_result_series *pg_result_series_of(struct pg_arena *arena, const struct pg_figures *figures,
                                                   size_t side);

/* Whether the benchmark counts in the geometric mean: every side that is reported has a figure above 0. */
bool pg_is_in_mean(const struct pg_figures *figures, size_t function);

/* Refuses to mix results with profiles. Otherwise, if they are results, gives every run all metrics of its side. */
bool pg_prepare_results(struct pg_arena *arena, const struct pg_side **sides, size_t count, struct pg_error *err);

/* Puts in each benchmark's own figure for the mean of all runs, and the geometric mean for the total. */
bool pg_refigure_results(struct pg_arena *arena, struct pg_figures *figures, struct pg_error *err);

#endif
