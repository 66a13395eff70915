#include "model/estimate.h"

#include <math.h>

enum { MOST_PATHS = 16 };
static const double LEAST_SHARE = 0.001; /* of the total, for any path but a function's heaviest */

/* One path to a function, and the part of the function's cost that falls on it. */
struct place {
    uint32_t node;
    double part;
};

struct arc {
    uint32_t caller, callee;
    double weight;
};

struct span {
    size_t first, count;
};

struct estimate {
    struct pg_arena *scratch;
    const struct pg_profile *profile;
    struct arc *arcs, *spare_arcs;
    struct span *arcs_of; /* per symbol: as a caller while ordering, as a callee afterwards */
    uint32_t *order;      /* callers before their callees */
    PG_VEC(struct place) places;
    struct span *places_of; /* per symbol; empty until it is placed */
};

/* Ties go by name, so that the order of the file changes nothing. */
static int compare_symbols(const struct pg_symbol *a, const struct pg_symbol *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->module, b->module);
}

static int heavier_first(const void *left, const void *right, void *context)
{
    const struct arc *a = left, *b = right;
    const struct pg_symbol *symbols = context;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    if (a->caller != b->caller)
        return compare_symbols(&symbols[a->caller], &symbols[b->caller]);
    return compare_symbols(&symbols[a->callee], &symbols[b->callee]);
}

static void sort_arcs(const struct estimate *e, struct arc *arcs, size_t count)
{
    pg_sort_with(arcs, count, sizeof *arcs, heavier_first, e->profile->symbols);
}

/* A counting sort into groups, and then heaviest first within each. */
static void group_arcs(struct estimate *e, bool callees)
{
    const struct pg_profile *p = e->profile;
    struct arc *from = e->arcs, *to = e->spare_arcs;
    memset(e->arcs_of, 0, p->symbol_count * sizeof *e->arcs_of);
    for (size_t i = 0; i < p->edge_count; i++)
        e->arcs_of[callees ? from[i].callee : from[i].caller].count++;
    for (size_t s = 0, end = 0; s < p->symbol_count; s++)
        e->arcs_of[s].first = end += e->arcs_of[s].count;
    for (size_t i = p->edge_count; i-- > 0;)
        to[--e->arcs_of[callees ? from[i].callee : from[i].caller].first] = from[i];
    for (size_t s = 0; s < p->symbol_count; s++)
        sort_arcs(e, to + e->arcs_of[s].first, e->arcs_of[s].count);
    e->arcs = to;
    e->spare_arcs = from;
}

/* The default metric weighs the edges. Others only break ties, as calls do where no time was sampled. */
static void weigh_arcs(struct estimate *e)
{
    const struct pg_profile *p = e->profile;
    for (size_t i = 0; i < p->edge_count; i++) {
        struct pg_edge edge = p->edges[i];
        double weight = 1e-18;
        for (size_t m = 0; m < p->metric_count; m++)
            if (p->values[m].edge_cost && p->values[m].total > 0)
                weight += p->values[m].edge_cost[i] / p->values[m].total * (m == p->default_metric ? 1 : 1e-9);
        e->arcs[i] = (struct arc){edge.caller, edge.callee, weight};
    }
}

/* A depth-first search. In its reverse postorder, only an edge that closes a cycle points backwards. */
struct search {
    uint32_t *stack;
    bool *seen;
    size_t unordered;
};

static void search_from(struct estimate *e, struct search *s, uint32_t start)
{
    if (s->seen[start])
        return;
    s->seen[start] = true;
    s->stack[0] = start;
    for (size_t depth = 1; depth > 0;) {
        struct span *left = &e->arcs_of[s->stack[depth - 1]];
        if (left->count == 0) {
            e->order[--s->unordered] = s->stack[--depth];
            continue;
        }
        uint32_t callee = e->arcs[left->first++].callee;
        left->count--;
        if (!s->seen[callee]) {
            s->seen[callee] = true;
            s->stack[depth++] = callee;
        }
    }
}

/* Searches from each function that is neither seen nor `skipped`, the heavier callers first. */
static void search_from_all(struct estimate *e, struct search *s, const bool *skipped, struct arc *starts)
{
    size_t count = 0;
    for (uint32_t f = 0; f < e->profile->symbol_count; f++) {
        if (s->seen[f] || skipped[f])
            continue;
        starts[count] = (struct arc){f, f, 0};
        for (size_t i = 0; i < e->arcs_of[f].count; i++)
            starts[count].weight += e->arcs[e->arcs_of[f].first + i].weight;
        count++;
    }
    sort_arcs(e, starts, count);
    for (size_t i = 0; i < count; i++)
        search_from(e, s, starts[i].caller);
}

/* The functions that nothing calls lead to all others, except those on or below a cycle that nothing enters. */
static bool order_functions(struct estimate *e)
{
    size_t count = e->profile->symbol_count;
    struct search s = {PG_NEW(e->scratch, uint32_t, count), PG_NEW(e->scratch, bool, count), count};
    struct arc *starts = PG_NEW(e->scratch, struct arc, count);
    bool *called = PG_NEW(e->scratch, bool, count);
    if (!s.stack || !s.seen || !starts || !called)
        return false;
    group_arcs(e, false);
    for (size_t i = 0; i < e->profile->edge_count; i++)
        called[e->arcs[i].callee] |= e->arcs[i].caller != e->arcs[i].callee;
    search_from_all(e, &s, called, starts);
    search_from_all(e, &s, s.seen, starts);
    return true;
}

/* Keeps `best` sorted, heaviest first, and no longer than MOST_PATHS. */
static size_t offer(struct place best[MOST_PATHS], size_t count, struct place candidate)
{
    size_t at = count;
    for (; at > 0 && best[at - 1].part < candidate.part; at--)
        if (at < MOST_PATHS)
            best[at] = best[at - 1];
    if (at < MOST_PATHS)
        best[at] = candidate;
    return count < MOST_PATHS ? count + 1 : count;
}

static bool place_function(struct estimate *e, struct pg_arena *arena, struct pg_tree *tree, uint32_t symbol)
{
    struct place best[MOST_PATHS] = {{PG_ROOT, 1}};
    size_t count = 0;
    struct span incoming = e->arcs_of[symbol];
    for (size_t i = incoming.first; i < incoming.first + incoming.count; i++) {
        struct span callers = e->places_of[e->arcs[i].caller];
        for (size_t j = callers.first; j < callers.first + callers.count; j++) {
            struct place caller = e->places.items[j];
            count = offer(best, count, (struct place){caller.node, caller.part * e->arcs[i].weight});
        }
    }
    while (count > 1 && best[count - 1].part < LEAST_SHARE)
        count--;
    if (count == 0)
        count = 1;
    double kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += best[i].part;
    e->places_of[symbol] = (struct span){e->places.count, count};
    for (size_t i = 0; i < count; i++) {
        struct place place = {pg_tree_child(arena, tree, best[i].node, symbol), best[i].part / kept};
        if (place.node == PG_NONE || !PG_PUSH(e->scratch, &e->places, place))
            return false;
    }
    return true;
}

/* Whole numbers stay whole: the heaviest path takes what rounding leaves. */
static void share_out(const struct estimate *e, const double *function_self, bool whole, double *self)
{
    for (size_t s = 0; s < e->profile->symbol_count; s++) {
        const struct place *places = e->places.items + e->places_of[s].first;
        double left = function_self[s];
        for (size_t i = 1; i < e->places_of[s].count; i++) {
            double value = function_self[s] * places[i].part;
            self[places[i].node] = whole ? floor(value) : value;
            left -= self[places[i].node];
        }
        self[places[0].node] = left;
    }
}

static bool all_whole(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != floor(values[i]))
            return false;
    return true;
}

static bool estimate(struct estimate *e, struct pg_arena *arena, struct pg_tree *tree, struct pg_values *values)
{
    const struct pg_profile *p = e->profile;
    e->arcs = PG_NEW(e->scratch, struct arc, p->edge_count);
    e->spare_arcs = PG_NEW(e->scratch, struct arc, p->edge_count);
    e->arcs_of = PG_NEW(e->scratch, struct span, p->symbol_count);
    e->places_of = PG_NEW(e->scratch, struct span, p->symbol_count);
    e->order = PG_NEW(e->scratch, uint32_t, p->symbol_count);
    if (e->scratch->failed || !PG_RESERVE(e->scratch, &e->places, p->symbol_count + 1))
        return false;
    weigh_arcs(e);
    if (!order_functions(e))
        return false;
    group_arcs(e, true);
    for (size_t i = 0; i < p->symbol_count; i++)
        if (!place_function(e, arena, tree, e->order[i]))
            return false;
    for (size_t m = 0; m < p->metric_count; m++) {
        const double *function_self = values[m].function_self;
        if (!function_self)
            continue;
        double *self = PG_NEW(arena, double, tree->nodes.count);
        if (!self)
            return false;
        share_out(e, function_self, all_whole(function_self, p->symbol_count), self);
        values[m].stack_self = self;
    }
    return true;
}

bool pg_estimate_paths(struct pg_arena *arena, const struct pg_profile *profile, struct pg_tree *tree,
                       struct pg_values *values, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct estimate e = {.scratch = &scratch, .profile = profile};
    bool ok = estimate(&e, arena, tree, values) || pg_tree_fail(tree, err);
    pg_arena_release(&scratch);
    return ok;
}
