#include "report/layout/paths.h"

enum { NOTABLE_PER_TOP = 2, WHOLE_PER_TOP = 8, MOST_NOTABLE = 2000, LONG_CHAIN = 6 };

static bool start_values(struct pg_arena *arena, size_t sides, size_t count, struct pg_values_by_side *values)
{
    *values = (struct pg_values_by_side){PG_NEW(arena, const double *, sides), PG_NEW(arena, const double *, sides),
                                         sides, count};
    return !arena->failed;
}

bool pg_function_values(struct pg_arena *arena, const struct pg_result *result, const struct pg_figures *figures,
                        struct pg_values_by_side *values)
{
    if (!start_values(arena, result->side_count, result->alignment.function_count, values))
        return false;
    for (size_t side = 0; side < result->side_count; side++) {
        values->self[side] = figures->sides[side].function_self;
        values->inclusive[side] = figures->sides[side].function_inclusive;
    }
    return true;
}

bool pg_path_values(struct pg_arena *arena, const struct pg_result *result, const struct pg_figures *figures,
                    struct pg_values_by_side *values)
{
    if (!start_values(arena, result->side_count, result->alignment.node_count, values))
        return false;
    for (size_t side = 0; side < result->side_count; side++) {
        values->self[side] = pg_figures_node_self(arena, figures, side);
        values->inclusive[side] = figures->sides[side].node_inclusive;
    }
    return !arena->failed;
}

/* The largest difference between the first side and a later one, or the value of the only side. 0 if unknown. */
static double weight_at(const double *const *sides, size_t side_count, uint32_t node)
{
    double base = pg_value_at(sides[0], node), largest = side_count == 1 && base > 0 ? base : 0;
    for (size_t side = 1; side < side_count; side++) {
        double change = fabs(pg_value_at(sides[side], node) - base);
        if (change > largest)
            largest = change;
    }
    return largest;
}

struct weighed {
    double weight;
    uint32_t node;
};

static int lightest_first(const void *left, const void *right, void *alignment)
{
    const struct weighed *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return pg_node_order(alignment, b->node, a->node);
}

static bool outweighs(const struct pg_alignment *alignment, const struct pg_values_by_side *values, struct weighed a,
                      uint32_t b)
{
    double weight = weight_at(values->self, values->side_count, b);
    return a.weight != weight ? a.weight > weight : pg_node_order(alignment, a.node, b) < 0;
}

size_t pg_notable_paths(const struct pg_alignment *alignment, const struct pg_values_by_side *values, uint32_t *nodes,
                        size_t limit)
{
    size_t count = 0;
    for (uint32_t node = 1; node < values->count && limit > 0; node++) {
        struct weighed next = {weight_at(values->self, values->side_count, node), node};
        if (next.weight == 0 || (count == limit && !outweighs(alignment, values, next, nodes[limit - 1])))
            continue;
        size_t at = count < limit ? count++ : limit - 1;
        for (; at > 0 && outweighs(alignment, values, next, nodes[at - 1]); at--)
            nodes[at] = nodes[at - 1];
        nodes[at] = node;
    }
    return count;
}

enum role { LEFT_OUT, ON_THE_WAY, CHOSEN };

/* PG_ROOT stands for no child and no sibling. */
struct link {
    uint32_t child, sibling;
    enum role role;
};

static void choose(struct pg_arena *arena, const struct pg_alignment *alignment, const struct pg_values_by_side *values,
                   size_t top, struct link *links)
{
    if (top == 0 || alignment->node_count / WHOLE_PER_TOP < top) {
        for (size_t node = 1; node < alignment->node_count; node++)
            links[node].role = CHOSEN;
        return;
    }
    size_t limit = top < MOST_NOTABLE / NOTABLE_PER_TOP ? top * NOTABLE_PER_TOP : MOST_NOTABLE;
    uint32_t *notable = PG_NEW(arena, uint32_t, limit);
    size_t count = notable ? pg_notable_paths(alignment, values, notable, limit) : 0;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t node = notable[i]; node != PG_ROOT && !links[node].role; node = alignment->nodes[node].parent)
            links[node].role = ON_THE_WAY;
        links[notable[i]].role = CHOSEN;
    }
}

static void link_up(struct pg_arena *arena, const struct pg_alignment *alignment,
                    const struct pg_values_by_side *values, struct link *links)
{
    PG_VEC(struct weighed) order = {0};
    for (uint32_t node = 1; node < alignment->node_count; node++)
        if (links[node].role &&
            !PG_PUSH(arena, &order, (struct weighed){weight_at(values->inclusive, values->side_count, node), node}))
            return;
    pg_sort_with(order.items, order.count, sizeof *order.items, lightest_first, alignment);
    for (size_t i = 0; i < order.count; i++) {
        uint32_t node = order.items[i].node, parent = alignment->nodes[node].parent;
        links[node].sibling = links[parent].child;
        links[parent].child = node;
    }
}

static bool only_passes_on(const struct link *links, uint32_t node)
{
    return links[node].role == ON_THE_WAY && links[links[node].child].sibling == PG_ROOT;
}

/* Adds the node's line and, if a long chain hangs from it, one line for that. Returns the line to go on from. */
static struct pg_outline_line add_lines(struct pg_arena *arena, const struct link *links, struct pg_outline_line line,
                                        struct pg_outline *outline)
{
    (void)PG_PUSH(arena, outline, line);
    struct pg_outline_line next = {links[line.node].child, line.depth + 1, 0}, chain = next;
    if (!only_passes_on(links, line.node))
        return next;
    for (; only_passes_on(links, chain.node) && only_passes_on(links, links[chain.node].child); chain.skipped++)
        chain.node = links[chain.node].child;
    if (chain.skipped < LONG_CHAIN)
        return next;
    (void)PG_PUSH(arena, outline, chain);
    return (struct pg_outline_line){chain.node, chain.depth + 1, 0};
}

bool pg_outline_of(struct pg_arena *arena, const struct pg_alignment *alignment, const struct pg_values_by_side *values,
                   size_t top, struct pg_outline *outline)
{
    *outline = (struct pg_outline){0};
    struct link *links = PG_NEW(arena, struct link, alignment->node_count);
    if (!links)
        return false;
    choose(arena, alignment, values, top, links);
    link_up(arena, alignment, values, links);
    struct pg_outline pending = {0};
    (void)PG_PUSH(arena, &pending, (struct pg_outline_line){links[PG_ROOT].child, 0, 0});
    while (pending.count > 0 && !arena->failed) {
        struct pg_outline_line line = pending.items[--pending.count];
        if (line.node == PG_ROOT)
            continue;
        (void)PG_PUSH(arena, &pending, (struct pg_outline_line){links[line.node].sibling, line.depth, 0});
        (void)PG_PUSH(arena, &pending, add_lines(arena, links, line, outline));
    }
    return !arena->failed;
}
