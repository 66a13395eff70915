/* One comparison while it is being judged. Private to src/gate/judge. */
#ifndef PG_GATE_JUDGE_CASE_H
#define PG_GATE_JUDGE_CASE_H

#include "gate/judge/judge.h"

/* Changes that fail nothing are worth a line from this share of the total. */
#define PG_MENTIONED_SHARE 0.002

struct pg_case {
    struct pg_arena *arena, *scratch;
    const struct pg_limits *limits;
    struct pg_evidence evidence;
    const struct pg_tests *tests;
    double *row;      /* room for one */
    double *forgiven; /* per quantity: accepted growth in it */
    bool cut_short, more_to_find;
    PG_VEC(struct pg_change) changes; /* in `arena` */
};

static inline const struct pg_quantity *pg_quantity_at(const struct pg_case *c, uint32_t quantity)
{
    return &c->evidence.measure.quantities.items[quantity];
}

static inline struct pg_terms pg_terms_of(const struct pg_case *c, uint32_t quantity)
{
    return c->limits->terms[pg_quantity_at(c, quantity)->tag];
}

/* The quantity that stands for all of a function: its own code where inclusive values are unknown. */
static inline bool pg_is_whole(const struct pg_case *c, uint32_t quantity)
{
    const struct pg_quantity *q = pg_quantity_at(c, quantity);
    return q->kind == PG_INCLUSIVE || (q->kind == PG_OWN && !pg_quantity_at(c, q->whole)->testable);
}

/* Those that return bool and take a case that is not const are false when memory runs out. */

/* functions.c */

bool pg_is_over_limit(const struct pg_case *c, uint32_t quantity, const struct pg_test *test);
/* Too large to pass even if it is not significant. */
bool pg_is_doubtful(const struct pg_case *c, const struct pg_test *test);
/* The growth in the own code of a function of this size that is never a finding, since a stall could explain it. */
double pg_largest_stall(const struct pg_case *c, double size);
struct pg_change pg_change_for(const struct pg_case *c, enum pg_change_kind kind, const struct pg_cause *cause);
bool pg_judge_functions(struct pg_case *c);
/* Adds a change in a whole quantity that no search found, judged by `test`. */
bool pg_add_change(struct pg_case *c, enum pg_change_kind kind, uint32_t quantity, struct pg_test test);

/* allowances.c */

/* The most that the allowance covers for this base value. */
double pg_allowed_growth(const struct pg_case *c, uint16_t allowance, double base);
/* Tests whether the head exceeds the base by more than `amount`. */
struct pg_test pg_test_excess(const struct pg_case *c, uint32_t quantity, const double *row, double amount);
/* Fills in a search for each allowance whose functions grew, and returns their number. */
size_t pg_allowance_searches(struct pg_case *c, struct pg_search *searches);
void pg_apply_allowance(const struct pg_case *c, const struct pg_cause *cause, struct pg_change *change);
/* Takes the allowed part of the change off the total and the budgets. */
void pg_forgive(struct pg_case *c, const struct pg_cause *cause, const struct pg_change *change);
bool pg_check_budgets(struct pg_case *c);

/* total.c: after the functions */

bool pg_judge_total(struct pg_case *c, struct pg_comparison *comparison);

#endif
