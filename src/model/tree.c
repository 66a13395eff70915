#include "model/tree.h"

#include "base/bounds.h"
#include "base/minmax.h"

/* A slot holds a node, or PG_ROOT if it is free, under a few bits of the hash that spare most false leads. */
enum { NODE_BITS = 26, FIRST_SLOTS = 256 };
enum { NEAR_LEAF = 8 }; /* frames, within which a stack usually leaves the paths that are known */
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
    pg_fetch(&tree->slots[hash & (tree->slot_count - 1)]);
}

uint64_t pg_tree_foresee(const struct pg_tree *tree, uint64_t parent, uint32_t symbol)
{
    uint64_t hash = hash_of_child(parent, symbol);
    fetch(tree, hash);
    return hash;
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

static void enter(struct pg_tree *tree, uint32_t node)
{
    *slot_for(tree, tree->hashes.items[node]) = tag_of(tree->hashes.items[node]) | node;
    tree->indexed++;
}

/* In batches, whose look-ups overlap. */
static void enter_branches(struct pg_tree *tree)
{
    uint32_t batch[4 * PG_FETCH_AHEAD];
    for (uint32_t n = 1; n < tree->nodes.count;) {
        size_t count = 0;
        for (; n < tree->nodes.count && count < PG_COUNT(batch); n++) {
            batch[count] = n;
            count += tree->nodes.items[n].parent != n - 1;
        }
        for (size_t i = 0; i < count; i++)
            fetch(tree, tree->hashes.items[batch[i]]);
        for (size_t i = 0; i < count; i++)
            enter(tree, batch[i]);
    }
}

/* Makes the index large enough for this many nodes, with which it is at most half full. */
static bool grow_index(struct pg_arena *arena, struct pg_tree *tree, size_t nodes)
{
    enum { GROW_FAST_BELOW = 1 << 17 };
    size_t count = pg_max(tree->slot_count, FIRST_SLOTS);
    while (count < 2 * nodes)
        count *= count < GROW_FAST_BELOW ? 4 : 2;
    uint32_t *slots = pg_arena_resize(arena, tree->slots, count, sizeof *slots);
    if (!slots)
        return false;
    tree->slots = memset(slots, 0, count * sizeof *slots);
    tree->slot_count = count;
    tree->indexed = 0;
    enter_branches(tree);
    return true;
}

static inline bool reserve_slots(struct pg_arena *arena, struct pg_tree *tree, size_t more)
{
    return 2 * (tree->indexed + more) <= tree->slot_count || grow_index(arena, tree, tree->indexed + more);
}

bool pg_tree_reserve(struct pg_arena *arena, struct pg_tree *tree, size_t count)
{
    return PG_RESERVE(arena, &tree->nodes, count) && PG_RESERVE(arena, &tree->hashes, count);
}

bool pg_tree_init(struct pg_arena *arena, struct pg_tree *tree)
{
    *tree = (struct pg_tree){0};
    return PG_PUSH(arena, &tree->nodes, (struct pg_node){PG_NONE, PG_NONE}) &&
           PG_PUSH(arena, &tree->hashes, UINT64_C(0x243F6A8885A308D3)) && reserve_slots(arena, tree, 1);
}

static inline uint32_t add_node(struct pg_arena *arena, struct pg_tree *tree, uint64_t hash, struct pg_node node)
{
    uint32_t id = (uint32_t)tree->nodes.count;
    bool follows = node.parent == id - 1;
    if (id > PG_MAX_FRAMES || !pg_tree_reserve(arena, tree, id + 1) || !(follows || reserve_slots(arena, tree, 1)))
        return PG_NONE;
    tree->nodes.items[id] = node;
    tree->hashes.items[id] = hash;
    tree->nodes.count = tree->hashes.count = id + 1;
    if (!follows)
        enter(tree, id);
    return id;
}

static inline uint32_t find_or_add(struct pg_arena *arena, struct pg_tree *tree, uint64_t hash, struct pg_node node)
{
    uint32_t found = PG_ROOT;
    if (node.parent + 1 < tree->nodes.count)
        found = tree->hashes.items[node.parent + 1] == hash ? node.parent + 1 : *slot_for(tree, hash) & NODE_MASK;
    return found != PG_ROOT ? found : add_node(arena, tree, hash, node);
}

uint32_t pg_tree_child(struct pg_arena *arena, struct pg_tree *tree, uint32_t parent, uint32_t symbol)
{
    return find_or_add(arena, tree, hash_of_child(tree->hashes.items[parent], symbol),
                       (struct pg_node){parent, symbol});
}

/* A stack in a batch. Like its symbols, the hashes of its paths start at the leaf. */
struct stack {
    const uint32_t *symbols;
    uint64_t *trail;
    size_t depth;
};

static struct stack stack_in(const struct pg_tree *tree, const struct pg_stacks *batch, size_t index)
{
    size_t start = index > 0 ? batch->ends[index - 1] : 0;
    return (struct stack){batch->symbols + start, tree->trail.items + start, batch->ends[index] - start};
}

static void hash_paths(const struct pg_tree *tree, struct stack s)
{
    uint64_t hash = tree->hashes.items[PG_ROOT];
    for (size_t i = s.depth; i-- > 0;)
        s.trail[i] = hash = hash_of_child(hash, s.symbols[i]);
    for (size_t i = 0; i < pg_min(s.depth, NEAR_LEAF); i++)
        fetch(tree, s.trail[i]);
}

/* Most of a stack has been seen before. This is how far from its leaf the index first seems to know it. */
static uint32_t first_lead(const struct pg_tree *tree, struct stack s)
{
    size_t mask = tree->slot_count - 1;
    for (uint32_t i = 0; i < s.depth; i++) {
        for (size_t at = s.trail[i] & mask; tree->slots[at] != PG_ROOT; at = (at + 1) & mask) {
            if ((tree->slots[at] & ~NODE_MASK) == tag_of(s.trail[i])) {
                pg_tree_fetch(tree, tree->slots[at] & NODE_MASK);
                return i;
            }
        }
    }
    return (uint32_t)s.depth;
}

/* Where the way down was long, the index takes the leaf too, for the next time. */
static uint32_t descend(struct pg_arena *arena, struct pg_tree *tree, struct stack s, size_t lead)
{
    uint32_t node = PG_ROOT;
    while (lead < s.depth && (node = *slot_for(tree, s.trail[lead]) & NODE_MASK) == PG_ROOT)
        lead++;
    for (size_t i = lead; node != PG_NONE && i-- > 0;)
        node = find_or_add(arena, tree, s.trail[i], (struct pg_node){node, s.symbols[i]});
    if (node == PG_NONE || lead < NEAR_LEAF)
        return node;
    if (!reserve_slots(arena, tree, 1))
        return PG_NONE;
    enter(tree, node);
    return node;
}

bool pg_tree_add_stacks(struct pg_arena *arena, struct pg_tree *tree, const struct pg_stacks *batch, uint32_t *nodes)
{
    if (batch->count > 0 && !PG_RESERVE(arena, &tree->trail, batch->ends[batch->count - 1] + 1))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        hash_paths(tree, stack_in(tree, batch, i));
    for (size_t i = 0; i < batch->count; i++)
        nodes[i] = first_lead(tree, stack_in(tree, batch, i));
    for (size_t i = 0; i < batch->count; i++)
        if ((nodes[i] = descend(arena, tree, stack_in(tree, batch, i), nodes[i])) == PG_NONE)
            return false;
    return true;
}

/* The other tree in a merge. A branch is a run of nodes, each but the first straight after its parent. */
struct source {
    const struct pg_node *nodes;
    uint32_t *map;
    const uint32_t *starts; /* of the branches, and then the end */
};

/* What finding later branches will read, each when the one before has come: the parent's place, its hash, and the slot.
 * Only nodes up to `done` have their places yet. */
static inline void fetch_branches(const struct pg_tree *tree, struct source from, size_t branch)
{
    const uint32_t *starts = from.starts + branch, *map = from.map;
    size_t done = starts[0] - 1, near = starts[PG_FETCH_AHEAD / 4], middle = starts[PG_FETCH_AHEAD / 2];
    pg_fetch(&map[from.nodes[starts[PG_FETCH_AHEAD]].parent]);
    pg_tree_fetch(tree, map[pg_min(from.nodes[middle].parent, done)]);
    (void)pg_tree_foresee(tree, tree->hashes.items[map[pg_min(from.nodes[near].parent, done)]], map[near]);
}

/* Below the newest node there is nothing to find. */
static uint32_t append_branch(struct pg_arena *arena, struct pg_tree *tree, uint32_t *map, size_t length)
{
    uint32_t node = (uint32_t)tree->nodes.count - 1;
    if (!pg_tree_reserve(arena, tree, tree->nodes.count + length))
        return PG_NONE;
    uint64_t hash = tree->hashes.items[node];
    for (size_t i = 0; i < length; i++) {
        if (map[i] != PG_NONE) {
            tree->nodes.items[node + 1] = (struct pg_node){node, map[i]};
            tree->hashes.items[++node] = hash = hash_of_child(hash, map[i]);
        }
        map[i] = node;
    }
    tree->nodes.count = tree->hashes.count = (size_t)node + 1;
    return node <= PG_MAX_FRAMES ? node : PG_NONE;
}

/* `guess` is tried first. */
static inline uint32_t add_branch(struct pg_arena *arena, struct pg_tree *tree, uint32_t node, uint32_t *map,
                                  size_t length, uint32_t guess)
{
    for (size_t i = 0; i < length && node != PG_NONE; map[i++] = node) {
        if (node + 1 == tree->nodes.count)
            return append_branch(arena, tree, map + i, length - i);
        if (map[i] == PG_NONE)
            continue;
        uint64_t hash = hash_of_child(tree->hashes.items[node], map[i]);
        bool guessed = guess < tree->nodes.count && tree->hashes.items[guess] == hash;
        node = guessed ? guess : find_or_add(arena, tree, hash, (struct pg_node){node, map[i]});
        guess = node + 1;
    }
    return node;
}

uint32_t pg_tree_add_branch(struct pg_arena *arena, struct pg_tree *tree, uint32_t parent, uint32_t *map, size_t length)
{
    return add_branch(arena, tree, parent, map, length, PG_NONE);
}

/* Runs of one program often list their paths in the same order, so the node after the last is the first guess. */
bool pg_tree_merge(struct pg_arena *arena, struct pg_tree *tree, const struct pg_node *nodes, size_t count,
                   uint32_t *map)
{
    uint32_t *starts = pg_arena_resize(arena, NULL, count + 1, sizeof *starts), last = map[PG_ROOT] = PG_ROOT;
    size_t branches = 0;
    if (!starts)
        return false;
    for (uint32_t n = 1; n < count; n++) {
        starts[branches] = n;
        branches += n == 1 || nodes[n].parent != n - 1;
    }
    starts[branches] = (uint32_t)count;
    if (tree->nodes.count == 1 && !reserve_slots(arena, tree, branches))
        last = PG_NONE;
    for (size_t branch = 0; branch < branches && last != PG_NONE; branch++) {
        if (branch + PG_FETCH_AHEAD < branches)
            fetch_branches(tree, (struct source){nodes, map, starts}, branch);
        uint32_t first = starts[branch];
        last = add_branch(arena, tree, map[nodes[first].parent], map + first, starts[branch + 1] - first, last + 1);
    }
    pg_arena_free(arena, starts);
    return last != PG_NONE;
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

bool pg_tree_seal(struct pg_arena *arena, struct pg_tree *tree)
{
    pg_arena_free(arena, tree->hashes.items);
    pg_arena_free(arena, tree->trail.items);
    pg_arena_free(arena, tree->slots);
    *tree = (struct pg_tree){.nodes = {tree->nodes.items, tree->nodes.count, tree->nodes.count}};
    tree->nodes.items = pg_arena_resize(arena, tree->nodes.items, tree->nodes.count, sizeof *tree->nodes.items);
    return tree->nodes.items != NULL;
}
