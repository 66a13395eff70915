/* Explains the functions that only one side has, and those that changed their name. Private to diff/. */
#ifndef PG_DIFF_REFACTOR_H
#define PG_DIFF_REFACTOR_H

#include "diff/trial.h"

/* Sets the comparison's refactorings, in `arena`. False when memory runs out. */
bool pg_explain_refactorings(struct pg_arena *arena, const struct pg_trial *t, struct pg_comparison *c);

#endif
