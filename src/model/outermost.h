/* Recursion counts once: an inclusive value adds up only the nodes whose symbol is not also above them. */
#ifndef PG_MODEL_OUTERMOST_H
#define PG_MODEL_OUTERMOST_H

#include "model/tree.h"

/* A flag for each node, or NULL when memory runs out. Symbols are below `symbol_count`. */
const bool *pg_find_outermost(struct pg_arena *arena, const struct pg_node *nodes, size_t node_count,
                              size_t symbol_count);

/* The same flags for a tree that grows. Start it zeroed. */
struct pg_outermost {
    bool *items;
    size_t count, capacity;
};

/* Flags the nodes that were added since the last time. False when memory runs out. */
bool pg_extend_outermost(struct pg_arena *arena, struct pg_outermost *flags, const struct pg_node *nodes,
                         size_t node_count, size_t symbol_count);

#endif
