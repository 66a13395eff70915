#include "model/tree.h"

#include "base/bounds.h"

bool pg_tree_init(struct pg_arena *arena, struct pg_tree *tree)
{
    *tree = (struct pg_tree){0};
    return PG_PUSH(arena, &tree->nodes, (struct pg_node){PG_NONE, PG_NONE}) && PG_PUSH(arena, &tree->recent, PG_ROOT);
}

/* The slot that holds the node, or the free one (PG_ROOT) where it belongs. */
static uint32_t *slot_for(const struct pg_tree *tree, struct pg_node node)
{
    size_t mask = tree->slot_count - 1;
    for (size_t at = pg_hash_u64(pg_pair_key(node.parent, node.symbol)) & mask;; at = (at + 1) & mask) {
        const struct pg_node *held = &tree->nodes.items[tree->slots[at]];
        if (tree->slots[at] == PG_ROOT || (held->parent == node.parent && held->symbol == node.symbol))
            return &tree->slots[at];
    }
}

/* Walks the nodes in order, which is kinder to the cache than walking the old slots. */
static bool grow_index(struct pg_arena *arena, struct pg_tree *tree)
{
    size_t count = tree->slot_count ? tree->slot_count * 4 : 256, mask = count - 1;
    uint32_t *slots = pg_arena_resize(arena, NULL, count, sizeof *slots);
    if (!slots)
        return false;
    memset(slots, 0, count * sizeof *slots);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct pg_node node = tree->nodes.items[i];
        if (!(tree->recent.items[node.parent] & PG_TREE_BRANCHED))
            continue;
        size_t at = pg_hash_u64(pg_pair_key(node.parent, node.symbol)) & mask;
        while (slots[at] != PG_ROOT)
            at = (at + 1) & mask;
        slots[at] = i;
    }
    pg_arena_free(arena, tree->slots);
    tree->slots = slots;
    tree->slot_count = count;
    return true;
}

static uint32_t append(struct pg_arena *arena, struct pg_tree *tree, struct pg_node node)
{
    if (tree->nodes.count > PG_MAX_FRAMES || !PG_PUSH(arena, &tree->recent, PG_ROOT) ||
        !PG_PUSH(arena, &tree->nodes, node))
        return PG_NONE;
    return (uint32_t)(tree->nodes.count - 1);
}

uint32_t pg_tree_child(struct pg_arena *arena, struct pg_tree *tree, uint32_t parent, uint32_t symbol)
{
    struct pg_node node = {parent, symbol};
    uint32_t child = pg_tree_recent_child(tree, parent);
    if (child == PG_ROOT) {
        child = append(arena, tree, node);
        if (child != PG_NONE)
            tree->recent.items[parent] = child;
        return child;
    }
    if (tree->nodes.items[child].symbol == symbol)
        return child;

    if ((tree->hashed + 2) * 2 > tree->slot_count && !grow_index(arena, tree))
        return PG_NONE;
    if (!(tree->recent.items[parent] & PG_TREE_BRANCHED)) {
        *slot_for(tree, tree->nodes.items[child]) = child;
        tree->hashed++;
    }
    uint32_t *slot = slot_for(tree, node);
    if (*slot == PG_ROOT) {
        child = append(arena, tree, node);
        if (child == PG_NONE)
            return PG_NONE;
        *slot = child;
        tree->hashed++;
    }
    tree->recent.items[parent] = *slot | PG_TREE_BRANCHED;
    return *slot;
}

bool pg_tree_fail(const struct pg_tree *tree, struct pg_error *err)
{
    if (tree->nodes.count <= PG_MAX_FRAMES)
        return pg_fail_memory(err);
    return pg_fail(err, NULL, 0, "record for less time or with shallower stacks", "more than %zu distinct call paths",
                   PG_MAX_FRAMES);
}

void pg_tree_seal(struct pg_arena *arena, struct pg_tree *tree)
{
    pg_arena_free(arena, tree->recent.items);
    pg_arena_free(arena, tree->slots);
    *tree = (struct pg_tree){.nodes = {tree->nodes.items, tree->nodes.count, tree->nodes.capacity}};
}
