/* What one side's changes amount to under the limits and allowances. Private to src/gate. */
#ifndef PG_GATE_JUDGE_H
#define PG_GATE_JUDGE_H

#include "gate/limits.h"

/* The comparison lives in `arena`. */
bool pg_judge_side(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                   const struct pg_compare_options *options, const struct pg_limits *limits,
                   struct pg_comparison *comparison, struct pg_error *err);

#endif
