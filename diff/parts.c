#include "diff/parts.h"

/* Shares of the total. A larger subtree is cut further, and smaller ones are lumped into a few parts. */
static const double GREATEST_PART = 0.2, LEAST_PART = 0.005;
enum { LUMPS = 16, MOST_PARTS = 400 };

/* Gives each node the part that takes its self value, and returns how many there are. */
static uint32_t divide_into_parts(const struct pg_figures *figures, uint32_t *of_function, uint32_t *of_node)
{
    const struct pg_alignment *a = figures->alignment;
    const struct pg_side_figures *all = &figures->sides[0];
    uint32_t count = LUMPS;
    for (size_t n = 1; n < a->node_count; n++) {
        uint32_t parent = a->nodes[n].parent, function = a->nodes[n].symbol;
        if (all->node_inclusive[parent] <= GREATEST_PART * all->total) {
            of_node[n] = of_node[parent];
            continue;
        }
        if (of_function[function] == 0 && all->node_inclusive[n] > LEAST_PART * all->total && count < MOST_PARTS)
            of_function[function] = count++;
        of_node[n] = of_function[function] ? of_function[function] : function % LUMPS;
    }
    return count;
}

bool pg_parts_of(struct pg_arena *arena, const struct pg_figures *figures, struct pg_parts *parts)
{
    const struct pg_aligned_side *side = &figures->alignment->sides[0];
    *parts = (struct pg_parts){0};
    if (!figures->sides[0].node_inclusive)
        return true;
    uint32_t *of_function = PG_NEW(arena, uint32_t, figures->alignment->function_count);
    uint32_t *of_node = PG_NEW(arena, uint32_t, figures->alignment->node_count);
    if (!of_function || !of_node)
        return false;
    size_t count = divide_into_parts(figures, of_function, of_node);
    double *rows = PG_NEW(arena, double, count * side->run_count);
    if (!rows)
        return false;
    for (size_t r = 0; r < side->run_count; r++) {
        const struct pg_aligned_run *run = &side->runs[r];
        const double *self = run->profile->values[pg_profile_find_metric(run->profile, figures->metric.name)].self;
        for (size_t n = 0; n < run->profile->node_count; n++)
            if (self[n] > 0 && run->nodes[n] != PG_NONE)
                rows[of_node[run->nodes[n]] * side->run_count + r] += self[n];
    }
    *parts = (struct pg_parts){rows, count};
    return true;
}
