/* Like git's search for renamed files: exact matches first (the same name in another module), then the best
 * scoring pairs among what is left. */
#include "diff/align/rename.h"

#include "diff/align/footprint.h"
#include "diff/align/pattern.h"
#include "diff/names/names.h"

#include <math.h>

/* A function with fewer samples is missing from a side by chance too often. */
static const double LEAST_SAMPLES = 10;
static const double LEAST_SHARE = 0.0005;
static const double TELLING_SHARE = 0.005; /* of the total, in a function's own code */

/* How far costs may differ, as a factor, given what else speaks for a pair. A rename may bring a regression. */
static const double ALIKE_COSTS = 1.3, ONLY_CANDIDATE_COSTS = 2.3, WELL_MARKED_COSTS = 6;

/* Each removed function is tried against this many added ones of the same caller, the nearest in cost. */
enum { MOST_TRIED = 64 };

struct candidate {
    uint32_t function, caller;
    double cost;
    const char *name;
    uint32_t rivals; /* how many of the other side share its callers and callees */
    bool taken;
    bool watched; /* a rule names it, so that to miss its rename would be to lose the rule */
};

struct candidates {
    struct candidate *items;
    size_t count, capacity;
};

struct pairing {
    struct candidate *old, *new;
    double score;
    bool needs_solitude;
};

struct search {
    struct pg_arena *scratch;
    struct pg_catalog *catalog;
    size_t sides[2];
    bool *alone; /* per function: on just one of the two sides */
    const uint8_t *present;
    struct pg_name_list watched;
    struct pg_side_footprints prints[2];
    struct candidates candidates[2];
    PG_VEC(struct pairing) pairings;
    bool cut_short;
};

static bool is_present(const struct search *s, size_t side, uint32_t function)
{
    size_t bit = side * s->catalog->functions.count + function;
    return s->present[bit / 8] >> bit % 8 & 1;
}

static bool ever_together(const struct search *s, uint32_t a, uint32_t b)
{
    for (size_t side = 0; side < s->catalog->side_count; side++)
        if (is_present(s, side, a) && is_present(s, side, b))
            return true;
    return false;
}

/* A rename between an earlier day and the base is none of the head's business. */
static uint64_t reported_on(const struct search *s)
{
    return s->sides[1] > 0 ? UINT64_C(1) << s->sides[1] % 64 : 0;
}

/* Pairs a removed and an added function of one name, if there is just one of each. */
static bool merge_namesakes(struct search *s)
{
    const struct pg_function *functions = s->catalog->functions.items;
    /* For each name, the removed and then the added function: plus 1, or PG_NONE if there are several. */
    uint32_t *only = PG_NEW(s->scratch, uint32_t, 2 * s->catalog->name_count);
    if (!only)
        return false;
    for (uint32_t f = 0; f < s->catalog->functions.count; f++) {
        uint32_t *one = &only[2 * functions[f].name_id + is_present(s, s->sides[1], f)];
        if (s->alone[f])
            *one = *one == 0 ? f + 1 : PG_NONE;
    }
    for (uint32_t f = 0; f < s->catalog->functions.count; f++) {
        uint32_t removed = only[2 * functions[f].name_id], added = only[2 * functions[f].name_id + 1];
        if (removed == f + 1 && added != 0 && added != PG_NONE && !ever_together(s, f, added - 1))
            pg_catalog_merge(s->catalog, f, added - 1, reported_on(s));
    }
    return true;
}

static int by_caller_and_cost(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : strcmp(a->name, b->name);
}

static bool is_watched(const struct search *s, uint32_t function)
{
    for (size_t i = 0; i < s->watched.count; i++) {
        struct pg_str pattern = pg_str_of(s->watched.items[i]);
        size_t separator = pg_str_find_last(pattern, ';');
        struct pg_str last = separator == PG_NOT_FOUND ? pattern : pg_str_from(pattern, separator + 1);
        if (!pg_str_ends(last, "**") && pg_function_matches(last, &s->catalog->functions.items[function]))
            return true;
    }
    return false;
}

static bool list_candidates(struct search *s, size_t which, const char *metric)
{
    const struct pg_catalog *catalog = s->catalog;
    size_t side = s->sides[which], runs = catalog->side_starts[side + 1] - catalog->side_starts[side];
    size_t other = s->sides[!which], other_runs = catalog->side_starts[other + 1] - catalog->side_starts[other];
    if (!pg_footprints_of(s->scratch, catalog, side, metric, s->alone, &s->prints[which]))
        return false;
    struct candidates *list = &s->candidates[which];
    for (uint32_t f = 0; f < catalog->functions.count; f++) {
        const struct pg_footprint *print = &s->prints[which].prints[f];
        double samples = print->samples * fmin(1, (double)other_runs / (double)runs);
        if (samples < LEAST_SAMPLES || print->runs * 2 <= runs || catalog->functions.items[f].unknown ||
            print->inclusive < LEAST_SHARE * s->prints[which].total)
            continue;
        struct candidate candidate = {f, print->main_caller, print->inclusive, catalog->functions.items[f].name,
                                      .watched = which == 0 && is_watched(s, f)};
        if (!PG_PUSH(s->scratch, list, candidate))
            return false;
    }
    pg_sort(list->items, list->count, sizeof *list->items, by_caller_and_cost);
    return true;
}

/* Whether the caller's own code gained what the old function had, or lost what the new one has. */
static bool caller_explains(const struct search *s, const struct candidate *old, const struct candidate *new)
{
    if (old->caller == PG_NONE)
        return false;
    double gain = s->prints[1].self[old->caller] - s->prints[0].self[old->caller];
    double moved = gain > 0 ? s->prints[0].self[old->function] : -s->prints[1].self[new->function];
    return moved != 0 && fabs(gain / moved - 1) < 0.3;
}

static double cost_in_callees(const struct pg_footprint *print)
{
    double cost = 0;
    for (size_t i = 0; i < print->link_count; i++)
        cost += print->links[i].is_callee && print->links[i].neighbour != PG_NONE ? print->links[i].cost : 0;
    return cost;
}

/* A wrapper has the callers, the callees and the cost of what it wraps or replaces, but no code of its own. */
static bool only_one_has_code(const struct search *s, const struct candidate *old, const struct candidate *new)
{
    double before = s->prints[0].self[old->function], after = s->prints[1].self[new->function];
    size_t larger = after > before;
    const struct pg_footprint *print = &s->prints[larger].prints[(larger ? new : old)->function];
    double most = fmax(before, after);
    return fmin(before, after) * WELL_MARKED_COSTS < most && most >= TELLING_SHARE * s->prints[larger].total &&
           print->samples * most / print->inclusive >= LEAST_SAMPLES;
}

static bool consider(struct search *s, struct candidate *old, struct candidate *new)
{
    const struct pg_footprint *a = &s->prints[0].prints[old->function], *b = &s->prints[1].prints[new->function];
    double callers = pg_footprint_overlap(a, b, false), callees = pg_footprint_overlap(a, b, true);
    double name = pg_name_likeness(old->name, new->name);
    if (name < 0.5 && !old->watched && only_one_has_code(s, old, new))
        return true;
    bool same_callees = fmin(cost_in_callees(a), cost_in_callees(b)) > 0 && callees >= 0.25;
    bool well_marked = name >= 0.5 || (same_callees && fmax(cost_in_callees(a) / a->inclusive,
                                                            cost_in_callees(b) / b->inclusive) > 0.25);
    double own = fabs(s->prints[0].self[old->function] / old->cost - s->prints[1].self[new->function] / new->cost);
    bool same_place = callers >= 0.5 &&
                      (well_marked || (own < 0.5 && fabs(a->nested / a->inclusive - b->nested / b->inclusive) < 0.5));
    if (same_place ? callees < 0.5 && !same_callees && name < 0.5 : !(well_marked && same_callees && callees >= 0.8))
        return true;
    old->rivals++;
    new->rivals++;

    double raw = log(new->cost / old->cost), of_total = raw - log(s->prints[1].total / s->prints[0].total);
    double apart = fmax(0, fmin(fabs(raw), fabs(of_total)) - 2 * sqrt(1 / a->samples + 1 / b->samples));
    bool alike = apart <= log(well_marked && same_place ? WELL_MARKED_COSTS : ALIKE_COSTS);
    if (!alike && (!same_place || apart > log(old->watched ? WELL_MARKED_COSTS : ONLY_CANDIDATE_COSTS) ||
                   caller_explains(s, old, new)))
        return true;
    double score = callers + callees + 1.5 * name - own - fmin(fabs(raw), fabs(of_total));
    return PG_PUSH(s->scratch, &s->pairings, (struct pairing){old, new, score, !alike});
}

/* Both lists are sorted by caller and cost, so the added functions to try lie around one moving position. */
static bool score_pairs(struct search *s)
{
    struct candidates *olds = &s->candidates[0], *news = &s->candidates[1];
    bool few = olds->count * news->count <= (size_t)MOST_TRIED * MOST_TRIED;
    size_t near = 0;
    for (struct candidate *old = olds->items; old < olds->items + olds->count; old++) {
        while (near < news->count && by_caller_and_cost(&news->items[near], old) < 0)
            near++;
        size_t first = few || near < MOST_TRIED / 2 ? 0 : near - MOST_TRIED / 2;
        size_t end = few || near + MOST_TRIED / 2 > news->count ? news->count : near + MOST_TRIED / 2;
        s->cut_short |= (first > 0 && news->items[first - 1].caller == old->caller) ||
                        (end < news->count && news->items[end].caller == old->caller);
        for (size_t i = first; i < end; i++)
            if (!consider(s, old, &news->items[i]))
                return false;
    }
    return true;
}

static int best_first(const void *left, const void *right)
{
    const struct pairing *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    int order = strcmp(a->old->name, b->old->name);
    return order ? order : strcmp(a->new->name, b->new->name);
}

static bool merge_lookalikes(struct search *s, const char *metric)
{
    if (!list_candidates(s, 0, metric))
        return false;
    if (s->candidates[0].count == 0)
        return true;
    if (!list_candidates(s, 1, metric) || !score_pairs(s))
        return false;
    pg_sort(s->pairings.items, s->pairings.count, sizeof *s->pairings.items, best_first);
    for (size_t i = 0; i < s->pairings.count; i++) {
        struct pairing pair = s->pairings.items[i];
        if (pair.old->taken || pair.new->taken || (pair.needs_solitude && pair.old->rivals + pair.new->rivals > 2) ||
            ever_together(s, pair.old->function, pair.new->function))
            continue;
        pair.old->taken = pair.new->taken = true;
        pg_catalog_merge(s->catalog, pair.old->function, pair.new->function, reported_on(s));
    }
    return true;
}

/* Says whether there are both removed and added functions. */
static bool find_alone(struct search *s)
{
    bool found[2] = {false, false};
    for (uint32_t f = 0; f < s->catalog->functions.count; f++) {
        bool added = is_present(s, s->sides[1], f);
        s->alone[f] = added != is_present(s, s->sides[0], f);
        found[added] |= s->alone[f];
    }
    return found[0] && found[1];
}

/* One pass over all pairs of sides: by name if `metric` is NULL, else by likeness. */
static bool merge_pass(struct pg_catalog *catalog, const struct pg_align_options *options, const char *metric,
                       bool *cut_short)
{
    struct pg_arena tables = {0};
    size_t count = catalog->functions.count;
    uint8_t *present = PG_NEW(&tables, uint8_t, catalog->side_count * count / 8 + 1);
    bool *alone = PG_NEW(&tables, bool, count), ok = present && alone;
    for (const struct pg_catalog_run *run = catalog->runs; ok && run < catalog->runs + catalog->run_count; run++) {
        for (size_t i = 0; i < run->profile->symbol_count; i++) {
            size_t bit = run->side * count + run->functions[i];
            present[bit / 8] |= (uint8_t)(1U << bit % 8);
        }
    }
    for (size_t side = 1; ok && side < catalog->side_count; side++) {
        struct pg_arena scratch = {0};
        struct search s = {&scratch,
                           catalog,
                           {options->in_sequence ? side - 1 : 0, side},
                           .alone = alone,
                           .present = present,
                           .watched = options->watched};
        if (side >= catalog->first_day) {
            s.sides[0] = side;
            s.sides[1] = 0;
        }
        ok = !find_alone(&s) || (metric ? merge_lookalikes(&s, metric) : merge_namesakes(&s));
        *cut_short |= s.cut_short;
        pg_arena_release(&scratch);
    }
    pg_arena_release(&tables);
    return ok && pg_catalog_compact(catalog);
}

bool pg_merge_found_renames(struct pg_arena *arena, struct pg_catalog *catalog, const struct pg_align_options *options,
                            struct pg_warnings *warnings)
{
    if (!options->rename_metric || catalog->side_count < 2)
        return true;
    bool cut_short = false;
    if (!merge_pass(catalog, options, NULL, &cut_short) ||
        !merge_pass(catalog, options, options->rename_metric, &cut_short))
        return false;
    return !cut_short || PG_PUSH(arena, warnings,
                                 "so many functions were added and removed that some renames may have been missed; "
                                 "name them with rename = OLD -> NEW in [normalize]");
}
