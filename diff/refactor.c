/* A function on one side only either brought its cost with it, or the cost is still there on the other side: in
 * its caller's own code, and in callees that the caller now reaches directly. Inlining and outlining are the same
 * case with the sides swapped, so "has" and "lacks" below name the two sides. */
#include "diff/refactor.h"

#include <math.h>

static const double TELLING_SAMPLES = 8;
static const double SAME_COST = 0.5;    /* this much of a function's cost on the other side means that it moved */
static const double WRAPPER_SELF = 0.1; /* a wrapper's own code is at most this much of it */

struct loner {
    uint32_t label, function, caller, callee; /* the last two are its heaviest, or PG_NONE */
    size_t has;                               /* 0 for the base, 1 for the head */
    double inclusive, self;
    double caller_cost, callee_cost;
    double callees_kept; /* what its callees cost more, directly under its caller, on the side that lacks it */
    double misfit;
};

struct explainer {
    struct pg_arena *scratch;
    const struct pg_trial *t;
    const struct pg_side_figures *sides[2];
    double scale[2];
    uint32_t *loner_of; /* per label, plus 1 */
    PG_VEC(struct loner) loners;
    double *frame_costs[2];
    struct pg_idmap edge_ids;
    PG_VEC(double) edge_growth; /* of the calls from one label on both sides directly to another */
};

static double self_on(const struct explainer *x, size_t side, uint32_t function)
{
    return function == PG_NONE ? 0 : fmax(x->sides[side]->function_self[function], 0) * x->scale[side];
}

static bool list_loners(struct explainer *x)
{
    const struct pg_trial *t = x->t;
    for (uint32_t l = 1; l < t->view.labels.count; l++) {
        uint32_t f = t->view.labels.items[l].function;
        size_t has = x->sides[1]->present[f], runs = has ? t->setup.design.head : t->setup.design.base, seen = 0;
        const double *row = pg_row(t, t->full, pg_inclusive_column(&t->view, l));
        for (size_t j = 0; j < runs; j++)
            seen += row[has * t->setup.design.base + j] > 0;
        struct loner loner = {
            l, f, PG_NONE, PG_NONE, has, pg_trial_mean(t, row, has, true), .self = self_on(x, has, f)};
        double fewer_runs = fmin((double)t->setup.design.base, (double)t->setup.design.head);
        if (!t->view.labels.items[l].alone || seen * 2 <= runs ||
            (t->setup.counted && loner.inclusive * fewer_runs < TELLING_SAMPLES * t->setup.quantum))
            continue;
        if (!PG_PUSH(x->scratch, &x->loners, loner))
            return false;
        x->loner_of[l] = (uint32_t)x->loners.count;
    }
    return true;
}

static void cost_frames(struct explainer *x)
{
    const struct pg_view *view = &x->t->view;
    struct pg_design d = x->t->setup.design;
    for (size_t e = 0; e < view->entries.count && view->entries.items[e].run < d.base + d.head; e++) {
        const struct pg_entry *entry = &view->entries.items[e];
        double weight = fabs(pg_trial_weight(x->t, entry->run));
        x->frame_costs[entry->run >= d.base][entry->frame] += entry->value * weight;
    }
    for (size_t f = view->tree.nodes.count; f-- > 1;)
        for (size_t side = 0; side < 2; side++)
            x->frame_costs[side][view->tree.nodes.items[f].parent] += x->frame_costs[side][f];
}

static bool tally_edges(struct explainer *x)
{
    const struct pg_view *view = &x->t->view;
    for (size_t f = 1; f < view->tree.nodes.count; f++) {
        struct pg_node node = view->tree.nodes.items[f];
        if (view->frames[node.parent].crown != PG_NONE || view->frames[f].crown != PG_NONE)
            continue;
        uint64_t key = pg_pair_key(view->frames[node.parent].host, node.symbol);
        uint32_t id = pg_idmap_get(&x->edge_ids, key);
        if (id == PG_NONE) {
            id = (uint32_t)x->edge_growth.count;
            if (!PG_PUSH(x->scratch, &x->edge_growth, 0.0) || !pg_idmap_put(x->scratch, &x->edge_ids, key, id))
                return false;
        }
        x->edge_growth.items[id] += x->frame_costs[1][f] - x->frame_costs[0][f];
    }
    return true;
}

static struct loner *loner_at(const struct explainer *x, uint32_t label)
{
    return label != PG_NONE && x->loner_of[label] > 0 ? &x->loners.items[x->loner_of[label] - 1] : NULL;
}

static void find_neighbours(struct explainer *x)
{
    const struct pg_view *view = &x->t->view;
    for (size_t f = 1; f < view->tree.nodes.count; f++) {
        struct pg_node node = view->tree.nodes.items[f];
        struct loner *self = loner_at(x, node.symbol), *above = loner_at(x, view->tree.nodes.items[node.parent].symbol);
        if (self && x->frame_costs[self->has][f] > self->caller_cost) {
            self->caller_cost = x->frame_costs[self->has][f];
            self->caller = view->labels.items[view->frames[f].host].function;
        }
        if (!above || view->labels.items[node.symbol].alone)
            continue;
        double cost = x->frame_costs[above->has][f];
        if (cost > above->callee_cost) {
            above->callee_cost = cost;
            above->callee = view->labels.items[node.symbol].function;
        }
        uint32_t edge = pg_idmap_get(&x->edge_ids, pg_pair_key(view->frames[node.parent].host, node.symbol));
        if (edge == PG_NONE)
            continue;
        double sign = above->has ? -1 : 1, kept = fmin(fmax(x->edge_growth.items[edge] * sign, 0), cost);
        x->edge_growth.items[edge] -= kept * sign;
        above->callees_kept += kept;
    }
}

/* What the caller's own code costs more on the side that lacks the function. */
static double caller_gain(const struct explainer *x, const struct loner *loner)
{
    return self_on(x, !loner->has, loner->caller) - self_on(x, loner->has, loner->caller);
}

static int best_fit_first(const void *left, const void *right)
{
    const struct loner *a = left, *b = right;
    return a->misfit != b->misfit ? (a->misfit < b->misfit ? -1 : 1) : (a->label > b->label) - (a->label < b->label);
}

/* One gain in a caller's own code explains only so many functions; `claimed` holds what is spoken for. */
static struct pg_refactoring classify(const struct explainer *x, const struct loner *loner, double *claimed)
{
    double gain = loner->caller == PG_NONE ? 0 : caller_gain(x, loner) - claimed[loner->caller];
    double self_kept = fmin(fmax(gain, 0), loner->self);
    /* A caller that is not its only one cannot show all of it. */
    double visible = fmax(loner->caller_cost, loner->callees_kept), shown = self_kept + loner->callees_kept;
    bool moved = x->t->moved[pg_inclusive_column(&x->t->view, loner->label)];
    bool kept = shown >= SAME_COST * fmin(visible, loner->inclusive) ||
                (moved && loner->self < loner->inclusive / 2 && shown > 0);
    struct pg_refactoring r = {loner->has ? PG_REFACTOR_NEW : PG_REFACTOR_REMOVED, loner->function, loner->caller,
                               loner->inclusive / x->scale[loner->has]};
    uint32_t partner = x->t->partners[loner->label];
    if (partner != 0)
        return (struct pg_refactoring){loner->has ? PG_REFACTOR_OUTLINED : PG_REFACTOR_INLINED, r.function,
                                       x->t->view.labels.items[partner].function, r.cost};
    if (!kept)
        return r;
    if (loner->caller != PG_NONE)
        claimed[loner->caller] += self_kept;
    r.kind = loner->has ? PG_REFACTOR_OUTLINED : PG_REFACTOR_INLINED;
    if (loner->has && loner->self <= WRAPPER_SELF * loner->inclusive && loner->callee != PG_NONE) {
        r.kind = PG_REFACTOR_WRAPPER;
        r.other = loner->callee;
    }
    return r;
}

struct list {
    struct pg_refactoring *items;
    size_t count, capacity;
};

static bool explain_loners(struct pg_arena *arena, struct explainer *x, struct list *list)
{
    const struct pg_view *view = &x->t->view;
    x->loner_of = PG_NEW(x->scratch, uint32_t, view->labels.count);
    if (!x->loner_of || !list_loners(x))
        return false;
    if (x->loners.count == 0)
        return true;
    x->frame_costs[0] = PG_NEW(x->scratch, double, view->tree.nodes.count);
    x->frame_costs[1] = PG_NEW(x->scratch, double, view->tree.nodes.count);
    double *claimed = PG_NEW(x->scratch, double, x->t->figures->alignment->function_count);
    if (x->scratch->failed)
        return false;
    cost_frames(x);
    if (!tally_edges(x))
        return false;
    find_neighbours(x);
    for (struct loner *loner = x->loners.items; loner < x->loners.items + x->loners.count; loner++)
        loner->misfit = fabs(caller_gain(x, loner) - loner->self) / loner->inclusive;
    pg_sort(x->loners.items, x->loners.count, sizeof *x->loners.items, best_fit_first);
    for (size_t i = 0; i < x->loners.count; i++)
        if (!PG_PUSH(arena, list, classify(x, &x->loners.items[i], claimed)))
            return false;
    return true;
}

/* When most functions moved, it is the binary or the source tree that has a new name. */
static bool explain_renames(struct pg_arena *arena, const struct explainer *x, struct list *list)
{
    const struct pg_alignment *alignment = x->t->figures->alignment;
    size_t moved = 0;
    for (const struct pg_function *f = alignment->functions; f < alignment->functions + alignment->function_count; f++)
        moved += f->old_name && strcmp(f->old_name, f->name) == 0;
    for (uint32_t id = 0; id < alignment->function_count; id++) {
        const struct pg_function *f = &alignment->functions[id];
        if (!f->old_name || !(f->renamed_on >> x->t->head % 64 & 1) || !x->sides[0]->present[id] ||
            !x->sides[1]->present[id])
            continue;
        bool renamed = strcmp(f->old_name, f->name) != 0;
        struct pg_refactoring r = {renamed ? PG_REFACTOR_RENAMED : PG_REFACTOR_MOVED, id, PG_NONE,
                                   fmax(x->sides[1]->function_inclusive[id], x->sides[1]->function_self[id])};
        bool telling = x->t->view.labels.count > 1 && r.cost >= x->t->base_total / 1000 &&
                       (moved < 3 || moved * 2 <= alignment->function_count);
        if ((renamed || telling) && !PG_PUSH(arena, list, r))
            return false;
    }
    return true;
}

static int costliest_first(const void *left, const void *right, void *functions)
{
    const struct pg_refactoring *a = left, *b = right;
    const struct pg_function *named = functions;
    return a->cost != b->cost ? (a->cost > b->cost ? -1 : 1)
                              : pg_function_order(&named[a->function], &named[b->function]);
}

bool pg_explain_refactorings(struct pg_arena *arena, const struct pg_trial *t, struct pg_comparison *c)
{
    struct explainer x = {
        t->scratch, t, {&t->figures->sides[0], &t->figures->sides[t->head]}, .scale = {1, 1 / c->speed}};
    struct list list = {0};
    if (!explain_loners(arena, &x, &list) || !explain_renames(arena, &x, &list))
        return false;
    pg_sort_with(list.items, list.count, sizeof *list.items, costliest_first, t->figures->alignment->functions);
    c->refactorings = list.items;
    c->refactoring_count = list.count;
    return true;
}
