/* Ties between labels, frames and columns go to the lower number. So that the order of the input decides none of
 * them, labels are numbered by name, and frames level by level in the order of their labels. */
#include "diff/view.h"

#include "base/sort.h"

struct ranking {
    const struct pg_function *functions;
    const struct pg_label *labels;
};

static int by_name(const void *left, const void *right, void *context)
{
    const struct ranking *r = context;
    const struct pg_label *a = &r->labels[*(const uint32_t *)left], *b = &r->labels[*(const uint32_t *)right];
    int order = pg_function_order(&r->functions[a->function], &r->functions[b->function]);
    return order ? order : a->limit != b->limit ? a->limit - b->limit : a->allowance - b->allowance;
}

static bool name_key(const void *context, uint32_t label, size_t level, uint64_t *key)
{
    const struct ranking *r = context;
    return pg_text_key(r->functions[r->labels[label].function].name, level, key);
}

static bool order_labels(struct pg_arena *scratch, const struct pg_alignment *alignment, struct pg_view *view)
{
    size_t count = view->labels.count;
    uint32_t *order = PG_NEW(scratch, uint32_t, count), *number = PG_NEW(scratch, uint32_t, count);
    struct pg_label *old = PG_NEW(scratch, struct pg_label, count);
    if (!order || !number || !old)
        return false;
    for (uint32_t l = 0; l < count; l++) {
        order[l] = l;
        old[l] = view->labels.items[l];
    }
    struct ranking ranking = {alignment->functions, old};
    if (!pg_sort_ids(order + 1, count - 1, &(struct pg_order){name_key, by_name, &ranking}))
        return false;
    for (uint32_t l = 0; l < count; l++) {
        view->labels.items[l] = old[order[l]];
        number[order[l]] = l;
    }
    for (size_t f = 1; f < view->tree.nodes.count; f++)
        view->tree.nodes.items[f].symbol = number[view->tree.nodes.items[f].symbol];
    return true;
}

/* The groups of `children` hold places in `by_label`, and so come in the order of their labels. */
static bool order_frames(struct pg_arena *scratch, const struct pg_alignment *alignment, struct pg_view *view)
{
    size_t count = view->tree.nodes.count;
    struct pg_node *nodes = view->tree.nodes.items;
    struct pg_groups by_label, children;
    uint32_t *keys = PG_NEW(scratch, uint32_t, count), *old = PG_NEW(scratch, uint32_t, count);
    struct pg_node *ordered = PG_NEW(scratch, struct pg_node, count);
    if (!keys || !old || !ordered)
        return false;
    for (size_t f = 1; f < count; f++)
        keys[f] = nodes[f].symbol;
    if (!pg_groups_of(scratch, keys, count, view->labels.count, &by_label))
        return false;
    for (size_t place = 0; place < count; place++)
        keys[place] = nodes[by_label.ids[place]].parent;
    if (!pg_groups_of(scratch, keys, count, count, &children))
        return false;
    uint32_t *number = keys, next = 1;
    for (uint32_t f = 0; f < count; f++) {
        number[old[f]] = f;
        PG_FOR_GROUP (place, &children, old[f]) {
            old[next] = by_label.ids[*place];
            ordered[next] = (struct pg_node){f, nodes[old[next]].symbol};
            next++;
        }
    }
    memcpy(nodes + 1, ordered + 1, (count - 1) * sizeof *nodes);
    for (size_t n = 0; n < alignment->node_count; n++)
        view->frame_of[n] = number[view->frame_of[n]];
    return true;
}

bool pg_view_order(const struct pg_alignment *alignment, struct pg_view *view)
{
    struct pg_arena scratch = {0};
    bool ok = order_labels(&scratch, alignment, view) && order_frames(&scratch, alignment, view);
    pg_arena_release(&scratch);
    return ok;
}
