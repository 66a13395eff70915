/* Several benchmarks, one verdict. */
#ifndef PG_GATE_MERGE_H
#define PG_GATE_MERGE_H

#include "gate/result.h"

/* `results` are one or more, of one task and policy; if several, each has a name. The verdict is the worst of them.
 * A sentence that not all of them have starts with its benchmark's name. `merged` may be one of the results. */
bool pg_merge_results(struct pg_arena *arena, const struct pg_result *results, size_t count, struct pg_result *merged,
                      struct pg_error *err);

#endif
