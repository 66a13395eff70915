/* Transfers within one caller: between it and a direct callee, or between two callees of which one is one-sided.
 * That covers inlining, outlining, wrappers, splits and merges.
 *
 * A *context* is a function as a whole, or a function under one caller, the nearest that both sides have. An *item*
 * is the own code of a context, its calls to one function, or all of it. Two contexts exchange the items that they
 * share. */
#include "diff/reconcile/ledger.h"

#include "base/groups.h"

enum { MOST_HOPS = 64 };      /* of one cost along a chain of transfers; the next round takes it further */
enum { MOST_SIBLINGS = 256 }; /* that are tried against each other under one caller: those that changed most */

/* Context s is symbol s as a whole, and has no caller. */
struct context {
    uint32_t caller, symbol;
    uint32_t frame; /* any of its own */
    struct pg_cost cost;
};

struct item {
    uint32_t context, callee; /* the callee is PG_NONE unless the item is of calls */
    uint32_t whole;           /* the same item of the function as a whole; may be itself */
    uint32_t to;              /* the context that it is tested in, once a transfer has explained it; else PG_NONE */
    struct pg_cost cost;      /* with that of the items that it explained */
    double received;          /* the part of its change that came that way, if it is a whole */
};

struct pair {
    uint32_t contexts[2]; /* the second is never a whole */
    double sign;          /* of the second's change */
    double fit;           /* the smaller change over the larger; negative if they go the same way */
};

struct search {
    struct pg_arena *scratch;
    struct pg_ledger *ledger;
    enum pg_transfer_kind kind;
    PG_VEC(struct context) contexts;
    PG_VEC(struct item) items;
    PG_VEC(struct pair) pairs;
    struct pg_idmap context_ids, item_ids;
    struct pg_idmap wrapped; /* by a caller's frame and a symbol: its frame below a function that one side lacks */
    struct pg_groups items_of;
    bool deep; /* see pg_transfer_within_callers */
    bool has_new, any_explained;
};

static uint32_t symbol_at(const struct search *s, uint32_t frame)
{
    return s->ledger->frames.items[frame].symbol;
}

static const struct pg_common_function *function_of(const struct search *s, uint32_t context)
{
    return &s->ledger->tree->functions[s->contexts.items[context].symbol];
}

static uint32_t nearest_common(const struct search *s, uint32_t frame)
{
    do
        frame = s->ledger->frames.items[frame].parent;
    while (s->ledger->tree->functions[symbol_at(s, frame)].status != PG_MATCHED);
    return frame;
}

static uint32_t caller_of(const struct search *s, uint32_t frame)
{
    uint32_t caller = nearest_common(s, frame),
             above = s->deep && caller != PG_ROOT ? nearest_common(s, caller) : PG_NONE;
    bool inlined = above != PG_NONE &&
                   pg_idmap_get(&s->ledger->inlined, pg_pair_key(symbol_at(s, above), symbol_at(s, caller))) != PG_NONE;
    return inlined ? above : caller;
}

static struct item *find_item(const struct search *s, uint32_t context, uint32_t callee)
{
    uint32_t id = context == PG_NONE ? PG_NONE : pg_idmap_get(&s->item_ids, pg_pair_key(context, callee));
    return id == PG_NONE ? NULL : &s->items.items[id];
}

/* Finds or adds. PG_NONE when memory runs out. */
static uint32_t context_at(struct search *s, uint32_t frame)
{
    uint32_t caller = caller_of(s, frame), symbol = symbol_at(s, frame), id = (uint32_t)s->contexts.count;
    uint64_t key = pg_pair_key(symbol_at(s, caller), symbol);
    if (caller != s->ledger->frames.items[frame].parent &&
        !pg_idmap_put(s->scratch, &s->wrapped, pg_pair_key(caller, symbol), frame))
        return PG_NONE;
    uint32_t found = pg_idmap_get(&s->context_ids, key);
    if (found != PG_NONE || !pg_idmap_put(s->scratch, &s->context_ids, key, id))
        return found;
    return PG_PUSH(s->scratch, &s->contexts, (struct context){symbol_at(s, caller), symbol, .frame = frame}) ? id
                                                                                                             : PG_NONE;
}

/* Finds or adds the item; `whole` is PG_NONE if it is one. Returns PG_NONE when memory runs out. */
static uint32_t item_at(struct search *s, uint32_t context, uint32_t callee, uint32_t whole)
{
    uint32_t found = pg_idmap_get(&s->item_ids, pg_pair_key(context, callee)), id = (uint32_t)s->items.count;
    if (found != PG_NONE || !pg_idmap_put(s->scratch, &s->item_ids, pg_pair_key(context, callee), id))
        return found;
    struct item item = {context, callee, whole == PG_NONE ? id : whole, .to = PG_NONE};
    return PG_PUSH(s->scratch, &s->items, item) ? id : PG_NONE;
}

static bool add_cost(struct search *s, uint32_t owner, uint32_t context, uint32_t callee, struct pg_cost cost)
{
    uint32_t part = pg_idmap_get(&s->item_ids, pg_pair_key(context, callee));
    uint32_t whole = part == PG_NONE ? item_at(s, symbol_at(s, owner), callee, PG_NONE) : s->items.items[part].whole;
    if (part == PG_NONE)
        part = whole == PG_NONE || owner == PG_ROOT ? whole : item_at(s, context, callee, whole);
    if (part == PG_NONE)
        return false;
    pg_add_cost(&s->items.items[whole].cost, cost, 1);
    if (part != whole) {
        pg_add_cost(&s->items.items[part].cost, cost, 1);
        pg_add_cost(&s->contexts.items[context].cost, cost, 1);
    }
    return true;
}

static bool list_items(struct search *s, const struct pg_cost *costs)
{
    const struct pg_ledger *l = s->ledger;
    uint32_t *context_of = PG_NEW(s->scratch, uint32_t, l->frames.count);
    bool ok = context_of && PG_RESERVE(s->scratch, &s->items, 1);
    for (uint32_t symbol = 0; ok && symbol < l->tree->function_count; symbol++)
        ok = PG_PUSH(s->scratch, &s->contexts, (struct context){PG_NONE, symbol, .frame = PG_ROOT});
    for (uint32_t f = s->kind == PG_TRANSFER_CALLS; ok && f < l->frames.count; f++) {
        if (costs[f].base + costs[f].head == 0)
            continue;
        uint32_t owner = s->kind == PG_TRANSFER_CALLS ? l->frames.items[f].parent : f;
        if (owner != PG_ROOT && context_of[owner] == 0)
            context_of[owner] = context_at(s, owner);
        ok = context_of[owner] != PG_NONE &&
             add_cost(s, owner, context_of[owner], owner == f ? PG_NONE : symbol_at(s, f), costs[f]);
    }
    uint32_t *keys = PG_NEW(s->scratch, uint32_t, s->items.count);
    for (size_t i = 0; keys && i < s->items.count; i++)
        keys[i] = s->items.items[i].context;
    return ok && keys && pg_groups_of(s->scratch, keys, s->items.count, s->contexts.count, &s->items_of);
}

static bool is_open(const struct search *s, const struct item *item)
{
    return item && item->to == PG_NONE && s->items.items[item->whole].to == PG_NONE;
}

/* What a function as a whole received is taken to lie under its callers in proportion. */
static struct pg_cost cost_of(const struct search *s, const struct item *item)
{
    const struct item *whole = &s->items.items[item->whole];
    struct pg_cost cost = item->cost;
    if (whole != item && whole->received != 0) {
        double size = whole->cost.base + whole->cost.head - fabs(whole->received);
        double share = whole->received * fmin((cost.base + cost.head) / size, 1);
        *(share > 0 ? &cost.head : &cost.base) += fabs(share);
    }
    return cost;
}

/* Own code that changed under one caller, while the function as a whole did not, was more likely called from
 * elsewhere, so that is looked for first. */
static bool only_changed_callers(const struct search *s, const struct item *item, struct pg_cost cost)
{
    bool only = s->kind == PG_TRANSFER_CODE && s->ledger->strict && pg_is_clear_change(s->ledger, cost) &&
                2 * pg_change_of(s->items.items[item->whole].cost) / pg_change_of(cost) < 1;
    s->ledger->waiting |= only;
    return only;
}

/* Of the callees that two contexts share, one that clearly changed the other way takes no part. */
static bool take_part(const struct search *s, const struct pair *pair, const struct item *first,
                      const struct item *second)
{
    if (!is_open(s, first) || !is_open(s, second))
        return false;
    struct pg_cost a = cost_of(s, first), b = cost_of(s, second);
    return !only_changed_callers(s, first, a) && !only_changed_callers(s, second, b) &&
           !(pg_change_of(a) * pair->sign > 0 && pg_is_clear_change(s->ledger, a)) &&
           !(pg_change_of(b) * pair->sign < 0 && pg_is_clear_change(s->ledger, b));
}

static void weigh(const struct search *s, const struct pair *pair, struct pg_cost costs[2])
{
    costs[0] = costs[1] = (struct pg_cost){0};
    PG_FOR_GROUP (id, &s->items_of, pair->contexts[1]) {
        const struct item *second = &s->items.items[*id], *first = find_item(s, pair->contexts[0], second->callee);
        if (take_part(s, pair, first, second)) {
            pg_add_cost(&costs[0], cost_of(s, first), 1);
            pg_add_cost(&costs[1], cost_of(s, second), 1);
        }
    }
}

static void pool(struct search *s, struct item *explained, struct item *into)
{
    struct pg_cost cost = cost_of(s, explained);
    struct item *from_whole = &s->items.items[explained->whole], *into_whole = &s->items.items[into->whole];
    explained->to = into->context;
    pg_add_cost(&from_whole->cost, cost, -1);
    pg_add_cost(&into_whole->cost, cost, 1);
    if (into == into_whole)
        into->received += pg_change_of(cost);
    else
        pg_add_cost(&into->cost, cost, 1);
    s->any_explained = true;
}

/* The remainder stays with the larger change or, if both go the same way, with the second context. A removed function
 * that mostly went into its caller leaves it there. */
static void transfer(struct search *s, const struct pair *pair, const struct pg_cost costs[2])
{
    bool inlined =
        pair->contexts[0] < s->ledger->tree->function_count && function_of(s, pair->contexts[1])->status == PG_REMOVED;
    bool second_stays = !pg_are_opposite(costs[0], costs[1]) ||
                        fabs(pg_change_of(costs[1])) > (inlined ? 2 : 1) * fabs(pg_change_of(costs[0]));
    PG_FOR_GROUP (id, &s->items_of, pair->contexts[1]) {
        struct item *second = &s->items.items[*id], *first = find_item(s, pair->contexts[0], second->callee);
        if (take_part(s, pair, first, second))
            pool(s, second_stays ? first : second, second_stays ? second : first);
    }
    const struct context *contexts = s->contexts.items;
    const struct context *second = &contexts[pair->contexts[1]];
    double amount = fmin(fabs(pg_change_of(costs[0])), fabs(pg_change_of(costs[1])));
    if (!s->deep && pair->contexts[0] == second->caller && pg_shows_transfer(s->ledger, costs[0], costs[1]) &&
        amount >= fmax((1 - PG_NEARLY_ALL) * fmax(costs[1].base, costs[1].head), pg_least_notable(s->ledger)))
        (void)pg_idmap_put(s->ledger->arena, &s->ledger->inlined, pg_pair_key(second->caller, second->symbol), 0);
    pg_enter_transfer(s->ledger, s->kind,
                      (uint32_t[]){contexts[pair->contexts[0]].symbol, contexts[pair->contexts[1]].symbol}, costs);
}

static bool offer(struct search *s, uint32_t first, uint32_t second)
{
    bool is_new = first < s->ledger->tree->function_count && function_of(s, second)->status == PG_ADDED;
    for (int sign = -1; sign <= 1 && s->contexts.items[first].symbol != s->contexts.items[second].symbol; sign += 2) {
        struct pair pair = {{first, second}, sign, 0};
        struct pg_cost costs[2];
        weigh(s, &pair, costs);
        double a = pg_change_of(costs[0]), b = pg_change_of(costs[1]);
        if (b * sign <= 0 || (a * b >= 0 && !is_new))
            continue;
        pair.fit = fabs(a) < fabs(b) ? -a / b : -b / a;
        s->has_new |= is_new;
        if (!PG_PUSH(s->scratch, &s->pairs, pair))
            return false;
    }
    return true;
}

static int by_caller_and_change(const void *left, const void *right, void *contexts)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct context *x = (struct context *)contexts + a, *y = (struct context *)contexts + b;
    double more = fabs(pg_change_of(y->cost)) - fabs(pg_change_of(x->cost));
    if (x->caller != y->caller)
        return x->caller < y->caller ? -1 : 1;
    return more != 0 ? (more > 0) - (more < 0) : (a > b) - (a < b);
}

/* A rename may have been inferred wrongly, which then leaves equal and opposite changes in it and in a sibling. */
static bool may_exchange(const struct search *s, uint32_t context, uint32_t sibling)
{
    return function_of(s, context)->one_sided || (function_of(s, context)->renamed && s->ledger->strict &&
                                                  pg_is_clear_change(s->ledger, s->contexts.items[context].cost) &&
                                                  pg_is_clear_change(s->ledger, s->contexts.items[sibling].cost));
}

static bool list_pairs(struct search *s)
{
    const struct context *contexts = s->contexts.items;
    bool *has_one_sided = PG_NEW(s->scratch, bool, s->ledger->tree->function_count), ok = has_one_sided != NULL;
    PG_VEC(uint32_t) siblings = {0};
    for (uint32_t c = (uint32_t)s->ledger->tree->function_count; ok && c < s->contexts.count; c++) {
        has_one_sided[contexts[c].caller] |= function_of(s, c)->one_sided || function_of(s, c)->renamed;
        ok = s->kind == PG_TRANSFER_WHOLE || offer(s, contexts[c].caller, c);
    }
    for (uint32_t c = (uint32_t)s->ledger->tree->function_count; ok && c < s->contexts.count; c++)
        ok = !has_one_sided[contexts[c].caller] || PG_PUSH(s->scratch, &siblings, c);
    pg_sort_with(siblings.items, siblings.count, sizeof *siblings.items, by_caller_and_change, contexts);
    for (size_t i = 0, first = 0; ok && i < siblings.count; i++) {
        uint32_t c = siblings.items[i];
        first = contexts[c].caller == contexts[siblings.items[first]].caller ? first : i;
        for (size_t j = first; ok && j < i && i - first < MOST_SIBLINGS; j++)
            if (may_exchange(s, c, siblings.items[j]) || may_exchange(s, siblings.items[j], c))
                ok = offer(s, siblings.items[j], c);
    }
    return ok;
}

/* Single precision lets fits that differ only by the order of their sums tie. */
static int best_fit_first(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if ((float)a->fit != (float)b->fit)
        return a->fit > b->fit ? -1 : 1;
    if (a->sign != b->sign)
        return a->sign > b->sign ? -1 : 1;
    size_t i = a->contexts[0] == b->contexts[0];
    return (a->contexts[i] > b->contexts[i]) - (a->contexts[i] < b->contexts[i]);
}

/* Own code can move along many edges, too little along each to show. Marks the functions whose change is met by that
 * of all their callees together, and then those whose change is met by that of all their callers. */
static const bool *find_scattered(struct search *s)
{
    size_t count = s->ledger->tree->function_count;
    struct pg_cost *sums = PG_NEW(s->scratch, struct pg_cost, 2 * count);
    bool *scattered = PG_NEW(s->scratch, bool, 2 * count);
    if (!sums || !scattered)
        return NULL;
    for (size_t i = 0; s->kind == PG_TRANSFER_CODE && i < s->items.count; i++) {
        const struct context *edge = &s->contexts.items[s->items.items[i].context];
        const struct item *caller = find_item(s, edge->caller, PG_NONE);
        if (is_open(s, caller) && is_open(s, &s->items.items[i]) && edge->caller != edge->symbol) {
            pg_add_cost(&sums[edge->caller], cost_of(s, &s->items.items[i]), 1);
            pg_add_cost(&sums[count + edge->symbol], caller->cost, 1);
        }
    }
    for (size_t i = 0; i < 2 * count; i++) {
        const struct item *whole = find_item(s, (uint32_t)(i % count), PG_NONE);
        scattered[i] = is_open(s, whole) && pg_shows_transfer(s->ledger, whole->cost, sums[i]);
    }
    return scattered;
}

/* The best fits that the evidence shows go first. A new function has no base of its own, so in the end it is tested
 * with its caller unless that clearly grew too: a part that was split off can be lost in the caller's noise. */
static bool make_transfers(struct search *s)
{
    const struct pair *end = s->pairs.items + s->pairs.count;
    size_t count = s->ledger->tree->function_count;
    struct pg_cost costs[2];
    pg_sort(s->pairs.items, s->pairs.count, sizeof *s->pairs.items, best_fit_first);
    for (const struct pair *pair = s->pairs.items; pair < end; pair++) {
        weigh(s, pair, costs);
        bool plain = s->kind == PG_TRANSFER_CALLS && function_of(s, pair->contexts[1])->status != PG_MATCHED &&
                     pair->contexts[0] < count; /* a caller's calls to the same callees, with and without a wrapper */
        if (plain ? pg_shows_transfer(s->ledger, costs[0], costs[1])
                  : pg_admits_transfer(s->ledger, costs[0], costs[1]))
            transfer(s, pair, costs);
    }
    if (s->ledger->strict) {
        s->ledger->waiting |= s->has_new;
        return true;
    }
    const bool *scattered = find_scattered(s);
    for (const struct pair *pair = s->pairs.items; scattered && pair < end; pair++) {
        const struct context *edge = &s->contexts.items[pair->contexts[1]];
        bool is_new = function_of(s, pair->contexts[1])->status == PG_ADDED;
        if (pair->contexts[0] >= count || !(is_new || scattered[edge->caller] || scattered[count + edge->symbol]))
            continue;
        weigh(s, pair, costs);
        if (pg_are_opposite(costs[0], costs[1]) ||
            (is_new && pg_change_of(costs[1]) > 0 && !pg_is_clear_change(s->ledger, costs[0])))
            transfer(s, pair, costs);
    }
    return scattered != NULL;
}

/* Follows the transfers from a frame's own code, or its calls to `callee`, to the frame where that is tested. */
static uint32_t destination(struct search *s, uint32_t frame, uint32_t callee)
{
    for (size_t hops = 0; hops < MOST_HOPS; hops++) {
        uint32_t caller = frame == PG_ROOT ? PG_ROOT : caller_of(s, frame), symbol = symbol_at(s, frame);
        const struct item *item =
            find_item(s, pg_idmap_get(&s->context_ids, pg_pair_key(symbol_at(s, caller), symbol)), callee);
        if (!item || item->to == PG_NONE) {
            item = find_item(s, symbol, callee);
            caller = frame;
        }
        if (!item || item->to == PG_NONE)
            break;
        const struct context *to = &s->contexts.items[item->to];
        frame = to->caller == PG_NONE ? caller : pg_idmap_get(&s->wrapped, pg_pair_key(caller, to->symbol));
        frame = frame == PG_NONE ? pg_child_like(s->ledger, caller, to->frame) : frame;
    }
    return frame;
}

static uint32_t choose_frame(void *search, uint32_t frame, uint32_t parent)
{
    struct search *s = search;
    if (s->kind == PG_TRANSFER_WHOLE)
        return destination(s, pg_child_like(s->ledger, parent, frame), PG_NONE);
    return pg_child_like(s->ledger, destination(s, parent, symbol_at(s, frame)), frame);
}

static bool reassign(struct search *s, const struct pg_cost *costs)
{
    struct pg_ledger *l = s->ledger;
    if (s->kind != PG_TRANSFER_CODE)
        return pg_reassign_calls(l, costs, choose_frame, s);
    for (size_t f = 0; f < l->tree->measured_count; f++)
        if (l->tree->own[f].base + l->tree->own[f].head > 0)
            l->own_to[f] = destination(s, l->own_to[f], PG_NONE);
    return !l->arena->failed;
}

bool pg_transfer_within_callers(struct pg_ledger *l, enum pg_transfer_kind kind, bool deep)
{
    struct pg_arena scratch = {0};
    struct search s = {.scratch = &scratch, .ledger = l, .kind = kind, .deep = deep};
    const struct pg_cost *costs = pg_frame_costs(&scratch, l, kind != PG_TRANSFER_CODE);
    bool ok = costs && list_items(&s, costs) && list_pairs(&s) && (s.pairs.count == 0 || make_transfers(&s)) &&
              (!s.any_explained || reassign(&s, costs));
    pg_arena_release(&scratch);
    return ok;
}
