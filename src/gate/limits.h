/* The policy's rules, put in the terms of one alignment and one metric. Private to src/gate. */
#ifndef PG_GATE_LIMITS_H
#define PG_GATE_LIMITS_H

#include "gate/result.h"

/* An increase is over a limit if it is more than `ratio` of the base value and at least `share` of the base total.
 * INFINITY turns a field off. */
struct pg_bound {
    double ratio, share;
    double budget; /* for the head's value itself */
};

/* Growth that is known and accepted: up to `ratio` of the base value, or up to `amount`, whichever is more. */
struct pg_allowance {
    double ratio, amount;
};

/* What governs the frames that have one tag. */
struct pg_terms {
    uint16_t bound, allowance;
};

/* Bound 0 is [frames] and bound i is the policy's rule i - 1. Allowance 0 is none, and i is its accept i - 1. */
struct pg_limits {
    const struct pg_bound *bounds;
    const struct pg_allowance *allowances;
    size_t allowance_count;
    struct pg_tags tags;
    const struct pg_terms *terms; /* per tag */

    struct pg_bound total;
    double total_unconfirmed; /* a rise in the total beyond this ratio is doubtful even if not significant */
    double unconfirmed;       /* the same for a benchmark, or 0 if the total has no limit */
    uint16_t total_allowance;
};

/* The limits live in `arena`. Rules that match nothing are added to `warnings`, unless that is NULL. */
bool pg_limits_of(struct pg_arena *arena, const struct pg_policy *policy, const struct pg_figures *figures,
                  struct pg_limits *limits, struct pg_texts *warnings, struct pg_error *err);

/* Warns of rules and accepts for a metric that is not judged, and refuses an amount in a unit that none has. */
bool pg_check_idle_rules(struct pg_arena *arena, struct pg_result *result, struct pg_error *err);

#endif
