/* Tests one side against the first, and says which frames are to blame. docs/method.md explains the method. */
#ifndef PG_DIFF_COMPARE_H
#define PG_DIFF_COMPARE_H

#include "diff/comparison.h"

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

struct pg_compare_options {
    double alpha;       /* 0 judges by limits alone */
    double alpha_share; /* the part of alpha that this comparison may spend */

    /* Limit 0 governs every node, unless `limit_of` gives it another. Allowance 0 is unused: it means none. */
    const struct pg_bound *limits;
    const struct pg_allowance *allowances;
    const uint16_t *limit_of, *allowance_of; /* per node; either may be NULL */

    struct pg_bound total;    /* a change of the total has the limit PG_NONE */
    double total_unconfirmed; /* a rise in the total beyond this ratio is doubtful even if not significant */
    uint16_t total_allowance;

    double total_spread, frame_spread; /* see stats/setup.h */
    bool paired;
    bool other_day; /* the alignment's last day_count sides then measure the spread between days */
};

/* The comparison lives in `arena`. */
bool pg_compare(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                const struct pg_compare_options *options, struct pg_comparison *comparison, struct pg_error *err);

#endif
