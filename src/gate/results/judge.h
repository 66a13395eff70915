/* Judges a harness's results: each benchmark by itself, and their geometric mean. Private to src/gate. */
#ifndef PG_GATE_RESULTS_JUDGE_H
#define PG_GATE_RESULTS_JUDGE_H

#include "gate/limits.h"

/* As pg_judge_side. */
bool pg_judge_results(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                      const struct pg_compare_options *options, const struct pg_limits *limits, double process_spread,
                      struct pg_comparison *comparison, struct pg_error *err);

#endif
