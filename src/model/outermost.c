#include "model/outermost.h"

struct visit {
    uint32_t node, symbol;
    uint32_t end; /* the position after its subtree */
};

/* Lists the nodes depth first without following a link, since plain passes can overlap their cache misses. */
static void list_depth_first(const struct pg_node *nodes, size_t count, uint32_t *next, struct visit *order)
{
    for (size_t n = count; n-- > 1;) /* for now, the number of descendants */
        next[nodes[n].parent] += next[n] + 1;
    next[PG_ROOT] = 1;
    for (uint32_t n = 1; n < count; n++) { /* from here on, the position of the next child */
        uint32_t position = next[nodes[n].parent], end = position + next[n] + 1;
        order[position] = (struct visit){n, nodes[n].symbol, end};
        next[nodes[n].parent] = end;
        next[n] = position + 1;
    }
}

static bool flag_all(bool *outermost, const struct pg_node *nodes, size_t node_count, size_t symbol_count)
{
    struct pg_arena scratch = {0};
    uint32_t *next = PG_NEW(&scratch, uint32_t, node_count), *open_until = PG_NEW(&scratch, uint32_t, symbol_count);
    struct visit *order = pg_arena_resize(&scratch, NULL, node_count, sizeof *order);
    bool ok = next && open_until && order;
    if (ok)
        list_depth_first(nodes, node_count, next, order);
    for (uint32_t position = 1; ok && position < node_count; position++) {
        struct visit visit = order[position];
        outermost[visit.node] = position >= open_until[visit.symbol];
        if (outermost[visit.node])
            open_until[visit.symbol] = visit.end;
    }
    pg_arena_release(&scratch);
    return ok;
}

const bool *pg_find_outermost(struct pg_arena *arena, const struct pg_node *nodes, size_t node_count,
                              size_t symbol_count)
{
    bool *outermost = PG_NEW(arena, bool, node_count);
    return outermost && flag_all(outermost, nodes, node_count, symbol_count) ? outermost : NULL;
}

/* New nodes look up their own paths, until that has taken as long as one pass over the tree. */
bool pg_extend_outermost(struct pg_arena *arena, struct pg_outermost *flags, const struct pg_node *nodes,
                         size_t node_count, size_t symbol_count)
{
    if (!PG_RESERVE(arena, flags, node_count))
        return false;
    size_t n = flags->count;
    for (size_t steps = 0; n > 0 && n < node_count && steps < node_count; n++) {
        uint32_t above = nodes[n].parent;
        for (; above != PG_ROOT && nodes[above].symbol != nodes[n].symbol; steps++)
            above = nodes[above].parent;
        flags->items[n] = above == PG_ROOT;
    }
    flags->items[PG_ROOT] = false;
    flags->count = node_count;
    return n == node_count || flag_all(flags->items, nodes, node_count, symbol_count);
}
