/* What is wrong or suspicious about the input itself. Private to src/gate. */
#ifndef PG_GATE_CHECKS_H
#define PG_GATE_CHECKS_H

#include "gate/result.h"

/* Refuses a run that was killed or has nothing in it: comparing with it could only mislead. */
bool pg_check_runs(const struct pg_result *result, const struct pg_figures *figures, struct pg_error *err);

/* Adds the readers', the alignment's and the policy's warnings, and those about the first metric's figures. */
bool pg_gather_warnings(struct pg_arena *arena, struct pg_result *result, struct pg_error *err);

#endif
