/* Targets that take their bytes as a recipe for a program and for changes to it. Any bytes make a sound profile, so
 * these reach states of the comparison that a mutated file seldom does. */
#ifndef PG_TESTS_FUZZ_MADE_UP_H
#define PG_TESTS_FUZZ_MADE_UP_H

#include "base/arena.h"
#include "base/str.h"

/* Gates the program before all changes against that after them. */
bool run_search(struct pg_arena *arena, struct pg_str input);

/* Follows the program over commits, each of which may make one change. */
bool run_history(struct pg_arena *arena, struct pg_str input);

#endif
