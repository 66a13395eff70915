#include "report/paths.h"

bool pg_path_values_of(struct pg_arena *arena, const struct pg_result *result, const struct pg_figures *figures,
                       struct pg_path_values *values)
{
    size_t sides = result->side_count;
    *values = (struct pg_path_values){PG_NEW(arena, const double *, sides), PG_NEW(arena, const double *, sides), sides,
                                      result->alignment.node_count};
    for (size_t side = 0; side < sides && !arena->failed; side++) {
        values->self[side] = pg_figures_node_self(arena, figures, side);
        values->inclusive[side] = figures->sides[side].node_inclusive;
    }
    return !arena->failed;
}

/* The largest difference between the first side and a later one; 0 if unknown. */
static double change_at(const double *const *sides, size_t side_count, uint32_t node)
{
    double largest = 0;
    for (size_t side = 1; side < side_count; side++) {
        double change = fabs(pg_value_at(sides[side], node) - pg_value_at(sides[0], node));
        if (change > largest)
            largest = change;
    }
    return largest;
}

size_t pg_most_changed_paths(const struct pg_path_values *values, uint32_t *nodes, size_t limit)
{
    size_t count = 0;
    double least = 0;
    for (uint32_t node = 1; node < values->node_count && limit > 0; node++) {
        double change = change_at(values->self, values->side_count, node);
        if (change <= least)
            continue;
        size_t at = count < limit ? count++ : limit - 1;
        for (; at > 0 && change_at(values->self, values->side_count, nodes[at - 1]) < change; at--)
            nodes[at] = nodes[at - 1];
        nodes[at] = node;
        if (count == limit)
            least = change_at(values->self, values->side_count, nodes[limit - 1]);
    }
    return count;
}
