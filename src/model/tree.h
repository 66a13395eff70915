/* A prefix tree of call paths, stored as an array in which a parent always precedes its children.
 *
 * That order makes every walk a plain loop: forwards to pass something down, backwards to add something up. */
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

    /* The index, until the tree is sealed. Most nodes have one child, so only nodes with siblings are hashed. */
    PG_VEC(uint32_t) recent; /* per node: the child last asked for (0: none), plus PG_TREE_BRANCHED */
    uint32_t *slots;
    size_t slot_count, hashed;
};

#define PG_TREE_BRANCHED 0x80000000U

/* Makes a tree that holds only the root. False when memory runs out. */
bool pg_tree_init(struct pg_arena *arena, struct pg_tree *tree);

/* The child of `parent` that was last asked for, or PG_ROOT if it has none. */
static inline uint32_t pg_tree_recent_child(const struct pg_tree *tree, uint32_t parent)
{
    return tree->recent.items[parent] & ~PG_TREE_BRANCHED;
}

/* Finds or adds. PG_NONE if memory runs out or the tree would pass PG_MAX_FRAMES; pg_tree_fail says which. */
uint32_t pg_tree_child(struct pg_arena *arena, struct pg_tree *tree, uint32_t parent, uint32_t symbol);
bool pg_tree_fail(const struct pg_tree *tree, struct pg_error *err);

/* Frees the index. Only `nodes` may be used afterwards. */
void pg_tree_seal(struct pg_arena *arena, struct pg_tree *tree);

#endif
