#include "track/chain.h"

#include "runs/scale.h"
#include "stats/mean.h"
#include "stats/setup.h"
#include "track/shares.h"

#include <math.h>

/* A mean of logs, whose weight counts rounds. */
struct estimate {
    double sum, weight;
};

/* A commit, which may be a reference and may have lost its own record. */
struct node {
    bool is_reference, follows; /* the second: it was recorded with some other commit as its reference */
    uint32_t chain;             /* from 1, once it is placed; only references are */
    double level;               /* the log of its total over that of the chain's first reference */
    struct estimate own, links; /* of its level: from its records, and from those that it is the reference of */
};

/* The rounds of one commit with one reference. They stand together among all rounds. */
struct edge {
    uint32_t commit, reference;
    size_t side, first;
    struct estimate ratio;
};

struct chaining {
    struct pg_arena *arena, scratch;
    struct pg_strings names;
    struct node *nodes;
    PG_VEC(struct edge) edges;
    PG_VEC(struct pg_paired_run) rounds;
    PG_VEC(uint32_t) order; /* of placing */
    uint32_t chain_count;
};

static void add(struct estimate *estimate, double value, double weight)
{
    estimate->sum += value * weight;
    estimate->weight += weight;
}

static double mean_of(struct estimate estimate)
{
    return estimate.sum / estimate.weight;
}

/* An exact count depends on the runner's compiler and libraries. Sampled bytes would only gain the reference's noise.
 */
static bool is_paired(const struct pg_profile *run, const struct pg_run_origin *origin, size_t m)
{
    return origin->reference && (run->metrics[m].clocked || run->metrics[m].noise == PG_NOISE_EXACT) &&
           isnormal(run->values[m].total / origin->totals[m]);
}

static bool add_round(struct chaining *c, const char *commit, size_t side, struct pg_paired_run round)
{
    struct edge edge = {pg_strings_intern(&c->scratch, &c->names, pg_str_of(commit)),
                        pg_strings_intern(&c->scratch, &c->names, pg_str_of(round.origin->reference)), side,
                        .first = c->rounds.count};
    size_t last = c->edges.count - 1;
    bool goes_on =
        c->edges.count > 0 && c->edges.items[last].side == side && c->edges.items[last].reference == edge.reference;
    if (!goes_on && !PG_PUSH(&c->scratch, &c->edges, edge))
        return false;
    add(&c->edges.items[c->edges.count - 1].ratio,
        log((*round.run)->values[round.metric].total / round.origin->totals[round.metric]), 1);
    return PG_PUSH(&c->scratch, &c->rounds, round) && !c->scratch.failed;
}

/* Fills `sides` with lists of the same runs, whose places the rounds point at. */
static bool list_rounds(struct chaining *c, const struct pg_track *track, const char *metric, struct pg_side *sides)
{
    for (size_t i = 0; i < track->count; i++) {
        const struct pg_side *side = &track->sides[i];
        const struct pg_profile **runs = PG_NEW(c->arena, const struct pg_profile *, side->run_count);
        if (!runs)
            return false;
        sides[i] = (struct pg_side){side->label, runs, side->run_count};
        for (size_t r = 0; r < side->run_count; r++) {
            runs[r] = side->runs[r];
            struct pg_paired_run round = {&runs[r], &track->entries[i].origins[r],
                                          pg_profile_find_metric(runs[r], metric)};
            if (is_paired(runs[r], round.origin, round.metric) && !add_round(c, track->entries[i].commit, i, round))
                return false;
        }
    }
    c->nodes = PG_NEW(&c->scratch, struct node, c->names.list.count);
    for (size_t e = 0; c->nodes && e < c->edges.count; e++) {
        const struct edge *edge = &c->edges.items[e];
        c->nodes[edge->reference].is_reference = true;
        c->nodes[edge->commit].follows |= edge->commit != edge->reference;
    }
    return c->nodes != NULL;
}

/* What the references that are placed say about the others. A link through a third commit has the error of both. */
static void weigh(const struct chaining *c)
{
    for (size_t n = 0; n < c->names.list.count; n++)
        c->nodes[n].own = c->nodes[n].links = (struct estimate){0};
    for (size_t e = 0; e < c->edges.count; e++) {
        const struct edge *edge = &c->edges.items[e];
        const struct node *reference = &c->nodes[edge->reference];
        if (reference->chain)
            add(&c->nodes[edge->commit].own, reference->level + mean_of(edge->ratio), edge->ratio.weight);
    }
    for (size_t e = 0; e < c->edges.count; e++) {
        const struct edge *edge = &c->edges.items[e];
        const struct node *commit = &c->nodes[edge->commit];
        struct estimate *links = &c->nodes[edge->reference].links;
        if (commit->chain)
            add(links, commit->level - mean_of(edge->ratio), edge->ratio.weight);
        else if (commit->own.weight > 0 && edge->commit != edge->reference)
            add(links, mean_of(commit->own) - mean_of(edge->ratio),
                1 / (1 / edge->ratio.weight + 1 / commit->own.weight));
    }
}

static double evidence_of(const struct node *node)
{
    return node->own.weight + node->links.weight;
}

/* The best known comes next. If nothing is known of any, one that follows no other starts a chain. */
static bool place_references(struct chaining *c)
{
    for (;;) {
        struct node *next = NULL;
        weigh(c);
        for (struct node *node = c->nodes; node < c->nodes + c->names.list.count; node++)
            if (node->is_reference && !node->chain &&
                (!next || evidence_of(node) > evidence_of(next) ||
                 (evidence_of(next) == 0 && next->follows && !node->follows)))
                next = node;
        if (!next)
            return true;
        double evidence = evidence_of(next);
        next->level = evidence > 0 ? (next->own.sum + next->links.sum) / evidence : 0;
        next->chain = evidence > 0 ? c->chain_count : ++c->chain_count;
        if (!PG_PUSH(&c->scratch, &c->order, (uint32_t)(next - c->nodes)))
            return false;
    }
}

static size_t end_of(const struct edge *edge)
{
    return edge->first + (size_t)edge->ratio.weight;
}

/* The log of what the chain's first reference would have cost in this round. */
static double pace_of(const struct chaining *c, const struct edge *edge, size_t round)
{
    const struct pg_paired_run *r = &c->rounds.items[round];
    return log(r->origin->totals[r->metric]) - c->nodes[edge->reference].level;
}

static bool scale_run(struct pg_arena *arena, const struct pg_paired_run *round, double log_factor)
{
    double factor = fabs(log_factor) < PG_ROUNDING ? 1 : exp(log_factor);
    if (isnormal((*round->run)->values[round->metric].total * factor))
        *round->run = pg_scale_run(arena, *round->run, NAN, factor);
    return *round->run != NULL;
}

static bool scale_chain(struct chaining *c, uint32_t chain, double *paces)
{
    const struct edge *end = c->edges.items + c->edges.count;
    size_t count = 0;
    for (const struct edge *edge = c->edges.items; edge < end; edge++)
        for (size_t r = edge->first; c->nodes[edge->reference].chain == chain && r < end_of(edge); r++)
            paces[count++] = pace_of(c, edge, r);
    double usual = pg_median(paces, count);
    for (const struct edge *edge = c->edges.items; edge < end; edge++)
        for (size_t r = edge->first; c->nodes[edge->reference].chain == chain && r < end_of(edge); r++)
            if (!scale_run(c->arena, &c->rounds.items[r], usual - pace_of(c, edge, r)))
                return false;
    return true;
}

/* In the order of placing, so that a reference's own runs are settled before they serve as the model. */
static bool settle_shares(struct chaining *c)
{
    bool *settled = PG_NEW(&c->scratch, bool, c->edges.count), ok = settled != NULL;
    for (size_t i = 0; ok && i < c->order.count; i++) {
        struct pg_paired_runs own = {0}, paired = {0};
        for (size_t e = 0; e < c->edges.count; e++) {
            const struct edge *edge = &c->edges.items[e];
            bool is_own = settled[e] && edge->commit == c->order.items[i];
            bool is_its = edge->reference == c->order.items[i];
            for (size_t r = edge->first; (is_own || is_its) && r < end_of(edge); r++)
                (void)PG_PUSH(&c->scratch, is_own ? &own : &paired, c->rounds.items[r]);
            settled[e] |= is_its;
        }
        ok = !c->scratch.failed && pg_line_up_shares(c->arena, &own, &paired);
    }
    return ok;
}

static bool describe(struct chaining *c, size_t count, struct pg_chain *chain)
{
    double *relative = PG_NEW(c->arena, double, count);
    uint32_t *chains = PG_NEW(&c->scratch, uint32_t, count);
    if (!relative || !chains)
        return false;
    for (size_t i = 0; i < count; i++)
        relative[i] = NAN;
    for (size_t e = 0; e < c->edges.count; e++) {
        const struct edge *edge = &c->edges.items[e];
        relative[edge->side] = exp(mean_of(c->nodes[edge->commit].own));
        chains[edge->side] = c->nodes[edge->reference].chain;
    }
    for (size_t i = 1; i < count; i++)
        chain->last_break = chains[i] != chains[i - 1] ? i : chain->last_break;
    chain->relative = relative;
    chain->whole = chains[0] != 0 && chain->last_break == 0;
    return true;
}

/* So that nothing corrects for the machine a second time, or blames it. */
static bool forget_the_clock(const struct chaining *c)
{
    for (size_t r = 0; r < c->rounds.count; r++) {
        const struct pg_paired_run *round = &c->rounds.items[r];
        struct pg_profile *run = PG_NEW(c->arena, struct pg_profile, 1);
        struct pg_metric *metrics = PG_NEW(c->arena, struct pg_metric, (*round->run)->metric_count);
        if (!run || !metrics)
            return false;
        *run = **round->run;
        run->metrics = memcpy(metrics, run->metrics, run->metric_count * sizeof *metrics);
        metrics[round->metric].clocked = false;
        *round->run = run;
    }
    return true;
}

bool pg_line_up(struct pg_arena *arena, const struct pg_track *track, const char *metric, struct pg_chain *chain)
{
    struct chaining c = {.arena = arena};
    struct pg_side *sides = PG_NEW(arena, struct pg_side, track->count);
    *chain = (struct pg_chain){.sides = sides};
    bool ok = sides && list_rounds(&c, track, metric, sides) && place_references(&c);
    double *paces = PG_NEW(&c.scratch, double, c.rounds.count);
    for (uint32_t id = 1; ok && id <= c.chain_count; id++)
        ok = paces && scale_chain(&c, id, paces);
    ok = ok && settle_shares(&c) && describe(&c, track->count, chain) && (!chain->whole || forget_the_clock(&c));
    pg_arena_release(&c.scratch);
    return ok;
}
