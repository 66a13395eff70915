/* Pairs removed with added functions: like names first, then like costs. What stays unpaired is left to the other
 * transfers, so a rename that is missed here changes the wording and not the verdict. */
#include "diff/reconcile/reconcile.h"

#include "diff/names/names.h"

#include <math.h>

enum { MOST_CANDIDATES = 256 }; /* a side: the costliest */

/* A function that only one side of a step has. Costs are means per run. */
struct candidate {
    const struct pg_function *function;
    uint32_t id;
    double own, inclusive, samples;
    uint32_t neighbours[2]; /* its main caller and callee among those that both sides have; or PG_NONE */
    double votes[2];
    bool taken;
};

enum { CALLER, CALLEE };

struct pair {
    struct candidate *old, *new;
    double likeness, distance;
};

/* A node of one run that is a candidate's, or lies below one. Spot 0 stands for all others. */
struct spot {
    struct candidate *candidate; /* or NULL */
    uint32_t parent;
    uint32_t common; /* the nearest function that both sides have, itself included */
    double inclusive;
};

struct search {
    struct pg_arena *scratch;
    const struct pg_catalog *catalog;
    struct pg_step step;
    uint32_t *candidate_of; /* per function: plus 1, in the list of the side that has it */
    PG_VEC(struct candidate) candidates[2];
    double totals[2];
    struct pg_idmap tally_ids; /* by candidate and neighbour */
    PG_VEC(double) tallies;
    PG_VEC(struct spot) spots;
    PG_VEC(uint32_t) spot_of; /* per node */
};

static void vote(struct search *s, struct candidate *c, size_t which, uint32_t neighbour, double cost)
{
    const struct pg_function *functions = s->catalog->functions.items;
    uint32_t fresh = (uint32_t)s->tallies.count, leader = c->neighbours[which];
    uint64_t key = pg_pair_key(2 * c->id + (uint32_t)which, neighbour);
    uint32_t id = pg_idmap_intern(s->scratch, &s->tally_ids, key, fresh);
    if (id == PG_NONE || (id == fresh && !PG_PUSH(s->scratch, &s->tallies, 0.0)))
        return;
    double votes = s->tallies.items[id] += cost;
    if (votes > c->votes[which] ||
        (votes == c->votes[which] && leader != PG_NONE &&
         (neighbour == PG_NONE || pg_function_order(&functions[neighbour], &functions[leader]) < 0))) {
        c->neighbours[which] = neighbour;
        c->votes[which] = votes;
    }
}

static bool list_spots(struct search *s, size_t side, const struct pg_catalog_run *run)
{
    const struct pg_profile *p = run->profile;
    s->spots.count = 0;
    if (!PG_RESERVE(s->scratch, &s->spot_of, p->node_count + 1) || !PG_PUSH(s->scratch, &s->spots, (struct spot){0}))
        return false;
    uint32_t *spot_of = memset(s->spot_of.items, 0, p->node_count * sizeof *spot_of);
    for (size_t n = 1; n < p->node_count; n++) {
        uint32_t parent = p->nodes[n].parent, function = run->functions[p->nodes[n].symbol];
        uint32_t place = s->candidate_of[function];
        if (place == 0 && spot_of[parent] == 0)
            continue;
        struct spot spot = {place > 0 ? &s->candidates[side].items[place - 1] : NULL, spot_of[parent], function, 0};
        if (place > 0 && spot.parent > 0)
            spot.common = s->spots.items[spot.parent].common;
        else if (place > 0)
            spot.common = parent == PG_ROOT ? PG_NONE : run->functions[p->nodes[parent].symbol];
        spot_of[n] = (uint32_t)s->spots.count;
        if (!PG_PUSH(s->scratch, &s->spots, spot))
            return false;
    }
    return true;
}

static void weigh_spots(struct search *s, const struct pg_catalog_run *run, size_t metric)
{
    const struct pg_profile *p = run->profile;
    struct spot *spots = s->spots.items;
    double runs = (double)s->catalog->sides[run->side].run_count;
    double sample = p->metrics[metric].noise == PG_NOISE_SAMPLED ? pg_run_quantum(p, metric) : 0;
    for (size_t i = 0; i < p->stack_count; i++) {
        struct spot *spot = &spots[s->spot_of.items[p->stacks[i]]];
        spot->inclusive = p->values[metric].stack_self[i];
        if (spot->candidate)
            spot->candidate->own += spot->inclusive / runs;
    }
    for (const struct spot *spot = spots + s->spots.count; --spot > spots;) {
        struct candidate *c = spot->candidate, *above = spots[spot->parent].candidate;
        spots[spot->parent].inclusive += spot->inclusive;
        if (above && !c)
            vote(s, above, CALLEE, spot->common, spot->inclusive);
        if (!c || c == above)
            continue;
        c->inclusive += spot->inclusive / runs;
        c->samples += sample > 0 ? spot->inclusive / sample : INFINITY;
        vote(s, c, CALLER, spot->common, spot->inclusive);
    }
}

static int costliest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->inclusive != b->inclusive ? (a->inclusive > b->inclusive ? -1 : 1)
                                        : pg_function_order(a->function, b->function);
}

/* Measures the side's candidates, and keeps those that the other side does not lack by chance. */
static bool survey(struct search *s, size_t side)
{
    const struct pg_catalog *catalog = s->catalog;
    size_t own = side ? s->step.after : s->step.before, other = side ? s->step.before : s->step.after, kept = 0;
    for (size_t r = catalog->side_starts[own]; r < catalog->side_starts[own + 1]; r++) {
        const struct pg_profile *p = catalog->runs[r].profile;
        size_t metric = pg_profile_find_metric(p, catalog->options->rename_metric);
        if (metric == PG_NOT_FOUND || !p->values[metric].stack_self)
            continue;
        if (!list_spots(s, side, &catalog->runs[r]))
            return false;
        weigh_spots(s, &catalog->runs[r], metric);
        s->totals[side] += p->values[metric].total / (double)catalog->sides[own].run_count;
    }
    struct candidate *items = s->candidates[side].items;
    double chance = fmin((double)catalog->sides[other].run_count / (double)catalog->sides[own].run_count, 1);
    for (size_t i = 0; i < s->candidates[side].count; i++)
        if (items[i].samples * chance >= PG_TELLING_SAMPLES && !items[i].function->unknown &&
            items[i].inclusive >= PG_TRACE * PG_NOTABLE_SHARE * s->totals[side])
            items[kept++] = items[i];
    pg_sort(items, kept, sizeof *items, costliest_first);
    s->candidates[side].count = kept < MOST_CANDIDATES ? kept : MOST_CANDIDATES;
    return !s->scratch->failed;
}

/* A rule names it, so that to miss its rename would be to lose the rule. */
static bool is_watched(const struct pg_function *function, struct pg_name_list patterns)
{
    for (size_t i = 0; i < patterns.count; i++) {
        const char *separator = strrchr(patterns.items[i], ';');
        struct pg_str last = pg_str_of(separator ? separator + 1 : patterns.items[i]);
        if (!pg_str_ends(last, "**") && pg_function_matches(last, function))
            return true;
    }
    return false;
}

/* The log of the factor between two costs, as they are or as shares; a cost too small to note counts as that much. */
static double distance(const struct search *s, double old, double new)
{
    double least = PG_NOTABLE_SHARE / 2;
    double as_shares = log((new / s->totals[1] + least) / (old / s->totals[0] + least));
    least *= (s->totals[0] + s->totals[1]) / 2;
    return fmin(fabs(as_shares), fabs(log((new + least) / (old + least))));
}

/* Two of three must speak for a pair: the caller, the name, and the costs. Under another caller, own code with the
 * same main callee stands in for the name. Own and inclusive costs must both agree, or a wrapper could pass for what
 * it wraps. */
static bool is_plausible(const struct search *s, struct pair *pair)
{
    const struct candidate *old = pair->old, *new = pair->new;
    double own = distance(s, old->own, new->own), inclusive = distance(s, old->inclusive, new->inclusive);
    bool same_caller = old->neighbours[CALLER] == new->neighbours[CALLER];
    bool like_costs = fmax(own, inclusive) <= log(PG_RENAME_FACTOR);
    if (!same_caller && !like_costs)
        return false;
    bool same_callee = old->neighbours[CALLEE] == new->neighbours[CALLEE] && old->neighbours[CALLEE] != PG_NONE;
    pair->likeness = pg_name_likeness(old->function->name, new->function->name);
    pair->distance = own + inclusive + !same_caller;
    if (2 * pair->likeness <= 1)
        pair->likeness = 0;
    if (same_caller)
        return like_costs || pair->likeness > 0 || is_watched(old->function, s->catalog->options->watched);
    return same_callee && (pair->likeness > 0 || fmin(old->own, new->own) > 0);
}

static int best_first(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if (a->likeness != b->likeness)
        return a->likeness > b->likeness ? -1 : 1;
    if ((float)a->distance != (float)b->distance)
        return a->distance < b->distance ? -1 : 1;
    int order = pg_function_order(a->old->function, b->old->function);
    return order ? order : pg_function_order(a->new->function, b->new->function);
}

static bool pair_up(struct pg_arena *arena, struct search *s, struct pg_renames *renames)
{
    PG_VEC(struct pair) pairs = {0};
    for (size_t i = 0; i < s->candidates[0].count; i++) {
        for (size_t j = 0; j < s->candidates[1].count; j++) {
            struct pair pair = {.old = &s->candidates[0].items[i], .new = &s->candidates[1].items[j]};
            if (is_plausible(s, &pair) && !PG_PUSH(s->scratch, &pairs, pair))
                return false;
        }
    }
    pg_sort(pairs.items, pairs.count, sizeof *pairs.items, best_first);
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair pair = pairs.items[i];
        if (pair.old->taken || pair.new->taken || pg_ever_together(s->catalog, pair.old->id, pair.new->id))
            continue;
        pair.old->taken = pair.new->taken = true;
        if (!PG_PUSH(arena, renames, (struct pg_renaming){pair.old->id, pair.new->id, s->step}))
            return false;
    }
    return true;
}

static bool find_at_step(struct pg_arena *arena, struct search *s, struct pg_renames *renames)
{
    const struct pg_catalog *catalog = s->catalog;
    s->candidate_of = PG_NEW(s->scratch, uint32_t, catalog->functions.count);
    for (uint32_t f = 0; s->candidate_of && f < catalog->functions.count; f++) {
        bool added = pg_side_has(catalog, s->step.after, f);
        if (added == pg_side_has(catalog, s->step.before, f))
            continue;
        struct candidate c = {&catalog->functions.items[f], f, .neighbours = {PG_NONE, PG_NONE}};
        if (!PG_PUSH(s->scratch, &s->candidates[added], c))
            return false;
        s->candidate_of[f] = (uint32_t)s->candidates[added].count;
    }
    for (size_t side = 0; side < 2 && s->candidates[0].count > 0 && s->candidates[1].count > 0; side++)
        if (!survey(s, side))
            return false;
    return s->candidate_of && pair_up(arena, s, renames);
}

bool pg_find_renames(struct pg_arena *arena, const struct pg_catalog *catalog, struct pg_renames *renames)
{
    bool ok = true;
    *renames = (struct pg_renames){0};
    for (size_t side = 1; ok && catalog->options->rename_metric && side < catalog->side_count; side++) {
        struct pg_arena scratch = {0};
        ok = find_at_step(arena, &(struct search){&scratch, catalog, .step = pg_step_of(catalog, side)}, renames);
        pg_arena_release(&scratch);
    }
    return ok;
}
