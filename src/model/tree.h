/* A prefix tree of call paths, stored as an array in which a parent always precedes its children.
 *
 * That order makes every walk a plain loop: forwards to pass something down, backwards to add something up.
 *
 * Large trees do not fit the processor's cache, and following one from the root waits on memory at every level.
 * So nodes are indexed by a 64-bit hash of their whole path, which can be worked out from the symbols alone: all
 * look-ups for a stack are then independent and can be fetched ahead. The hash stands for the path; among a million
 * paths, two collide with a chance of one in thirty million.
 *
 * A new stack adds a run of nodes, each straight after its parent. Those are found there, and need no index. */
#ifndef PG_MODEL_TREE_H
#define PG_MODEL_TREE_H

#include "base/hash.h"

/* Node 0 stands above all stacks. It has no parent and no symbol, and holds what no frame accounts for. */
#define PG_ROOT 0U

struct pg_node {
    uint32_t parent, symbol;
};

struct pg_tree {
    PG_VEC(struct pg_node) nodes;

    /* The index, until the tree is sealed. */
    PG_VEC(uint64_t) hashes; /* per node */
    PG_VEC(uint64_t) trail;  /* room for the hashes of what is being added */
    uint32_t *slots;
    size_t slot_count, indexed;
};

/* Makes a tree that holds only the root. False when memory runs out. */
bool pg_tree_init(struct pg_arena *arena, struct pg_tree *tree);

/* Makes room for this many nodes in all, which spares growing by steps. False when memory runs out. */
bool pg_tree_reserve(struct pg_arena *arena, struct pg_tree *tree, size_t count);

/* Each finds or adds. They fail (PG_NONE or false) if memory runs out or the tree would pass PG_MAX_FRAMES;
 * pg_tree_fail says which. */
uint32_t pg_tree_child(struct pg_arena *arena, struct pg_tree *tree, uint32_t parent, uint32_t symbol);

/* Likewise a chain of calls, and returns its end. `map` comes in with their symbols, and goes out with their nodes. */
uint32_t pg_tree_add_branch(struct pg_arena *arena, struct pg_tree *tree, uint32_t parent, uint32_t *map,
                            size_t length);

/* Starts to bring into the cache what a search for one of the node's children will read first. */
static inline void pg_tree_fetch(const struct pg_tree *tree, uint32_t node)
{
    pg_fetch(&tree->hashes.items[node]);
}

/* Likewise the rest, for a child that need not be there yet. It takes the hash of the parent's path, and gives its own.
 */
uint64_t pg_tree_foresee(const struct pg_tree *tree, uint64_t parent, uint32_t symbol);

/* Whole stacks, each from the leaf up, one after the other. */
struct pg_stacks {
    const uint32_t *symbols;
    const size_t *ends;
    size_t count;
};

/* Sets the node of each. A few dozen at a time are much faster than one, since their look-ups overlap. */
bool pg_tree_add_stacks(struct pg_arena *arena, struct pg_tree *tree, const struct pg_stacks *batch, uint32_t *nodes);

/* Adds all paths of another tree's `count` nodes. `map` comes in with each node's symbol in this tree, or PG_NONE
 * to skip that frame, and goes out with the node in this tree where its path ends. */
bool pg_tree_merge(struct pg_arena *arena, struct pg_tree *tree, const struct pg_node *nodes, size_t count,
                   uint32_t *map);

bool pg_tree_fail(const struct pg_tree *tree, struct pg_error *err);

/* Searches nodes that come in the order of their parents, and under each by symbol. PG_NONE if it is not there. */
uint32_t pg_find_in_levels(const struct pg_node *nodes, size_t count, struct pg_node wanted);

/* Frees the index and all spare room. Only `nodes` may be used afterwards. False when memory runs out. */
bool pg_tree_seal(struct pg_arena *arena, struct pg_tree *tree);

#endif
