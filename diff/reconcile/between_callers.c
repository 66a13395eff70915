/* Transfers between the callers of one function, where one side lacks one of the calls: the function is called from a
 * new place, or its stacks lost their callers. Calls that both sides have never explain each other. */
#include "diff/reconcile/ledger.h"

#include "base/groups.h"

/* A path that is one-sided, or else all the others by which one function calls another. */
struct call {
    uint32_t caller, callee; /* symbols */
    uint32_t frame;          /* the one that changed most, and by how much */
    float change;
    struct pg_cost cost;
    bool one_sided, moved;
};

struct search {
    struct pg_arena *scratch;
    struct pg_ledger *ledger;
    const struct pg_cost *costs; /* per frame, inclusive */
    uint32_t *call_of;           /* per frame; PG_NONE within recursion */
    PG_VEC(struct call) calls;
    struct pg_groups calls_of; /* by callee */
    bool *has_moved;           /* per symbol: some of its calls have */
    uint32_t *new_parent;      /* then where they are tested */
    bool broken;               /* stacks lose their callers more often on one side */
};

static bool list_calls(struct search *s)
{
    const struct pg_ledger *l = s->ledger;
    const struct pg_node *frames = l->frames.items;
    uint32_t *ids = PG_NEW(s->scratch, uint32_t, l->links.all.count); /* plus 1 */
    if (!ids || !PG_RESERVE(s->scratch, &s->calls, l->links.calls.count + l->tree->function_count) || !s->calls.items)
        return false;
    for (uint32_t f = 1; f < l->frames.count; f++) {
        s->call_of[f] = PG_NONE;
        if (!l->outermost.items[f] || s->costs[f].base + s->costs[f].head == 0)
            continue;
        struct call added = {frames[frames[f].parent].symbol, frames[f].symbol, .frame = f,
                             .one_sided = pg_is_one_sided(l, s->costs[f]) ||
                                          (f < l->tree->measured_count && l->began_one_sided[f])};
        uint32_t alone = 0, *id = added.one_sided ? &alone : &ids[l->links.of.items[f].call];
        if (*id == 0 && !PG_PUSH(s->scratch, &s->calls, added))
            return false;
        *id = *id == 0 ? (uint32_t)s->calls.count : *id;
        struct call *call = &s->calls.items[s->call_of[f] = *id - 1];
        pg_add_cost(&call->cost, s->costs[f], 1);
        float change = (float)fabs(pg_change_of(s->costs[f]));
        call->frame = change > call->change ? f : call->frame;
        call->change = change > call->change ? change : call->change;
    }
    uint32_t *callees = PG_NEW(s->scratch, uint32_t, s->calls.count);
    for (size_t i = 0; callees && i < s->calls.count; i++)
        callees[i] = s->calls.items[i].callee;
    return callees && pg_groups_of(s->scratch, callees, s->calls.count, l->tree->function_count, &s->calls_of);
}

static size_t caller_count(const struct search *s, uint32_t callee)
{
    return s->calls_of.starts[callee + 1] - s->calls_of.starts[callee];
}

static bool lost_its_caller(const struct search *s, const struct call *call)
{
    return (call->caller == PG_SYMBOL_ROOT || s->ledger->tree->functions[call->caller].unknown) &&
           caller_count(s, call->callee) > 1;
}

/* An interpreter's loop, or a marker that ends every stack, holds all the cost of its callers. That one of them got
 * slower while another got faster is then no sign of a move. Neither is it among the small functions. */
static bool is_shared_leaf(const struct search *s, uint32_t callee)
{
    double callers_own = 0;
    PG_FOR_GROUP (id, &s->calls_of, callee)
        callers_own += s->ledger->own[s->calls.items[*id].caller];
    return callee == PG_SYMBOL_SMALL ||
           (caller_count(s, callee) > 2 && callers_own < PG_TRACE * s->ledger->own[callee]);
}

/* Marks the one-sided calls of the function, and those others that changed the opposite way. Says whether there
 * are any. */
static bool mark_moved(struct search *s, uint32_t callee)
{
    struct pg_cost one_sided = {0}, others = {0};
    bool shared = is_shared_leaf(s, callee), lost = false, any = false;
    PG_FOR_GROUP (id, &s->calls_of, callee) {
        struct call *call = &s->calls.items[*id];
        struct pg_cost cost = call->cost;
        lost |= lost_its_caller(s, call);
        call->one_sided =
            lost_its_caller(s, call) || (!shared && (call->one_sided || pg_is_one_sided(s->ledger, cost)));
        pg_add_cost(call->one_sided ? &one_sided : &others, cost, 1);
        any |= call->one_sided;
    }
    if (!any)
        return false;
    bool together = (lost && s->broken) || pg_shows_transfer(s->ledger, one_sided, others);
    PG_FOR_GROUP (id, &s->calls_of, callee) {
        struct call *call = &s->calls.items[*id];
        call->moved = call->one_sided || (together ? pg_are_opposite(one_sided, call->cost)
                                                   : pg_shows_transfer(s->ledger, one_sided, call->cost));
    }
    return true;
}

/* All calls that moved are tested as the one that changed most in the direction of the remainder. */
static bool transfer(struct search *s, uint32_t callee)
{
    struct pg_cost ends[2] = {{0}}; /* that fell, and that rose */
    const struct call *largest[2] = {NULL, NULL};
    bool lost = false;
    if (!mark_moved(s, callee))
        return false;
    PG_FOR_GROUP (id, &s->calls_of, callee) {
        const struct call *call = &s->calls.items[*id];
        size_t end = pg_change_of(call->cost) > 0;
        if (!call->moved)
            continue;
        lost |= lost_its_caller(s, call);
        pg_add_cost(&ends[end], call->cost, 1);
        if (!largest[end] || fabs(pg_change_of(call->cost)) > fabs(pg_change_of(largest[end]->cost)))
            largest[end] = call;
    }
    bool plain = (lost && s->broken) || (pg_is_one_sided(s->ledger, ends[0]) && pg_is_one_sided(s->ledger, ends[1]));
    if (!largest[0] || !largest[1] || !(plain || pg_admits_transfer(s->ledger, ends[0], ends[1])))
        return false;
    size_t larger = pg_change_of(ends[1]) + pg_change_of(ends[0]) > 0;
    s->new_parent[callee] = s->ledger->frames.items[largest[larger]->frame].parent;
    pg_enter_transfer(s->ledger, PG_TRANSFER_CALLS, (uint32_t[]){largest[0]->caller, largest[1]->caller}, ends);
    return true;
}

static uint32_t choose_frame(void *search, uint32_t frame, uint32_t parent)
{
    const struct search *s = search;
    const struct call *call = s->call_of[frame] == PG_NONE ? NULL : &s->calls.items[s->call_of[frame]];
    bool moved = call && call->moved && s->has_moved[call->callee];
    return pg_child_like(s->ledger, moved ? s->new_parent[call->callee] : parent, frame);
}

static bool make_transfers(struct search *s)
{
    struct pg_cost lost = {0}, kept = {0};
    for (uint32_t callee = PG_FIRST_FUNCTION; callee < s->ledger->tree->function_count; callee++) {
        struct pg_cost sums[2] = {{0}};
        PG_FOR_GROUP (id, &s->calls_of, callee)
            pg_add_cost(&sums[lost_its_caller(s, &s->calls.items[*id])], s->calls.items[*id].cost, 1);
        pg_add_cost(&lost, sums[1], 1);
        pg_add_cost(&kept, sums[0], sums[1].base + sums[1].head > 0);
    }
    s->broken = pg_is_clear_change(s->ledger, lost) && pg_are_opposite(lost, kept);
    bool any = false;
    for (uint32_t callee = PG_SYMBOL_SMALL; callee < s->ledger->tree->function_count; callee++)
        any |= s->has_moved[callee] = transfer(s, callee);
    return !any || pg_reassign_calls(s->ledger, s->costs, s->has_moved, choose_frame, s);
}

bool pg_transfer_between_callers(struct pg_ledger *l)
{
    struct pg_arena scratch = {0};
    struct search s = {.scratch = &scratch,
                       .ledger = l,
                       .costs = pg_frame_costs(l, true),
                       .call_of = PG_NEW(&scratch, uint32_t, l->frames.count),
                       .has_moved = PG_NEW(&scratch, bool, l->tree->function_count),
                       .new_parent = PG_NEW(&scratch, uint32_t, l->tree->function_count)};
    bool ok = s.costs && !scratch.failed && pg_links_extend(&l->links, l->frames.items, l->frames.count) &&
              pg_flag_outermost(l->arena, l) && list_calls(&s) && make_transfers(&s);
    pg_arena_release(&scratch);
    return ok;
}
