/* Call paths estimated from caller-callee edges. Private to src/model.
 *
 * An edge says what a callee cost for one caller, but not how that splits over the paths to the caller, so the
 * split is taken to be proportional. The number of paths can be exponential in the number of functions; each
 * function therefore keeps only its heaviest few, and edges that close a cycle are left out. Whatever is kept, a
 * function's self values over its paths add up to its figure in the file. */
#ifndef PG_MODEL_ESTIMATE_H
#define PG_MODEL_ESTIMATE_H

#include "model/profile.h"

/* Adds a node for every symbol of `profile` to the empty `tree`, and sets `self` in each of `values` (which are
 * the profile's own) that has function_self. Both grow in `arena`. */
bool pg_estimate_paths(struct pg_arena *arena, const struct pg_profile *profile, struct pg_tree *tree,
                       struct pg_values *values, struct pg_error *err);

#endif
