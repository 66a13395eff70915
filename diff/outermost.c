#include "diff/outermost.h"

/* Walks depth first, counting how often each symbol is on the current path. */
const bool *pg_find_outermost(struct pg_arena *arena, const struct pg_node *nodes, size_t node_count,
                              size_t symbol_count)
{
    struct pg_arena scratch = {0};
    bool *outermost = PG_NEW(arena, bool, node_count);
    uint32_t *first_child = outermost ? PG_NEW(&scratch, uint32_t, 2 * node_count + symbol_count) : NULL;
    if (!first_child)
        return NULL;
    uint32_t *next_sibling = first_child + node_count, *open = next_sibling + node_count;
    for (uint32_t n = (uint32_t)node_count; n-- > 1;) {
        next_sibling[n] = first_child[nodes[n].parent];
        first_child[nodes[n].parent] = n;
    }
    for (uint32_t n = first_child[PG_ROOT]; n != PG_ROOT;) {
        outermost[n] = open[nodes[n].symbol]++ == 0;
        if (first_child[n] != PG_ROOT) {
            n = first_child[n];
            continue;
        }
        for (; n != PG_ROOT; n = nodes[n].parent) {
            open[nodes[n].symbol]--;
            if (next_sibling[n] != PG_ROOT) {
                n = next_sibling[n];
                break;
            }
        }
    }
    pg_arena_release(&scratch);
    return outermost;
}
