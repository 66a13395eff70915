#include "diff/reconcile/ledger.h"

#include "base/parallel.h"

enum { MOST_ROUNDS = 6 };

bool pg_shows_transfer(const struct pg_ledger *l, struct pg_cost a, struct pg_cost b)
{
    bool a_larger = fabs(pg_change_of(a)) >= fabs(pg_change_of(b));
    struct pg_cost larger = a_larger ? a : b, smaller = a_larger ? b : a;
    bool comparable = 2 * fabs(pg_change_of(smaller)) >= fabs(pg_change_of(larger));
    return pg_are_opposite(a, b) && (comparable ? pg_is_clear_change(l, a) || pg_is_clear_change(l, b)
                                                : pg_is_clear_change(l, a) && pg_is_clear_change(l, b));
}

bool pg_admits_transfer(struct pg_ledger *l, struct pg_cost a, struct pg_cost b)
{
    struct pg_cost both = {a.base + b.base, a.head + b.head};
    bool shown = pg_shows_transfer(l, a, b);
    bool fits = !pg_is_clear_change(l, both) || fabs(pg_change_of(both)) < PG_TRACE * fabs(pg_change_of(a));
    l->waiting |= shown && l->strict && !fits;
    return shown && (fits || !l->strict);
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

const struct pg_cost *pg_frame_costs(struct pg_ledger *l, bool inclusive)
{
    if (!PG_RESERVE(l->arena, &l->costs, l->frames.capacity))
        return NULL;
    struct pg_cost *costs = memset(l->costs.items, 0, l->frames.count * sizeof *costs);
    for (size_t f = 0; f < l->tree->measured_count; f++) {
        costs[l->own_to[f]].base += l->tree->own[f].base;
        costs[l->own_to[f]].head += l->tree->own[f].head / l->options->speed;
    }
    for (size_t f = l->frames.count; inclusive && f-- > 1;)
        pg_add_cost(&costs[l->frames.items[f].parent], costs[f], 1);
    return costs;
}

uint32_t pg_child_like(struct pg_ledger *l, uint32_t parent, uint32_t like)
{
    if (l->frames.items[like].parent == parent)
        return like;
    struct pg_node node = {parent, l->frames.items[like].symbol};
    uint32_t child = pg_find_in_levels(l->frames.items, l->tree->measured_count, node);
    uint64_t key = pg_pair_key(parent, node.symbol);
    child = child == PG_NONE ? pg_idmap_get(&l->children, key) : child;
    if (child != PG_NONE)
        return child;
    uint32_t tag = l->tags.items[like];
    bool added = pg_idmap_put(l->arena, &l->children, key, (uint32_t)l->frames.count) &&
                 PG_PUSH(l->arena, &l->tags, tag) && PG_PUSH(l->arena, &l->frames, node);
    return added ? (uint32_t)l->frames.count - 1 : PG_ROOT;
}

bool pg_reassign_calls(struct pg_ledger *l, const struct pg_cost *inclusive, const bool *involved,
                       uint32_t (*choose)(void *context, uint32_t frame, uint32_t parent), void *context)
{
    size_t count = l->frames.count;
    uint32_t *to = pg_arena_resize(l->arena, NULL, count, sizeof *to);
    if (!to)
        return false;
    to[PG_ROOT] = PG_ROOT;
    for (uint32_t f = 1; f < count; f++) {
        struct pg_node frame = l->frames.items[f];
        bool stays = to[frame.parent] == frame.parent && !involved[frame.symbol] &&
                     !involved[l->frames.items[frame.parent].symbol];
        to[f] = stays || inclusive[f].base + inclusive[f].head == 0 ? f : choose(context, f, to[frame.parent]);
    }
    for (size_t f = 0; f < l->tree->measured_count; f++) {
        l->own_to[f] = to[l->own_to[f]];
        l->frame_to[f] = to[l->frame_to[f]];
    }
    pg_arena_free(l->arena, to);
    return !l->arena->failed;
}

/* One transfer can bring the ends of another together, as when a function and its callee were both renamed. So the
 * search goes on for as long as it finds any that could matter, at first only for those that fit exactly. Calls go
 * first, since they decide under which caller a function's own code stands. */
static bool find_transfers(struct pg_ledger *l)
{
    double least = pg_least_notable(l);
    l->strict = true;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        size_t known = l->transfers.count;
        if (!pg_transfer_within_callers(l, PG_TRANSFER_CALLS, false) ||
            !pg_transfer_within_callers(l, PG_TRANSFER_CODE, false) || !pg_transfer_between_callers(l) ||
            (l->has_one_sided && !pg_transfer_within_callers(l, PG_TRANSFER_WHOLE, false)) ||
            (l->inlined.count > 0 && !pg_transfer_within_callers(l, PG_TRANSFER_CODE, true)))
            return false;
        while (known < l->transfers.count && l->transfers.items[known].amount <= least)
            known++;
        bool found = known < l->transfers.count;
        if (!found && !(l->strict && l->waiting))
            break;
        l->strict &= found && 2 * (round + 1) < MOST_ROUNDS;
    }
    return true;
}

static void add_own_costs(const struct pg_ledger *l, size_t side, struct pg_cost *own)
{
    const struct pg_aligned_side *runs = &l->figures->alignment->sides[side];
    for (size_t r = 0; r < runs->run_count; r++) {
        const struct pg_aligned_run *run = &runs->runs[r];
        const double *self = pg_run_self(run->profile, l->figures->metric.name);
        for (size_t s = 0; s < run->profile->stack_count; s++) {
            if (run->stacks[s] == PG_NONE)
                continue;
            struct pg_cost *cost = &own[l->tree->frame_of[run->stacks[s]]];
            *(side == 0 ? &cost->base : &cost->head) += self[s] * l->figures->sides[side].run_scales[r];
        }
    }
}

static bool enter_costs(struct pg_arena *arena, struct pg_ledger *l)
{
    const struct pg_figures *figures = l->figures;
    size_t count = l->tree->measured_count, head = l->options->head;
    struct pg_cost *own = PG_NEW(arena, struct pg_cost, count);
    l->tree->own = own;
    l->own = PG_NEW(arena, double, l->tree->function_count);
    l->began_one_sided = PG_NEW(arena, bool, count);
    l->own_to = PG_NEW(arena, uint32_t, count);
    l->frame_to = PG_NEW(arena, uint32_t, count);
    if (arena->failed || !PG_RESERVE(arena, &l->costs, l->frames.capacity))
        return false;
    struct pg_cost *inclusive = memset(l->costs.items, 0, count * sizeof *inclusive);
    if (figures->sides[0].node_inclusive && figures->sides[head].node_inclusive) {
        add_own_costs(l, 0, own);
        add_own_costs(l, head, own);
    }
    for (uint32_t f = (uint32_t)count; f-- > 0;) {
        own[f].base /= (double)figures->alignment->sides[0].run_count;
        own[f].head /= (double)figures->alignment->sides[head].run_count;
        l->own_to[f] = l->frame_to[f] = f;
        if (f == PG_ROOT)
            break;
        l->own[l->frames.items[f].symbol] += own[f].base + own[f].head;
        pg_add_cost(&inclusive[f], own[f], 1);
        pg_add_cost(&inclusive[l->frames.items[f].parent], inclusive[f], 1);
        l->began_one_sided[f] = pg_is_one_sided(l, inclusive[f]);
    }
    return true;
}

/* Links and costs do not depend on each other. */
static bool prepare(void *ledger, size_t job, struct pg_arena *arena, struct pg_error *err)
{
    struct pg_ledger *l = ledger;
    if (job == 1)
        return (enter_costs(arena, l) && pg_flag_outermost(arena, l)) || pg_fail_memory(err);
    l->links.arena = arena;
    return pg_links_extend(&l->links, l->frames.items, l->frames.count) || pg_fail_memory(err);
}

bool pg_reconcile(struct pg_arena *arena, struct pg_ledger *l)
{
    struct pg_error err;
    bool prepared = pg_parallel(arena, 2, pg_threads_for(l->frames.count), prepare, l, &err);
    l->arena = l->links.arena = arena;
    if (!prepared || !find_transfers(l) || !pg_flag_outermost(arena, l))
        return false;
    pg_arena_free(arena, l->children.slots);
    pg_arena_free(arena, l->costs.items);
    pg_links_release(&l->links);
    l->tree->frames = l->frames.items;
    l->tree->tags = l->tags.items;
    l->tree->outermost = l->outermost.items;
    l->tree->frame_count = l->frames.count;
    l->tree->own_to = l->own_to;
    l->tree->frame_to = l->frame_to;
    l->tree->transfers = l->transfers.items;
    l->tree->transfer_count = l->transfers.count;
    return !arena->failed;
}
