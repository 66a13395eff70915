/* What one column's change amounts to under the limits and allowances. Private to diff/. */
#ifndef PG_DIFF_JUDGE_H
#define PG_DIFF_JUDGE_H

#include "diff/trial.h"

/* Changes that fail nothing are worth a line from this share of the total. */
#define PG_NOTABLE_SHARE 0.002

/* judge.c */

bool pg_is_significant(const struct pg_trial *t, uint32_t column, const struct pg_test *test);
bool pg_is_over_limit(const struct pg_trial *t, uint32_t column);
/* Too large to pass even if it is not significant. */
bool pg_is_doubtful(const struct pg_trial *t, const struct pg_test *test);
bool pg_may_be_a_stall(const struct pg_trial *t, uint32_t origin);
/* The growth in the own code of a function of this size that is never a finding, since a stall could explain it. */
double pg_largest_stall(const struct pg_trial *t, double size);
struct pg_cause pg_cause_for(const struct pg_trial *t, enum pg_change_kind kind, uint32_t column);

/* allowances.c; those that add causes are false when memory runs out */

/* The most that the allowance covers for this base value. */
double pg_allowed_growth(const struct pg_trial *t, uint16_t allowance, double base);
/* Tests whether the head exceeds the base by more than `amount`. */
struct pg_test pg_test_excess(struct pg_trial *t, uint32_t column, const double *row, double amount);
void pg_apply_allowance(struct pg_trial *t, uint16_t allowance, struct pg_cause *cause);
bool pg_apply_allowances(struct pg_trial *t);
bool pg_check_budgets(struct pg_trial *t);

#endif
