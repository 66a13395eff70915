#include "model/tree.h"

#include "base/bounds.h"

/* A slot holds a node, or PG_ROOT if it is free, under a few bits of the hash that spare most false leads. */
enum { NODE_BITS = 26, FIRST_SLOTS = 256 };
#define NODE_MASK ((UINT32_C(1) << NODE_BITS) - 1)
_Static_assert(PG_MAX_FRAMES < NODE_MASK, "a slot must hold any node");

static uint64_t hash_of_child(uint64_t parent, uint32_t symbol)
{
    uint64_t hash = (parent ^ (symbol + UINT64_C(1)) * UINT64_C(0x9E3779B97F4A7C15)) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ hash >> 29;
}

static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~NODE_MASK;
}

static void fetch(const struct pg_tree *tree, uint64_t hash)
{
    __builtin_prefetch(&tree->slots[hash & (tree->slot_count - 1)]);
}

/* The slot that holds the path, or the free one where it belongs. */
static uint32_t *slot_for(const struct pg_tree *tree, uint64_t hash)
{
    size_t mask = tree->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t slot = tree->slots[at];
        if (slot == PG_ROOT || ((slot & ~NODE_MASK) == tag_of(hash) && tree->hashes.items[slot & NODE_MASK] == hash))
            return &tree->slots[at];
    }
}

static bool rebuild_index(struct pg_arena *arena, struct pg_tree *tree, size_t slot_count)
{
    uint32_t *slots = pg_arena_resize(arena, tree->slots, slot_count, sizeof *slots);
    if (!slots)
        return false;
    tree->slots = memset(slots, 0, slot_count * sizeof *slots);
    tree->slot_count = slot_count;
    for (uint32_t n = 1; n < tree->nodes.count; n++) {
        if (n + PG_FETCH_AHEAD < tree->nodes.count)
            fetch(tree, tree->hashes.items[n + PG_FETCH_AHEAD]);
        *slot_for(tree, tree->hashes.items[n]) = tag_of(tree->hashes.items[n]) | n;
    }
    return true;
}

/* Makes room for `count` nodes in all, with the index at most two thirds full. */
static bool reserve(struct pg_arena *arena, struct pg_tree *tree, size_t count)
{
    enum { GROW_FAST_BELOW = 1 << 18 };
    size_t slots = tree->slot_count ? tree->slot_count : FIRST_SLOTS;
    while (slots * 2 < count * 3)
        slots *= slots < GROW_FAST_BELOW ? 4 : 2;
    return PG_RESERVE(arena, &tree->nodes, count) && PG_RESERVE(arena, &tree->hashes, count) &&
           (slots == tree->slot_count || rebuild_index(arena, tree, slots));
}

bool pg_tree_init(struct pg_arena *arena, struct pg_tree *tree)
{
    *tree = (struct pg_tree){0};
    return reserve(arena, tree, 1) && PG_PUSH(arena, &tree->nodes, (struct pg_node){PG_NONE, PG_NONE}) &&
           PG_PUSH(arena, &tree->hashes, UINT64_C(0x243F6A8885A308D3));
}

/* There must be room for one more node. */
static uint32_t find_or_add(struct pg_tree *tree, uint64_t hash, struct pg_node node)
{
    uint32_t *slot = slot_for(tree, hash);
    if (*slot != PG_ROOT)
        return *slot & NODE_MASK;
    if (tree->nodes.count > PG_MAX_FRAMES)
        return PG_NONE;
    uint32_t id = (uint32_t)tree->nodes.count;
    *slot = tag_of(hash) | id;
    tree->nodes.items[tree->nodes.count++] = node;
    tree->hashes.items[tree->hashes.count++] = hash;
    return id;
}

uint32_t pg_tree_child(struct pg_arena *arena, struct pg_tree *tree, uint32_t parent, uint32_t symbol)
{
    if (!reserve(arena, tree, tree->nodes.count + 1))
        return PG_NONE;
    return find_or_add(tree, hash_of_child(tree->hashes.items[parent], symbol), (struct pg_node){parent, symbol});
}

bool pg_tree_approach(struct pg_arena *arena, struct pg_tree *tree, uint32_t from, const uint32_t *symbols,
                      size_t count)
{
    if (!PG_RESERVE(arena, &tree->trail, count) || !reserve(arena, tree, tree->nodes.count + count))
        return false;
    uint64_t *trail = tree->trail.items, hash = tree->hashes.items[from];
    for (size_t i = 0; i < count; i++) {
        trail[i] = hash = hash_of_child(hash, symbols[i]);
        if (count - i <= PG_FETCH_AHEAD / 2)
            fetch(tree, hash);
    }
    return true;
}

/* Most of a stack has been seen before, so the search for where it branches off starts at the leaf. */
uint32_t pg_tree_arrive(struct pg_tree *tree, uint32_t from, const uint32_t *symbols, size_t count)
{
    const uint64_t *trail = tree->trail.items;
    size_t known = count;
    uint32_t node = PG_ROOT;
    for (; known > 0 && (node = *slot_for(tree, trail[known - 1]) & NODE_MASK) == PG_ROOT; known--)
        if (known > PG_FETCH_AHEAD / 2)
            fetch(tree, trail[known - 1 - PG_FETCH_AHEAD / 2]);
    for (node = known > 0 ? node : from; known < count && node != PG_NONE; known++)
        node = find_or_add(tree, trail[known], (struct pg_node){node, symbols[known]});
    return node;
}

uint32_t pg_tree_descend(struct pg_arena *arena, struct pg_tree *tree, uint32_t from, const uint32_t *symbols,
                         size_t count)
{
    return pg_tree_approach(arena, tree, from, symbols, count) ? pg_tree_arrive(tree, from, symbols, count) : PG_NONE;
}

bool pg_tree_merge(struct pg_arena *arena, struct pg_tree *tree, const struct pg_node *nodes, size_t count,
                   uint32_t *map)
{
    enum { BATCH = 1024 };
    if (!PG_RESERVE(arena, &tree->trail, count))
        return false;
    uint64_t *trail = tree->trail.items;
    size_t frames = 0;
    trail[PG_ROOT] = tree->hashes.items[PG_ROOT];
    for (size_t n = 1; n < count; n++) {
        trail[n] = map[n] == PG_NONE ? trail[nodes[n].parent] : hash_of_child(trail[nodes[n].parent], map[n]);
        frames += map[n] != PG_NONE;
    }
    map[PG_ROOT] = PG_ROOT;
    for (size_t n = 1; n < count; n++) {
        if (n % BATCH == 1 && !reserve(arena, tree, (tree->nodes.count > frames ? tree->nodes.count : frames) + BATCH))
            return false;
        if (n + PG_FETCH_AHEAD < count && map[n + PG_FETCH_AHEAD] != PG_NONE)
            fetch(tree, trail[n + PG_FETCH_AHEAD]);
        uint32_t parent = map[nodes[n].parent];
        map[n] = map[n] == PG_NONE ? parent : find_or_add(tree, trail[n], (struct pg_node){parent, map[n]});
        if (map[n] == PG_NONE)
            return false;
    }
    return true;
}

bool pg_tree_fail(const struct pg_tree *tree, struct pg_error *err)
{
    if (tree->nodes.count <= PG_MAX_FRAMES)
        return pg_fail_memory(err);
    return pg_fail(err, NULL, 0, "record for less time or with shallower stacks", "more than %zu distinct call paths",
                   PG_MAX_FRAMES);
}

uint32_t pg_find_in_levels(const struct pg_node *nodes, size_t count, struct pg_node wanted)
{
    uint64_t key = pg_pair_key(wanted.parent, wanted.symbol);
    for (size_t low = (size_t)wanted.parent + 1, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t found = pg_pair_key(nodes[middle].parent, nodes[middle].symbol);
        if (found == key)
            return (uint32_t)middle;
        low = found < key ? middle + 1 : low;
        high = found < key ? high : middle;
    }
    return PG_NONE;
}

void pg_tree_seal(struct pg_arena *arena, struct pg_tree *tree)
{
    pg_arena_free(arena, tree->hashes.items);
    pg_arena_free(arena, tree->trail.items);
    pg_arena_free(arena, tree->slots);
    *tree = (struct pg_tree){.nodes = {tree->nodes.items, tree->nodes.count, tree->nodes.capacity}};
}
