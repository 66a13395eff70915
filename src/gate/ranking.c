#include "gate/ranking.h"

#include "base/sort.h"

#include <math.h>

/* Lower tiers come first, and within a tier the larger amounts. */
enum { TIER_OF_THE_REST = PG_CHANGE_UNCONFIRMED };

struct place {
    double amount, second;
    const struct pg_function *function;
    int tier;
};

static int compare_places(const void *left, const void *right, void *places)
{
    const struct place *a = (struct place *)places + *(const uint32_t *)left;
    const struct place *b = (struct place *)places + *(const uint32_t *)right;
    if (a->tier != b->tier)
        return a->tier < b->tier ? -1 : 1;
    if (a->amount != b->amount)
        return a->amount > b->amount ? -1 : 1;
    if (a->second != b->second)
        return a->second > b->second ? -1 : 1;
    return pg_function_order(a->function, b->function);
}

static bool key_of_place(const void *places, uint32_t id, size_t level, uint64_t *key)
{
    enum { TIER, AMOUNT, SECOND, NAME };
    const struct place *place = (const struct place *)places + id;
    if (level >= NAME)
        return pg_text_key(place->function->name, level - NAME, key);
    *key = level == TIER ? (uint64_t)place->tier : pg_falling_key(level == AMOUNT ? place->amount : place->second);
    return true;
}

static double known(double value)
{
    return isnan(value) ? 0 : value;
}

/* What a change is measured in. A quick benchmark matters as much as a slow one. */
static double unit_of(const struct pg_figures *figures, uint32_t f)
{
    double base = figures->sides[0].function_self[f];
    return pg_results_in(figures->alignment) && base > 0 ? base : 1;
}

static void weigh_change(const struct pg_figures *figures, const struct pg_comparison *c, uint32_t f,
                         struct place *place)
{
    const struct pg_side_figures *base = &figures->sides[0], *head = &figures->sides[c->head];
    const struct pg_delta *tested = pg_self_delta(c, f);
    double self = tested ? tested->delta : head->function_self[f] / c->speed - base->function_self[f];
    double inclusive = head->function_inclusive[f] / c->speed - base->function_inclusive[f];
    place->amount = fmax(place->amount, fabs(known(self)) / unit_of(figures, f));
    place->second = fmax(place->second, fabs(known(inclusive)));
}

/* Cost that only moved is not what the reader is looking for. */
static void discount_refactoring(const struct pg_refactoring *r, struct place *places)
{
    if (r->kind != PG_REFACTOR_INLINED && r->kind != PG_REFACTOR_OUTLINED && r->kind != PG_REFACTOR_WRAPPER)
        return;
    if (r->kind != PG_REFACTOR_WRAPPER && r->other != PG_NONE)
        places[r->other].amount = fabs(places[r->other].amount - places[r->function].amount);
    places[r->function].amount = 0;
}

static void place_changes(const struct pg_figures *figures, const struct pg_comparison *c, struct place *places)
{
    for (const struct pg_refactoring *r = c->refactorings; r && r < c->refactorings + c->refactoring_count; r++)
        discount_refactoring(r, places);
    for (const struct pg_change *change = c->changes; change < c->changes + c->change_count; change++) {
        if (change->function == PG_NONE || change->kind == PG_CHANGE_CONTRIBUTOR)
            continue;
        struct place *place = &places[change->function];
        int tier = change->kind == PG_CHANGE_FASTER ? PG_CHANGE_SLOWER : (int)change->kind;
        /* Ahead of a callee that changed just as much. */
        double amount = fabs(change->amount.delta) / unit_of(figures, change->function) * (1 + 1e-9);
        if (tier < place->tier || (tier == place->tier && amount > place->amount)) {
            place->tier = tier;
            place->amount = amount;
        }
    }
}

const uint32_t *pg_rank_functions(struct pg_arena *arena, const struct pg_metric_result *metric, size_t side_count)
{
    const struct pg_figures *figures = &metric->figures;
    const struct pg_function *functions = figures->alignment->functions;
    size_t count = figures->alignment->function_count;
    uint32_t *ranking = PG_NEW(arena, uint32_t, count);
    struct place *places = pg_arena_resize(arena, NULL, count, sizeof *places);
    if (!ranking || !places)
        return NULL;
    for (uint32_t f = 0; f < count; f++) {
        ranking[f] = f;
        places[f] = (struct place){.function = &functions[f], .tier = TIER_OF_THE_REST};
        if (side_count == 1) {
            places[f].amount = known(figures->sides[0].function_self[f]);
            places[f].second = known(figures->sides[0].function_inclusive[f]);
        }
        for (size_t s = 1; s < side_count; s++)
            weigh_change(figures, &metric->comparisons[s - 1], f, &places[f]);
    }
    for (size_t s = 1; s < side_count; s++)
        place_changes(figures, &metric->comparisons[s - 1], places);
    bool ok = pg_sort_ids(ranking, count, &(struct pg_order){key_of_place, compare_places, places});
    pg_arena_free(arena, places);
    return ok ? ranking : NULL;
}
