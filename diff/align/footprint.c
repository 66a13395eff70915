#include "diff/align/footprint.h"

#include "diff/measure/figures.h"

#include <math.h>

struct collector {
    struct pg_arena *arena;
    const bool *alone;
    struct pg_side_footprints *out;
    PG_VEC(struct pg_link) links;
    struct pg_idmap link_ids[2];
    uint32_t *last_run; /* per function, from 1 */
};

/* A node of one run, as far as it matters here. */
struct spot {
    double inclusive;
    uint32_t function; /* its own, or for a hidden frame its caller's */
    uint32_t host;     /* the nearest function on both sides, itself included */
};

static bool add_link(struct collector *c, struct pg_link link)
{
    uint64_t key = pg_pair_key(link.function, link.neighbour);
    uint32_t id = pg_idmap_get(&c->link_ids[link.is_callee], key);
    if (id < c->links.count) {
        c->links.items[id].cost += link.cost;
        return true;
    }
    return pg_idmap_put(c->arena, &c->link_ids[link.is_callee], key, (uint32_t)c->links.count) &&
           PG_PUSH(c->arena, &c->links, link);
}

static bool is_alone(const struct collector *c, uint32_t function)
{
    return function != PG_NONE && c->alone[function];
}

static void fill_spots(const struct collector *c, const struct pg_catalog_run *run, const double *self,
                       struct spot *spots)
{
    const struct pg_profile *p = run->profile;
    spots[PG_ROOT] = (struct spot){self[PG_ROOT], PG_NONE, PG_NONE};
    for (size_t n = 1; n < p->node_count; n++) {
        struct spot parent = spots[p->nodes[n].parent];
        uint32_t f = run->functions[p->nodes[n].symbol];
        spots[n] =
            (struct spot){self[n], f == PG_NONE ? parent.function : f, f == PG_NONE || c->alone[f] ? parent.host : f};
    }
    for (size_t n = p->node_count; n-- > 1;)
        spots[p->nodes[n].parent].inclusive += spots[n].inclusive;
}

static bool collect_run(struct collector *c, const struct pg_catalog_run *run, size_t metric, uint32_t number,
                        double weight, struct spot *spots)
{
    const struct pg_profile *p = run->profile;
    const double *self = p->values[metric].self;
    double quantum = pg_run_quantum(p, metric);
    bool counted = p->metrics[metric].noise == PG_NOISE_SAMPLED && quantum > 0, ok = true;
    fill_spots(c, run, self, spots);
    c->out->total += spots[PG_ROOT].inclusive * weight;
    for (size_t n = 1; ok && n < p->node_count; n++) {
        struct spot parent = spots[p->nodes[n].parent];
        uint32_t f = spots[n].function;
        double inclusive = spots[n].inclusive * weight;
        if (f == PG_NONE || inclusive == 0)
            continue;
        c->out->self[f] += self[n] * weight;
        if (c->alone[f])
            ok = add_link(c, (struct pg_link){f, PG_NONE, true, self[n] * weight});
        if (f == parent.function)
            continue;
        if (is_alone(c, parent.function))
            ok = ok && add_link(c, (struct pg_link){parent.function, c->alone[f] ? PG_NONE : f, true, inclusive});
        if (!c->alone[f])
            continue;
        struct pg_footprint *print = &c->out->prints[f];
        print->inclusive += inclusive;
        print->nested += is_alone(c, parent.function) ? inclusive : 0;
        print->samples += counted ? spots[n].inclusive / quantum : INFINITY;
        print->runs += c->last_run[f] != number;
        c->last_run[f] = number;
        ok = ok && add_link(c, (struct pg_link){f, parent.host, false, inclusive});
    }
    return ok;
}

static int compare_links(const void *left, const void *right)
{
    const struct pg_link *a = left, *b = right;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    if (a->is_callee != b->is_callee)
        return a->is_callee ? 1 : -1;
    return (a->neighbour > b->neighbour) - (a->neighbour < b->neighbour);
}

static void hand_out_links(struct collector *c)
{
    pg_sort(c->links.items, c->links.count, sizeof *c->links.items, compare_links);
    double heaviest = 0;
    for (size_t i = 0; i < c->links.count; i++) {
        const struct pg_link *link = &c->links.items[i];
        struct pg_footprint *print = &c->out->prints[link->function];
        if (print->link_count++ == 0) {
            print->links = link;
            heaviest = 0;
        }
        if (!link->is_callee && link->cost > heaviest) {
            heaviest = link->cost;
            print->main_caller = link->neighbour;
        }
    }
}

bool pg_footprints_of(struct pg_arena *arena, const struct pg_catalog *catalog, size_t side, const char *metric,
                      const bool *alone, struct pg_side_footprints *footprints)
{
    size_t count = catalog->functions.count, first = catalog->side_starts[side], end = catalog->side_starts[side + 1];
    *footprints =
        (struct pg_side_footprints){0, PG_NEW(arena, double, count), PG_NEW(arena, struct pg_footprint, count)};
    struct collector c = {
        .arena = arena, .alone = alone, .out = footprints, .last_run = PG_NEW(arena, uint32_t, count)};
    size_t most_nodes = 1;
    for (size_t r = first; r < end; r++)
        most_nodes =
            catalog->runs[r].profile->node_count > most_nodes ? catalog->runs[r].profile->node_count : most_nodes;
    struct spot *spots = pg_arena_resize(arena, NULL, most_nodes, sizeof *spots);
    bool ok = spots && !arena->failed;
    for (size_t r = first; ok && r < end; r++) {
        const struct pg_catalog_run *run = &catalog->runs[r];
        size_t index = pg_profile_find_metric(run->profile, metric);
        if (index != PG_NOT_FOUND && run->profile->values[index].self)
            ok = collect_run(&c, run, index, (uint32_t)r + 1, 1 / (double)(end - first), spots);
    }
    pg_arena_free(arena, spots);
    hand_out_links(&c);
    return ok;
}

static double cost_of_links(const struct pg_footprint *print, bool callees)
{
    double cost = 0;
    for (size_t i = 0; i < print->link_count; i++)
        cost += print->links[i].is_callee == callees ? print->links[i].cost : 0;
    return cost;
}

double pg_footprint_overlap(const struct pg_footprint *a, const struct pg_footprint *b, bool callees)
{
    double a_cost = cost_of_links(a, callees), b_cost = cost_of_links(b, callees), overlap = 0;
    for (size_t i = 0, j = 0; a_cost > 0 && b_cost > 0 && i < a->link_count && j < b->link_count;) {
        struct pg_link x = a->links[i], y = b->links[j];
        y.function = x.function;
        int order = compare_links(&x, &y);
        if (order == 0 && x.is_callee == callees)
            overlap += fmin(x.cost / a_cost, y.cost / b_cost);
        i += order <= 0;
        j += order >= 0;
    }
    return overlap;
}
