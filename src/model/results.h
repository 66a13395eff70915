/* A benchmark harness's results, in the shape of a profile.
 *
 * Each repeat is a run, and each benchmark a symbol with no callers. Its figure is its inclusive value, which is
 * unknown where the harness gave none; a benchmark with no figure at all has failed. Benchmarks are not parts of one
 * total, so their sum means nothing. Neighbouring runs with the same source are the repeats of one *invocation* of the
 * harness. */
#ifndef PG_MODEL_RESULTS_H
#define PG_MODEL_RESULTS_H

#include "model/profile.h"

struct pg_results_kind {
    const char *format;
    bool one_process;      /* for all repeats of an invocation */
    bool by_median;        /* its own tools sum up repeats by their median, not their mean */
    bool named_by_command; /* so one benchmark may well have another name on each side */
};

/* NULL for the format of a profiler. */
const struct pg_results_kind *pg_results_kind_of(const char *format);

/* The unit of a figure that is no rate, and of which more is better all the same. */
#define PG_SCORE_UNIT "score"

bool pg_higher_is_better(const struct pg_metric *metric);

/* NAN if the run does not say. `metric` may be PG_NOT_FOUND. */
double pg_result_at(const struct pg_profile *run, size_t metric, size_t symbol);

bool pg_has_failed(const struct pg_profile *run, size_t symbol);

bool pg_is_one_invocation(const struct pg_profile *run, const struct pg_profile *next);

/* The one figure for some repeats, which it reorders. */
double pg_sum_up_repeats(const struct pg_results_kind *kind, double *values, size_t count);

#endif
