/* The policy's rules, put in the terms of one alignment and one metric. Private to src/gate. */
#ifndef PG_GATE_LIMITS_H
#define PG_GATE_LIMITS_H

#include "diff/compare.h"
#include "gate/result.h"

/* Limit 0 is [frames] and limit i is the policy's rule i - 1; allowance i is its accept i - 1. The options live in
 * `arena`, and lack only what the request decides. Rules that match nothing are added to `warnings`, unless that is
 * NULL. */
bool pg_limits_of(struct pg_arena *arena, const struct pg_policy *policy, const struct pg_figures *figures,
                  struct pg_compare_options *options, struct pg_texts *warnings, struct pg_error *err);

/* Warns of rules and accepts for a metric that is not judged, and refuses an amount in a unit that none has. */
bool pg_check_idle_rules(struct pg_arena *arena, struct pg_result *result, struct pg_error *err);

#endif
