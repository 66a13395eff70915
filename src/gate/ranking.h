/* The order in which reports list functions; see pg_metric_result. Private to src/gate. */
#ifndef PG_GATE_RANKING_H
#define PG_GATE_RANKING_H

#include "gate/result.h"

/* NULL when memory runs out. */
const uint32_t *pg_rank_functions(struct pg_arena *arena, const struct pg_metric_result *metric, size_t side_count);

#endif
