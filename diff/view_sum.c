/* Picks a column's entries, and adds entries up into all the columns that hold them. */
#include "diff/view.h"

static size_t choose_among(const uint32_t *entries, size_t count, const bool *gone, struct pg_set *chosen)
{
    for (size_t i = 0; i < count; i++)
        if (!gone[entries[i]])
            pg_set_add(chosen, entries[i]);
    return count + 1;
}

size_t pg_view_choose(const struct pg_view *view, uint32_t column, const bool *gone, struct pg_set *chosen)
{
    pg_set_clear(chosen);
    if (pg_is_part(view, column)) {
        const uint32_t *starts = view->entries_of_part.starts + column;
        return choose_among(view->entries_of_part.ids + starts[0], starts[1] - starts[0], gone, chosen);
    }
    size_t steps = 0;
    bool path = pg_is_path(view, column);
    const struct pg_groups *frames = path ? &view->frames_of_path : &view->frames_of_label;
    uint32_t key = path ? column : view->columns.items[column].label;
    PG_FOR_GROUP (f, frames, key) {
        const struct pg_frame *frame = &view->frames[*f];
        bool counts = path || *f == PG_ROOT || view->outermost[*f];
        steps += choose_among(view->depth_first + frame->first_entry, counts ? frame->entry_count : 0, gone, chosen);
    }
    return steps;
}

/* One run's entries at a time are added to their frames, which then hand their sums up. Only the frames that these
 * entries have are visited, so that many runs cost no more than their sum. */
struct adder {
    const struct pg_view *view;
    double *matrix;
    struct pg_set *filled; /* may be NULL */
    uint32_t run;
    size_t touched, steps;
};

static inline void add_to(struct adder *a, uint32_t column, double value)
{
    a->matrix[column * a->view->width + a->run] += value;
    if (a->filled)
        pg_set_add(a->filled, column);
}

/* Lists `frame` and those of its ancestors that are not listed yet, keeping parents before their children. */
static void touch(struct adder *a, uint32_t frame)
{
    const struct pg_view *view = a->view;
    size_t first = a->touched;
    for (; frame != PG_ROOT && !view->marks[frame]; frame = view->tree.nodes.items[frame].parent) {
        view->marks[frame] = true;
        view->touched[a->touched++] = frame;
    }
    for (size_t i = first, j = a->touched; i + 1 < j; i++) {
        uint32_t held = view->touched[i];
        view->touched[i] = view->touched[--j];
        view->touched[j] = held;
    }
}

static void finish_run(struct adder *a)
{
    const struct pg_view *view = a->view;
    a->steps += a->touched;
    while (a->touched > 0) {
        uint32_t frame = view->touched[--a->touched];
        struct pg_node node = view->tree.nodes.items[frame];
        double sum = view->sums[frame];
        view->sums[node.parent] += sum;
        if (view->outermost[frame])
            add_to(a, pg_inclusive_column(view, node.symbol), sum);
        if (view->frames[frame].path != PG_NONE)
            add_to(a, view->frames[frame].path, sum);
        view->sums[frame] = 0;
        view->marks[frame] = false;
    }
    add_to(a, pg_inclusive_column(view, 0), view->sums[PG_ROOT]);
    view->sums[PG_ROOT] = 0;
}

static void add_entry(struct adder *a, const struct pg_entry *entry)
{
    if (entry->run != a->run)
        finish_run(a);
    a->run = entry->run;
    add_to(a, entry->part, entry->value);
    a->view->sums[entry->frame] += entry->value;
    touch(a, entry->frame);
    a->steps++;
}

void pg_view_sum_all(const struct pg_view *view, double *matrix)
{
    struct adder a = {.view = view, .matrix = memset(matrix, 0, view->columns.count * view->width * sizeof *matrix)};
    for (size_t e = 0; e < view->entries.count; e++)
        add_entry(&a, &view->entries.items[e]);
    finish_run(&a);
}

size_t pg_view_sum(const struct pg_view *view, const struct pg_set *chosen, double *matrix, struct pg_set *filled)
{
    struct adder a = {.view = view, .matrix = matrix, .filled = filled};
    PG_FOR_SET (column, filled) {
        memset(matrix + column * view->width, 0, view->width * sizeof *matrix);
        a.steps += view->width;
    }
    pg_set_clear(filled);
    PG_FOR_SET (e, chosen)
        add_entry(&a, &view->entries.items[e]);
    finish_run(&a);
    return a.steps;
}
