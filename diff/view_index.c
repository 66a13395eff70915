/* What lets a question about one column take time for that column alone. */
#include "diff/view.h"

/* Lists the entries depth first, so that those at and below a frame are one stretch of the list. */
static bool list_depth_first(struct pg_arena *arena, struct pg_view *view, uint32_t *next)
{
    const struct pg_node *nodes = view->tree.nodes.items;
    struct pg_frame *frames = view->frames;
    uint32_t *list = PG_NEW(arena, uint32_t, view->entries.count);
    if (!list)
        return false;
    for (size_t e = 0; e < view->entries.count; e++)
        frames[view->entries.items[e].frame].entry_count++;
    for (size_t f = view->tree.nodes.count; f-- > 1;)
        frames[nodes[f].parent].entry_count += frames[f].entry_count;
    next[PG_ROOT] = 0;
    for (size_t f = 1; f < view->tree.nodes.count; f++) {
        next[f] = frames[f].first_entry = next[nodes[f].parent];
        next[nodes[f].parent] += frames[f].entry_count;
    }
    for (uint32_t e = 0; e < view->entries.count; e++)
        list[next[view->entries.items[e].frame]++] = e;
    view->depth_first = list;
    return true;
}

static bool group(struct pg_arena *arena, struct pg_view *view, uint32_t *keys)
{
    const struct pg_node *nodes = view->tree.nodes.items;
    size_t frames = view->tree.nodes.count, labels = view->labels.count;
    for (size_t e = 0; e < view->entries.count; e++)
        keys[e] = view->entries.items[e].part;
    if (!pg_groups_of(arena, keys, view->entries.count, 2 * labels, &view->entries_of_part))
        return false;
    for (size_t f = 0; f < frames; f++)
        keys[f] = f == PG_ROOT ? 0 : nodes[f].symbol;
    if (!pg_groups_of(arena, keys, frames, labels, &view->frames_of_label))
        return false;
    for (size_t f = 0; f < frames; f++)
        keys[f] = view->frames[f].path;
    if (!pg_groups_of(arena, keys, frames, view->columns.count, &view->frames_of_path))
        return false;
    for (size_t f = 0; f < frames; f++)
        keys[f] = f == PG_ROOT ? PG_NONE : pg_caller_of(view, (uint32_t)f);
    return pg_groups_of(arena, keys, frames, labels, &view->frames_called_by);
}

bool pg_view_index(struct pg_arena *arena, struct pg_view *view)
{
    size_t most = view->entries.count > view->tree.nodes.count ? view->entries.count : view->tree.nodes.count;
    uint32_t *room = most < PG_NONE ? pg_arena_resize(arena, NULL, most, sizeof *room) : NULL;
    bool ok = room && list_depth_first(arena, view, room) && group(arena, view, room);
    pg_arena_free(arena, room);
    return ok;
}
