#include "diff/align/steps.h"

struct aligner {
    struct pg_arena *arena, *scratch;
    struct pg_catalog *catalog;
    struct pg_tree tree;
    uint8_t **fates;
    PG_VEC(uint32_t) map; /* per node of one run */
    struct pg_error *err;
};

static bool map_run(struct aligner *a, const struct pg_catalog_run *run, const uint8_t *fates, uint32_t *stacks)
{
    const struct pg_profile *p = run->profile;
    if (!PG_RESERVE(a->scratch, &a->map, p->node_count))
        return pg_fail_memory(a->err);
    uint32_t *nodes = a->map.items;
    for (size_t n = 1; n < p->node_count; n++)
        nodes[n] = fates && !(fates[n] & PG_FATE_FRAME) ? PG_NONE : run->functions[p->nodes[n].symbol];
    if (!pg_tree_merge(a->arena, &a->tree, p->nodes, p->node_count, nodes))
        return pg_tree_fail(&a->tree, a->err);
    for (size_t s = 0; s < p->stack_count; s++)
        stacks[s] = fates && !(fates[p->stacks[s]] & PG_FATE_COUNTS) ? PG_NONE : nodes[p->stacks[s]];
    return true;
}

static bool map_runs(struct aligner *a, struct pg_alignment *alignment)
{
    const struct pg_catalog *catalog = a->catalog;
    const struct pg_side *sides = catalog->sides;
    struct pg_aligned_run *runs = PG_NEW(a->arena, struct pg_aligned_run, catalog->run_count);
    struct pg_aligned_side *aligned = PG_NEW(a->arena, struct pg_aligned_side, catalog->side_count);
    if (!runs || !aligned || !pg_tree_init(a->arena, &a->tree) ||
        !pg_tree_reserve(a->arena, &a->tree, 2 * catalog->runs[0].profile->node_count))
        return pg_fail_memory(a->err);
    for (size_t r = 0; r < catalog->run_count; r++) {
        const struct pg_catalog_run *run = &catalog->runs[r];
        uint32_t *stacks = PG_NEW(a->arena, uint32_t, run->profile->stack_count);
        if (!stacks)
            return pg_fail_memory(a->err);
        if (!map_run(a, run, a->fates ? a->fates[r] : NULL, stacks))
            return false;
        runs[r] = (struct pg_aligned_run){run->profile, run->functions, stacks};
        alignment->estimated_paths |= !run->profile->has_stacks && !run->profile->results && a->tree.nodes.count > 1;
    }
    for (size_t s = 0; s < catalog->side_count; s++)
        aligned[s] = (struct pg_aligned_side){sides[s].label, runs + catalog->side_starts[s], sides[s].run_count};
    alignment->sides = aligned;
    alignment->side_count = catalog->side_count;
    return pg_tree_seal(a->arena, &a->tree) || pg_fail_memory(a->err);
}

static bool align(struct aligner *a, const struct pg_renames *renames, struct pg_alignment *alignment)
{
    struct pg_catalog *catalog = a->catalog;
    const struct pg_align_options *options = catalog->options;
    if (!pg_merge_renames(catalog, renames) || !pg_filter_stacks(a->arena, a->scratch, catalog, &a->fates) ||
        (a->fates && !pg_catalog_compact(catalog)))
        return pg_fail_memory(a->err);
    pg_apply_ownership(catalog);
    *alignment = (struct pg_alignment){.functions = catalog->functions.items,
                                       .function_count = catalog->functions.count,
                                       .day_count = options->day_count,
                                       .filtered = options->drop.count + options->focus.count + options->root.count > 0,
                                       .warnings = catalog->warnings.items,
                                       .warning_count = catalog->warnings.count};
    if (!map_runs(a, alignment))
        return false;
    alignment->nodes = a->tree.nodes.items;
    alignment->node_count = a->tree.nodes.count;
    alignment->outermost =
        pg_find_outermost(a->arena, alignment->nodes, alignment->node_count, alignment->function_count);
    return alignment->outermost || pg_fail_memory(a->err);
}

bool pg_align(struct pg_arena *arena, struct pg_catalog *catalog, const struct pg_renames *renames,
              struct pg_alignment *alignment, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct aligner a = {.arena = arena, .scratch = &scratch, .catalog = catalog, .err = err};
    bool ok = align(&a, renames, alignment);
    pg_arena_release(&scratch);
    return ok;
}

int pg_function_order(const struct pg_function *a, const struct pg_function *b)
{
    int order = a == b ? 0 : strcmp(a->name, b->name);
    return order || a == b ? order : strcmp(a->module, b->module);
}

/* From the leaves up, and only so far that comparing the levels of a deep recursion stays cheap. Two nodes that are
 * alike that far are nearly always on one stack, where the lower number is the nearer to the root. */
int pg_node_order(const struct pg_alignment *alignment, uint32_t a, uint32_t b)
{
    enum { MOST_LEVELS = 256 };
    const struct pg_node *nodes = alignment->nodes;
    for (size_t level = 0; a != b && a != PG_ROOT && b != PG_ROOT && level < MOST_LEVELS; level++) {
        int order = pg_function_order(&alignment->functions[nodes[a].symbol], &alignment->functions[nodes[b].symbol]);
        if (order != 0)
            return order;
        a = nodes[a].parent;
        b = nodes[b].parent;
    }
    return (a > b) - (a < b);
}

bool pg_path_to(struct pg_arena *arena, const struct pg_alignment *alignment, uint32_t node, struct pg_path *path)
{
    size_t length = 0;
    for (uint32_t n = node; n != PG_ROOT; n = alignment->nodes[n].parent)
        length++;
    uint32_t *functions = PG_NEW(arena, uint32_t, length);
    if (!functions)
        return false;
    *path = (struct pg_path){functions, length};
    for (uint32_t n = node; n != PG_ROOT; n = alignment->nodes[n].parent)
        functions[--length] = alignment->nodes[n].symbol;
    return true;
}
