/* Recursion counts once: an inclusive value adds up only the nodes whose symbol is not also above them. */
#ifndef PG_MODEL_OUTERMOST_H
#define PG_MODEL_OUTERMOST_H

#include "model/tree.h"

/* A flag for each node, or NULL when memory runs out. Symbols are below `symbol_count`. */
const bool *pg_find_outermost(struct pg_arena *arena, const struct pg_node *nodes, size_t node_count,
                              size_t symbol_count);

#endif
