/* Transfers within one caller: between it and a direct callee, or between two callees of which one is one-sided.
 * That covers inlining, outlining, wrappers, splits and merges.
 *
 * A *context* is a function as a whole, or a function under one caller, the nearest that both sides have. An *item*
 * is the own code of a context, its calls to one function, or all of it. Two contexts exchange the items that they
 * share. */
#include "diff/reconcile/ledger.h"

#include "base/sort.h"

enum { MOST_HOPS = 64 };      /* of one cost along a chain of transfers; the next round takes it further */
enum { MOST_SIBLINGS = 256 }; /* that are tried against each other under one caller: those that changed most */

/* Context s is symbol s as a whole, and has no caller. */
struct context {
    uint32_t caller, symbol, link;
    uint32_t first, last; /* of its items; 0 if it has none */
    bool falls, rises;    /* some item does */
    struct pg_cost cost;
};

/* Item 0 is none. */
struct item {
    uint32_t context, callee; /* the callee is PG_NONE unless the item is of calls */
    uint32_t whole;           /* the same item of the function as a whole; may be itself */
    uint32_t next;            /* of its context */
    uint32_t in_caller;       /* the link of the same item of its context's caller, or PG_NONE */
    uint32_t to;              /* the context that it is tested in, once a transfer has explained it; else PG_NONE */
    struct pg_cost cost;      /* with that of the items that it explained */
    double received;          /* the part of its change that came that way, if it is a whole */
};

struct pair {
    uint32_t contexts[2]; /* the second is never a whole */
    float sign;           /* of the second's change */
    float fit;            /* the smaller change over the larger; negative if they go the same way */
    bool shown;           /* before any transfer of this search */
};

struct search {
    struct pg_arena *scratch;
    struct pg_ledger *ledger;
    enum pg_transfer_kind kind;
    PG_VEC(struct context) contexts;
    PG_VEC(struct item) items;
    PG_VEC(struct pair) pairs;
    uint32_t *context_of;    /* per link; 0 if it has none, or is a whole */
    uint32_t *item_of;       /* per link; 0 if it has none that a pair could share */
    struct pg_idmap wrapped; /* by a caller's frame and a symbol: its frame below a function that one side lacks */
    bool *has_one_sided;     /* per symbol: it calls a function that is, or that was renamed */
    bool *explained;         /* per symbol: one of its items is */
    bool *touched;           /* likewise, or has explained another */
    bool deep;               /* see pg_transfer_within_callers */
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

static uint32_t caller_of(const struct search *s, uint32_t frame)
{
    const struct pg_ledger *l = s->ledger;
    uint32_t caller = pg_links_caller(&l->links, l->frames.items, frame);
    uint32_t above = s->deep && caller != PG_ROOT ? pg_links_caller(&l->links, l->frames.items, caller) : PG_NONE;
    bool inlined = above != PG_NONE &&
                   pg_idmap_get(&l->inlined, pg_pair_key(symbol_at(s, above), symbol_at(s, caller))) != PG_NONE;
    return inlined ? above : caller;
}

/* The item of the context with this link, or NULL. */
static struct item *find_item(const struct search *s, uint32_t link, uint32_t callee)
{
    link = pg_links_find(&s->ledger->links, link, callee);
    return link == PG_NONE || s->item_of[link] == 0 ? NULL : &s->items.items[s->item_of[link]];
}

/* The item of the pair's first context that is like this one of its second. */
static struct item *counterpart(const struct search *s, const struct pair *pair, const struct item *second)
{
    const struct context *first = &s->contexts.items[pair->contexts[0]];
    return first->caller == PG_NONE ? find_item(s, second->in_caller, PG_NONE)
                                    : find_item(s, first->link, second->callee);
}

static bool has_cost(struct pg_cost cost)
{
    return cost.base + cost.head > 0;
}

/* Sums the frames by the links that are their items: a chain and its last call for calls, else a context. Chains
 * that have no number end up in sums[0], which a search for calls never reads. */
static void sum_by_link(struct search *s, const struct pg_cost *costs, struct pg_cost *sums)
{
    struct pg_ledger *l = s->ledger;
    const struct pg_node_links *of = l->links.of.items;
    bool calls = s->kind == PG_TRANSFER_CALLS;
    for (uint32_t f = calls; f < l->frames.count; f++) {
        uint32_t link = calls ? of[f].chain : of[f].context, owner = calls ? l->frames.items[f].parent : f;
        if ((s->deep || l->has_one_sided) && owner != PG_ROOT && has_cost(costs[f])) {
            uint32_t caller = caller_of(s, owner);
            link = s->deep ? pg_links_call(&l->links, symbol_at(s, caller), l->frames.items, f) : link;
            if (caller != l->frames.items[owner].parent)
                (void)pg_idmap_put(s->scratch, &s->wrapped, pg_pair_key(caller, symbol_at(s, owner)), owner);
        }
        if (calls)
            pg_add_cost(&sums[of[f].call], costs[f], 1);
        pg_add_cost(&sums[link], costs[f], 1);
    }
}

static bool add_to_context(struct search *s, uint32_t id, struct pg_cost cost)
{
    struct pg_link link = s->ledger->links.all.items[id];
    if (s->context_of[id] == 0) {
        s->context_of[id] = (uint32_t)s->contexts.count;
        s->has_one_sided[link.from] |= s->ledger->links.notable[link.callee];
        if (!PG_PUSH(s->scratch, &s->contexts, (struct context){link.from, link.callee, .link = id}))
            return false;
    }
    pg_add_cost(&s->contexts.items[s->context_of[id]].cost, cost, 1);
    return true;
}

/* Also adds the sum of each context to that of the function as a whole. */
static bool list_contexts(struct search *s, struct pg_cost *sums)
{
    const struct pg_links *links = &s->ledger->links;
    bool ok = true, calls = s->kind == PG_TRANSFER_CALLS;
    for (uint32_t symbol = 0; ok && symbol < links->symbol_count; symbol++)
        ok = PG_PUSH(s->scratch, &s->contexts, (struct context){PG_NONE, symbol, .link = symbol});
    for (uint32_t id = (uint32_t)links->symbol_count; ok && id < links->all.count; id++) {
        struct pg_link link = links->all.items[id];
        if (calls != (link.last_call != PG_NONE) || !has_cost(sums[id]))
            continue;
        if (!calls)
            pg_add_cost(&sums[link.callee], sums[id], 1);
        ok = add_to_context(s, calls ? link.from : id, sums[id]);
    }
    return ok;
}

/* `item.whole` comes in as a link. */
static inline void add_item(struct search *s, uint32_t link, struct item item)
{
    struct context *owner = &s->contexts.items[item.context];
    if (!has_cost(item.cost))
        return;
    uint32_t id = s->item_of[link] = (uint32_t)s->items.count;
    item.whole = s->item_of[item.whole];
    item.to = PG_NONE;
    owner->falls |= pg_change_of(item.cost) < 0;
    owner->rises |= pg_change_of(item.cost) > 0;
    if (PG_PUSH(s->scratch, &s->items, item))
        owner->last = *(owner->last ? &s->items.items[owner->last].next : &owner->first) = id;
}

/* `sums` is per link. A chain is needed only if it has a shortcut, or its context may be set against a sibling. */
static void add_calls(struct search *s, const struct pg_cost *sums)
{
    const struct pg_links *links = &s->ledger->links;
    for (uint32_t id = (uint32_t)links->symbol_count; id < links->all.count; id++) {
        struct pg_link link = links->all.items[id];
        struct item item = {link.from, link.callee, id, .in_caller = link.shortcut, .cost = sums[id]};
        if (link.last_call != PG_NONE) {
            if (link.shortcut == PG_NONE &&
                !(s->ledger->has_one_sided && s->has_one_sided[links->all.items[link.from].from]))
                continue;
            item.context = s->context_of[link.from];
            item.whole = link.last_call;
        }
        add_item(s, id, item);
    }
}

static bool list_items(struct search *s, const struct pg_cost *costs)
{
    const struct pg_ledger *l = s->ledger;
    bool calls = s->kind == PG_TRANSFER_CALLS;
    size_t links = l->links.all.count + (s->deep ? l->frames.count : 0);
    size_t contexts = l->links.symbol_count + l->links.calls.count;
    struct pg_cost *sums = PG_NEW(s->scratch, struct pg_cost, links);
    s->context_of = PG_NEW(s->scratch, uint32_t, links);
    s->item_of = PG_NEW(s->scratch, uint32_t, links);
    if (s->scratch->failed || !PG_RESERVE(s->scratch, &s->contexts, contexts) ||
        !PG_RESERVE(s->scratch, &s->items, (calls ? links : contexts) + 1) ||
        !PG_PUSH(s->scratch, &s->items, (struct item){0}))
        return false;
    sum_by_link(s, costs, sums);
    if (l->arena->failed || !list_contexts(s, sums))
        return false;
    if (calls)
        add_calls(s, sums);
    for (uint32_t c = 0; !calls && c < s->contexts.count; c++) {
        const struct context *at = &s->contexts.items[c];
        add_item(s, at->link, (struct item){c, PG_NONE, at->symbol, .in_caller = at->caller, .cost = sums[at->link]});
    }
    return !s->scratch->failed;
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
           !(pg_is_clear_change(s->ledger, a) && pg_change_of(a) * pair->sign > 0) &&
           !(pg_is_clear_change(s->ledger, b) && pg_change_of(b) * pair->sign < 0);
}

static void weigh(const struct search *s, const struct pair *pair, struct pg_cost costs[2])
{
    costs[0] = costs[1] = (struct pg_cost){0};
    for (uint32_t id = s->contexts.items[pair->contexts[1]].first; id != 0; id = s->items.items[id].next) {
        const struct item *second = &s->items.items[id], *first = counterpart(s, pair, second);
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
    uint32_t symbol = s->contexts.items[explained->context].symbol;
    s->any_explained = s->explained[symbol] = true;
    s->touched[symbol] = s->touched[s->contexts.items[into->context].symbol] = true;
}

/* The remainder stays with the larger change or, if both go the same way, with the second context. A removed function
 * that mostly went into its caller leaves it there. */
static void transfer(struct search *s, const struct pair *pair, const struct pg_cost costs[2])
{
    bool inlined =
        pair->contexts[0] < s->ledger->tree->function_count && function_of(s, pair->contexts[1])->status == PG_REMOVED;
    bool second_stays = !pg_are_opposite(costs[0], costs[1]) ||
                        fabs(pg_change_of(costs[1])) > (inlined ? 2 : 1) * fabs(pg_change_of(costs[0]));
    const struct context *contexts = s->contexts.items;
    for (uint32_t id = contexts[pair->contexts[1]].first; id != 0; id = s->items.items[id].next) {
        struct item *second = &s->items.items[id], *first = counterpart(s, pair, second);
        if (take_part(s, pair, first, second))
            pool(s, second_stays ? first : second, second_stays ? second : first);
    }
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
        if (!(sign < 0 ? s->contexts.items[second].falls : s->contexts.items[second].rises))
            continue;
        struct pair pair = {{first, second}, .sign = (float)sign};
        struct pg_cost costs[2];
        weigh(s, &pair, costs);
        double a = pg_change_of(costs[0]), b = pg_change_of(costs[1]);
        if (b * sign <= 0 || (a * b >= 0 && !is_new))
            continue;
        pair.fit = (float)(fabs(a) < fabs(b) ? -a / b : -b / a);
        pair.shown = pg_shows_transfer(s->ledger, costs[0], costs[1]);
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
    bool ok = true;
    PG_VEC(uint32_t) siblings = {0};
    for (uint32_t c = (uint32_t)s->ledger->tree->function_count; ok && c < s->contexts.count; c++)
        ok = (s->kind == PG_TRANSFER_WHOLE || offer(s, contexts[c].caller, c)) &&
             (!s->has_one_sided[contexts[c].caller] || PG_PUSH(s->scratch, &siblings, c));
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
static int best_fit_first(const void *left, const void *right, void *pairs)
{
    const struct pair *a = (struct pair *)pairs + *(const uint32_t *)left;
    const struct pair *b = (struct pair *)pairs + *(const uint32_t *)right;
    if (a->fit != b->fit)
        return a->fit > b->fit ? -1 : 1;
    if (a->sign != b->sign)
        return a->sign > b->sign ? -1 : 1;
    size_t i = a->contexts[0] == b->contexts[0];
    return (a->contexts[i] > b->contexts[i]) - (a->contexts[i] < b->contexts[i]);
}

static bool fit_key(const void *pairs, uint32_t id, size_t level, uint64_t *key)
{
    const struct pair *pair = (const struct pair *)pairs + id;
    uint64_t falling = pg_falling_key(pair->fit);
    if (level == 0)
        *key = pair->fit < 0;
    else if (level == 1)
        *key = pair->fit < 0 ? ~falling : falling;
    else
        *key = pg_pair_key((uint32_t)(pair->sign < 0) << 31 | pair->contexts[0], pair->contexts[1]);
    return level <= 2;
}

/* The numbers of the pairs, best fit first. NULL when memory runs out. */
static const uint32_t *order_pairs(const struct search *s)
{
    uint32_t *ids = PG_NEW(s->scratch, uint32_t, s->pairs.count);
    for (uint32_t id = 0; ids && id < s->pairs.count; id++)
        ids[id] = id;
    struct pg_order order = {fit_key, best_fit_first, s->pairs.items};
    return ids && pg_sort_ids(ids, s->pairs.count, &order) ? ids : NULL;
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
    for (size_t i = 1; s->kind == PG_TRANSFER_CODE && i < s->items.count; i++) {
        const struct context *edge = &s->contexts.items[s->items.items[i].context];
        const struct item *caller = find_item(s, edge->caller, PG_NONE);
        if (is_open(s, caller) && is_open(s, &s->items.items[i]) && edge->caller != edge->symbol) {
            pg_add_cost(&sums[edge->caller], cost_of(s, &s->items.items[i]), 1);
            pg_add_cost(&sums[count + edge->symbol], caller->cost, 1);
        }
    }
    for (size_t i = 0; i < 2 * count; i++) {
        const struct item *whole = s->kind == PG_TRANSFER_CODE ? find_item(s, (uint32_t)(i % count), PG_NONE) : NULL;
        scattered[i] = is_open(s, whole) && pg_shows_transfer(s->ledger, whole->cost, sums[i]);
    }
    return scattered;
}

/* The best fits that the evidence shows go first. A new function has no base of its own, so in the end it is tested
 * with its caller unless that clearly grew too: a part that was split off can be lost in the caller's noise. */
static bool make_transfers(struct search *s)
{
    const uint32_t *order = order_pairs(s);
    size_t count = s->ledger->tree->function_count;
    struct pg_cost costs[2];
    if (!order)
        return false;
    for (size_t i = 0; i < s->pairs.count; i++) {
        const struct pair *pair = &s->pairs.items[order[i]];
        if (!pair->shown && !s->touched[s->contexts.items[pair->contexts[0]].symbol] &&
            !s->touched[s->contexts.items[pair->contexts[1]].symbol])
            continue;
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
    for (size_t i = 0; scattered && i < s->pairs.count; i++) {
        const struct pair *pair = &s->pairs.items[order[i]];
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
    for (size_t hops = 0; hops < MOST_HOPS && s->explained[symbol_at(s, frame)]; hops++) {
        uint32_t caller = frame == PG_ROOT ? PG_ROOT : caller_of(s, frame), symbol = symbol_at(s, frame);
        uint32_t link = pg_links_find(&s->ledger->links, frame == PG_ROOT ? PG_NONE : symbol_at(s, caller), symbol);
        const struct item *item = find_item(s, link, callee);
        if (!item || item->to == PG_NONE) {
            item = find_item(s, symbol, callee);
            caller = frame;
        }
        if (!item || item->to == PG_NONE)
            break;
        const struct context *to = &s->contexts.items[item->to];
        frame = to->caller == PG_NONE ? caller : pg_idmap_get(&s->wrapped, pg_pair_key(caller, to->symbol));
        frame = frame == PG_NONE ? pg_child_like(s->ledger, caller, s->ledger->links.all.items[to->link].node) : frame;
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
        return pg_reassign_calls(l, costs, s->explained, choose_frame, s);
    for (size_t f = 0; f < l->tree->measured_count; f++)
        if (s->explained[symbol_at(s, l->own_to[f])] && has_cost(l->tree->own[f]))
            l->own_to[f] = destination(s, l->own_to[f], PG_NONE);
    return !l->arena->failed;
}

bool pg_transfer_within_callers(struct pg_ledger *l, enum pg_transfer_kind kind, bool deep)
{
    struct pg_arena scratch = {0};
    struct search s = {.scratch = &scratch,
                       .ledger = l,
                       .kind = kind,
                       .has_one_sided = PG_NEW(&scratch, bool, l->tree->function_count),
                       .explained = PG_NEW(&scratch, bool, l->tree->function_count),
                       .touched = PG_NEW(&scratch, bool, l->tree->function_count),
                       .deep = deep};
    const struct pg_cost *costs = pg_frame_costs(l, kind != PG_TRANSFER_CODE);
    bool ok = costs && !scratch.failed && pg_links_extend(&l->links, l->frames.items, l->frames.count) &&
              list_items(&s, costs) && list_pairs(&s) && (s.pairs.count == 0 || make_transfers(&s)) &&
              !scratch.failed && (!s.any_explained || reassign(&s, costs));
    pg_arena_release(&scratch);
    return ok;
}
