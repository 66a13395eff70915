/* The test of one benchmark, or of the geometric mean of several. docs/method.md explains it. */
#ifndef PG_GATE_RESULTS_TEST_H
#define PG_GATE_RESULTS_TEST_H

#include "model/results.h"
#include "stats/setup.h"

/* The invocations of both sides, and what the repeats within them show. */
struct pg_result_row {
    double *values; /* as the design lays them out */
    struct pg_design design;
    double variance, df; /* relative, of one repeat; NAN and 0 if there are none to compare */
    double repeats;      /* in one invocation, on average */
};

struct pg_result_model {
    const struct pg_results_kind *kind;
    const struct pg_metric *metric;
    enum pg_pairing pairing;
    double total_spread, process_spread; /* to assume of a lone figure, and between processes */
};

struct pg_result_test {
    struct pg_test test;
    double spread;     /* its standard error, as a difference of logarithms */
    bool assumed;      /* there were too few invocations to show how they vary */
    double naive_p;    /* then the p-value if all repeats were independent; else 1 */
    double least_head; /* the lower end of the head's interval */
};

struct pg_result_test pg_test_result(const struct pg_result_model *model, const struct pg_result_row *row);

#endif
