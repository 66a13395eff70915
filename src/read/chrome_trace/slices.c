#include "read/chrome_trace/slices.h"

#include <float.h>
#include <math.h>

#define MICROSECOND 1e-6

static int compare_slices(const void *left, const void *right)
{
    const struct pg_slice *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void sort_slices(struct pg_slice_list *list)
{
    size_t sorted = 1;
    while (sorted < list->count && compare_slices(&list->items[sorted - 1], &list->items[sorted]) <= 0)
        sorted++;
    if (sorted < list->count)
        pg_sort(list->items, list->count, sizeof *list->items, compare_slices);
}

static bool pair_edges(struct pg_json_reader *j, struct pg_slices *s, double trace_end)
{
    PG_VEC(size_t) open = {0};
    size_t begins = 0, pairs = 0;
    sort_slices(&s->edges);
    for (size_t i = 0; i < s->edges.count; i++) {
        struct pg_slice edge = s->edges.items[i];
        if (i > 0 && edge.thread != s->edges.items[i - 1].thread)
            open.count = 0;
        if (edge.symbol != PG_NONE) {
            begins++;
            edge.end = trace_end;
            if (!PG_JSON_PUSH(j, &open, s->whole.count) || !PG_JSON_PUSH(j, &s->whole, edge))
                return false;
        } else if (open.count > 0) {
            pairs++;
            s->whole.items[open.items[--open.count]].end = edge.start;
        }
    }
    size_t unclosed = begins - pairs, unopened = s->edges.count - begins - pairs;
    pg_arena_free(j->r->scratch, s->edges.items);
    s->edges = (struct pg_slice_list){0};
    return (unclosed == 0 ||
            pg_builder_warn(j->r->out, "slices that never end, counted to the end of the trace: %zu", unclosed)) &&
           (unopened == 0 || pg_builder_warn(j->r->out, "slices that end but never begin, left out: %zu", unopened));
}

struct open_slice {
    double end, self;
    uint32_t node;
};

struct nesting {
    struct pg_json_reader *j;
    uint32_t time, calls;
    PG_VEC(struct open_slice) open;
    double total, clipped;
};

/* A start plus a duration can come out a rounding error after the start of the next slice. */
static bool lies_after(const struct pg_slice *slice, double end)
{
    return slice->start >= end || (slice->end > end && end - slice->start <= 2 * DBL_EPSILON * fabs(end));
}

/* Closes the open slices that are over when `next` starts: all of them if it is NULL. */
static bool close_slices(struct nesting *n, const struct pg_slice *next)
{
    for (; n->open.count > 0; n->open.count--) {
        const struct open_slice *slice = &n->open.items[n->open.count - 1];
        if (next && !lies_after(next, slice->end))
            break;
        n->total += slice->self;
        if (!pg_builder_add(n->j->r->out, slice->node, n->time, fmax(slice->self, 0) * MICROSECOND))
            return false;
    }
    return true;
}

static bool open_slice(struct nesting *n, const struct pg_slice *slice)
{
    struct pg_builder *b = n->j->r->out;
    struct open_slice opened = {.end = slice->end, .node = PG_ROOT};
    if (n->open.count > 0) {
        struct open_slice *caller = &n->open.items[n->open.count - 1];
        opened.end = fmin(slice->end, caller->end);
        opened.node = caller->node;
        caller->self -= opened.end - slice->start;
    }
    opened.self = opened.end - slice->start;
    opened.node = pg_builder_child(b, opened.node, slice->symbol);
    n->clipped += slice->end - opened.end;
    return opened.node != PG_NONE && (n->calls == PG_NONE || pg_builder_add(b, opened.node, n->calls, 1)) &&
           PG_JSON_PUSH(n->j, &n->open, opened);
}

bool pg_slices_add(struct pg_json_reader *j, struct pg_slices *slices, double trace_end, uint32_t time, uint32_t calls)
{
    if (time == PG_NONE || !pair_edges(j, slices, trace_end))
        return false;
    sort_slices(&slices->whole);
    struct nesting n = {.j = j, .time = time, .calls = calls};
    for (size_t i = 0; i < slices->whole.count; i++) {
        const struct pg_slice *slice = &slices->whole.items[i];
        bool same_thread = i > 0 && slice->thread == slice[-1].thread;
        if (!close_slices(&n, same_thread ? slice : NULL) || !open_slice(&n, slice))
            return false;
    }
    if (!close_slices(&n, NULL))
        return false;
    return n.clipped <= n.total / 100 ||
           pg_builder_warn(j->r->out,
                           "%.3g s is left out, where slices outlast the slice that they start in; "
                           "give work that runs side by side its own tid",
                           n.clipped * MICROSECOND);
}
