/* The part of builder.h that takes whole stacks. Their values are kept in order of arrival, and sorted in the end. */
#include "base/bounds.h"
#include "base/minmax.h"
#include "model/builder.h"

uint32_t pg_builder_child(struct pg_builder *b, uint32_t parent, uint32_t symbol)
{
    if (parent == PG_NONE || symbol == PG_NONE)
        return PG_NONE;
    uint32_t child = pg_tree_child(b->arena, &b->tree, parent, symbol);
    if (child == PG_NONE)
        pg_tree_fail(&b->tree, b->err);
    return child;
}

uint32_t pg_builder_stack(struct pg_builder *b, const uint32_t *symbols, size_t count)
{
    uint32_t node = PG_ROOT;
    if (count == 0 || pg_tree_add_stacks(b->arena, &b->tree, &(struct pg_stacks){symbols, &count, 1}, &node))
        return node;
    pg_tree_fail(&b->tree, b->err);
    return PG_NONE;
}

bool pg_builder_add(struct pg_builder *b, uint32_t node, uint32_t metric, double value)
{
    if (node == PG_NONE || metric == PG_NONE || value == 0)
        return node != PG_NONE && metric != PG_NONE;
    size_t had = b->stack_of.capacity;
    if (!PG_RESERVE(b->arena, &b->stack_of, (size_t)node + 1))
        return pg_fail_memory(b->err);
    if (b->stack_of.capacity > had)
        memset(b->stack_of.items + had, 0, (b->stack_of.capacity - had) * sizeof *b->stack_of.items);
    uint32_t *stack = &b->stack_of.items[node];
    *stack = *stack > 0 ? *stack : ++b->stack_count;
    return pg_column_add(b, &b->values.items[metric].self, *stack - 1, value, 0);
}

bool pg_builder_check_depth(struct pg_builder *b)
{
    size_t count = b->tree.nodes.count;
    if (count <= PG_MAX_STACK_DEPTH)
        return true;
    uint64_t *depth = b->tree.hashes.items; /* the index has done its work */
    depth[PG_ROOT] = 0;
    for (size_t i = 1; i < count; i++) {
        depth[i] = depth[b->tree.nodes.items[i].parent] + 1;
        if (depth[i] > PG_MAX_STACK_DEPTH)
            return pg_fail(b->err, NULL, 0, "limit the profiler's stack depth", "a stack is deeper than %zu frames",
                           PG_MAX_STACK_DEPTH);
    }
    return true;
}

/* .NET's tools end every stack in a frame that only says what kind of time it was, and write that to any format. The
 * time is its caller's own. */
static bool lift_marked_time(struct pg_builder *b, uint32_t metric)
{
    uint32_t managed = pg_strings_find(&b->symbol_keys, PG_STR("CPU_TIME"));
    uint32_t unmanaged = pg_strings_find(&b->symbol_keys, PG_STR("UNMANAGED_CODE_TIME"));
    struct pg_column *self = &b->values.items[metric].self;
    size_t count = managed == PG_NONE && unmanaged == PG_NONE ? 0 : pg_min(b->tree.nodes.count, b->stack_of.capacity);
    for (size_t n = 1; n < count; n++) {
        struct pg_node node = b->tree.nodes.items[n];
        uint32_t stack = b->stack_of.items[n] - 1;
        if ((node.symbol != managed && node.symbol != unmanaged) || node.parent == PG_ROOT || stack >= self->count)
            continue;
        if (!pg_builder_add(b, node.parent, metric, self->items[stack]))
            return false;
        self->items[stack] = 0;
    }
    return true;
}

static bool sort_values(struct pg_builder *b, const struct pg_profile *profile, struct pg_column *given,
                        struct pg_values *values)
{
    struct pg_column sorted = {PG_NEW(b->arena, double, profile->stack_count), .count = profile->stack_count};
    if (!sorted.items || !pg_column_extend(b, given, b->stack_count, 0))
        return pg_fail_memory(b->err);
    for (size_t i = 0; i < sorted.count; i++)
        sorted.items[i] = given->items[b->stack_of.items[profile->stacks[i]] - 1];
    pg_arena_free(b->arena, given->items);
    *values = (struct pg_values){.total = pg_column_sum(&sorted), .stack_self = sorted.items};
    return true;
}

bool pg_builder_finish_stacks(struct pg_builder *b, struct pg_profile *profile, struct pg_values *values)
{
    for (uint32_t m = 0; m < b->metrics.count; m++)
        if (b->metrics.items[m].clocked && !lift_marked_time(b, m))
            return false;
    uint32_t *stacks = PG_NEW(b->arena, uint32_t, b->stack_count);
    if (!stacks)
        return pg_fail_memory(b->err);
    for (uint32_t n = 0, found = 0; found < b->stack_count; n++) { /* with no branch, as any node may be one */
        stacks[found] = n;
        found += b->stack_of.items[n] > 0;
    }
    profile->stacks = stacks;
    profile->stack_count = b->stack_count;
    for (size_t m = 0; m < b->metrics.count; m++)
        if (!sort_values(b, profile, &b->values.items[m].self, &values[m]))
            return false;
    pg_arena_free(b->arena, b->stack_of.items);
    return true;
}
