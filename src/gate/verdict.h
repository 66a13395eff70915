/* From comparisons to findings and a verdict. Private to src/gate. */
#ifndef PG_GATE_VERDICT_H
#define PG_GATE_VERDICT_H

#include "gate/gate.h"

/* Fills in findings, others, doubts and the verdict from the judged metrics. */
bool pg_judge(struct pg_arena *arena, struct pg_result *result, const struct pg_request *request, struct pg_error *err);

/* Puts the lists in order and sets the verdict from them. False when memory runs out. */
bool pg_conclude(struct pg_arena *arena, struct pg_result *result);

#endif
