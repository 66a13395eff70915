#include "diff/reconcile/ledger.h"

bool pg_shows_transfer(const struct pg_ledger *l, struct pg_cost a, struct pg_cost b)
{
    bool a_larger = fabs(pg_change_of(a)) >= fabs(pg_change_of(b));
    struct pg_cost larger = a_larger ? a : b, smaller = a_larger ? b : a;
    bool comparable = 2 * fabs(pg_change_of(smaller)) >= fabs(pg_change_of(larger));
    return pg_are_opposite(a, b) && (comparable ? pg_is_clear_change(l, a) || pg_is_clear_change(l, b)
                                                : pg_is_clear_change(l, a) && pg_is_clear_change(l, b));
}

void pg_enter_transfer(struct pg_ledger *l, enum pg_transfer_kind kind, const uint32_t symbols[2],
                       const struct pg_cost costs[2])
{
    const struct pg_common_function *functions = l->tree->functions;
    size_t source = pg_change_of(costs[1]) < 0;
    struct pg_transfer transfer = {kind, functions[symbols[source]].function, functions[symbols[!source]].function,
                                   fmin(-pg_change_of(costs[source]), pg_change_of(costs[!source]))};
    if (transfer.amount > 0)
        (void)PG_PUSH(l->arena, &l->transfers, transfer);
}

struct pg_cost *pg_frame_costs(struct pg_arena *scratch, const struct pg_ledger *l, bool inclusive)
{
    struct pg_cost *costs = PG_NEW(scratch, struct pg_cost, l->frames.count);
    for (size_t f = 0; costs && f < l->tree->measured_count; f++) {
        costs[l->own_to[f]].base += l->tree->own[f].base;
        costs[l->own_to[f]].head += l->tree->own[f].head / l->options->speed;
    }
    for (size_t f = l->frames.count; costs && inclusive && f-- > 1;)
        pg_add_cost(&costs[l->frames.items[f].parent], costs[f], 1);
    return costs;
}

uint32_t pg_child_like(struct pg_ledger *l, uint32_t parent, uint32_t like)
{
    for (uint32_t f = (uint32_t)l->children.count + 1; f < l->frames.count; f++)
        if (!pg_idmap_put(l->arena, &l->children, pg_pair_key(l->frames.items[f].parent, l->frames.items[f].symbol), f))
            return PG_ROOT;
    struct pg_node node = {parent, l->frames.items[like].symbol};
    uint32_t child = pg_idmap_get(&l->children, pg_pair_key(parent, node.symbol)), tag = l->tags.items[like];
    if (child != PG_NONE)
        return child;
    bool added = PG_PUSH(l->arena, &l->tags, tag) && PG_PUSH(l->arena, &l->frames, node);
    return added ? (uint32_t)l->frames.count - 1 : PG_ROOT;
}

bool pg_reassign_calls(struct pg_ledger *l, const struct pg_cost *inclusive,
                       uint32_t (*choose)(void *context, uint32_t frame, uint32_t parent), void *context)
{
    size_t count = l->frames.count;
    uint32_t *to = pg_arena_resize(l->arena, NULL, count, sizeof *to);
    if (!to)
        return false;
    to[PG_ROOT] = PG_ROOT;
    for (uint32_t f = 1; f < count; f++) {
        uint32_t parent = l->frames.items[f].parent;
        uint32_t chosen = inclusive[f].base + inclusive[f].head > 0 ? choose(context, f, to[parent]) : parent;
        to[f] = chosen == parent ? f : pg_child_like(l, chosen, f);
    }
    for (size_t f = 0; f < l->tree->measured_count; f++) {
        l->own_to[f] = to[l->own_to[f]];
        l->frame_to[f] = to[l->frame_to[f]];
    }
    pg_arena_free(l->arena, to);
    return !l->arena->failed;
}

/* Calls go first, since they decide under which caller a function's own code stands. The nearer explanation, within
 * a caller, goes before the one between callers. */
bool pg_reconcile(struct pg_arena *arena, const struct pg_figures *figures, const struct pg_reconcile_options *options,
                  struct pg_common_tree *tree)
{
    struct pg_ledger l = {.arena = arena, .options = options, .tree = tree};
    if (!pg_build_common_tree(&l, figures) || !pg_transfer_within_callers(&l, PG_TRANSFER_CALLS) ||
        !pg_transfer_within_callers(&l, PG_TRANSFER_CODE) || !pg_transfer_between_callers(&l))
        return false;
    pg_arena_free(arena, l.children.slots);
    tree->frames = l.frames.items;
    tree->tags = l.tags.items;
    tree->frame_count = l.frames.count;
    tree->own_to = l.own_to;
    tree->frame_to = l.frame_to;
    tree->transfers = l.transfers.items;
    tree->transfer_count = l.transfers.count;
    return !arena->failed;
}
