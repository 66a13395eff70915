/* Benchmarks that failed or went missing. Private to src/gate. */
#ifndef PG_GATE_RESULTS_CHECKS_H
#define PG_GATE_RESULTS_CHECKS_H

#include "gate/result.h"

/* Adds doubts and notes to a result that has its metrics, and no verdict yet. */
bool pg_check_results(struct pg_arena *arena, struct pg_result *result, struct pg_error *err);

#endif
