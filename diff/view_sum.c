#include "diff/view.h"

void pg_view_choose(const struct pg_view *view, uint32_t column, const bool *gone, bool *chosen)
{
    const struct pg_entry *entries = view->entries.items;
    if (pg_is_part(view, column)) {
        for (size_t e = 0; e < view->entries.count; e++)
            chosen[e] = entries[e].part == column && !gone[e];
        return;
    }
    const struct pg_node *nodes = view->tree.nodes.items;
    uint32_t label = pg_is_path(view, column) ? PG_NONE : view->columns.items[column].label;
    bool *inside = view->marks;
    inside[PG_ROOT] = label == 0;
    for (size_t f = 1; f < view->tree.nodes.count; f++)
        inside[f] = inside[nodes[f].parent] || nodes[f].symbol == label || view->frames[f].path == column;
    for (size_t e = 0; e < view->entries.count; e++)
        chosen[e] = inside[entries[e].frame] && !gone[e];
    memset(inside, 0, view->tree.nodes.count * sizeof *inside);
}

/* Lists `frame` and those of its ancestors that are not listed yet, keeping parents before their children. */
static size_t touch(const struct pg_view *view, uint32_t frame, size_t count)
{
    size_t first = count;
    for (; frame != PG_ROOT && !view->marks[frame]; frame = view->tree.nodes.items[frame].parent) {
        view->marks[frame] = true;
        view->touched[count++] = frame;
    }
    for (size_t i = first, j = count; i + 1 < j; i++) {
        uint32_t held = view->touched[i];
        view->touched[i] = view->touched[--j];
        view->touched[j] = held;
    }
    return count;
}

/* Visits only the frames that this run has, so that many runs cost no more than their sum. */
static void sum_run(const struct pg_view *view, const bool *chosen, size_t run, double *matrix)
{
    size_t count = 0, width = view->width;
    for (size_t e = view->run_starts[run]; e < view->run_starts[run + 1]; e++) {
        if (chosen && !chosen[e])
            continue;
        const struct pg_entry *entry = &view->entries.items[e];
        matrix[entry->part * width + run] += entry->value;
        view->sums[entry->frame] += entry->value;
        count = touch(view, entry->frame, count);
    }
    while (count-- > 0) {
        uint32_t frame = view->touched[count];
        struct pg_node node = view->tree.nodes.items[frame];
        double sum = view->sums[frame];
        view->sums[node.parent] += sum;
        if (view->outermost[frame])
            matrix[pg_inclusive_column(view, node.symbol) * width + run] += sum;
        if (view->frames[frame].path != PG_NONE)
            matrix[view->frames[frame].path * width + run] += sum;
        view->sums[frame] = 0;
        view->marks[frame] = false;
    }
    matrix[pg_inclusive_column(view, 0) * width + run] = view->sums[PG_ROOT];
    view->sums[PG_ROOT] = 0;
}

void pg_view_sum(const struct pg_view *view, const bool *chosen, double *matrix)
{
    memset(matrix, 0, view->columns.count * view->width * sizeof *matrix);
    for (size_t run = 0; run < view->width; run++)
        sum_run(view, chosen, run, matrix);
}
