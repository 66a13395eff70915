/* Each run's cost in each frame, in an order that makes a subtree one stretch of the list. */
#include "diff/measure/entries.h"

/* `sums` is per frame, and is left at zero; `frames` lists those that have some. */
static bool add_entries(struct pg_arena *arena, struct pg_placed_runs runs, double *sums, struct pg_set *frames,
                        struct pg_measure *m)
{
    for (const struct pg_placed_run *r = runs.items, *end = r + runs.count; r < end; r++) {
        for (size_t s = 0; r->self && s < r->run->profile->stack_count; s++) {
            uint32_t node = r->run->stacks[s];
            if (r->self[s] == 0 || node == PG_NONE)
                continue;
            uint32_t frame = m->tree->own_to[m->tree->frame_of[node]];
            sums[frame] += r->self[s] * r->weight;
            pg_set_add(frames, frame);
        }
        if (r + 1 < end && r[1].place == r->place)
            continue;
        PG_FOR_SET (f, frames) {
            if (!PG_PUSH(arena, &m->entries, (struct pg_entry_of_run){f, (uint32_t)r->place, sums[f]}))
                return false;
            m->stretches[f].own_count++;
            sums[f] = 0;
        }
        pg_set_clear(frames);
    }
    return m->entries.count < PG_NONE;
}

/* `next` has room for one for each frame. */
static void order_depth_first(const struct pg_measure *m, uint32_t *next, uint32_t *list)
{
    const struct pg_node *frames = m->tree->frames;
    struct pg_stretch *stretches = m->stretches;
    size_t count = m->tree->frame_count;
    for (size_t f = count; f-- > 0;) {
        stretches[f].count += stretches[f].own_count;
        if (f != PG_ROOT)
            stretches[frames[f].parent].count += stretches[f].count;
    }
    next[PG_ROOT] = stretches[PG_ROOT].own_count;
    for (size_t f = 1; f < count; f++) {
        stretches[f].first = next[frames[f].parent];
        next[frames[f].parent] += stretches[f].count;
        next[f] = stretches[f].first + stretches[f].own_count;
    }
    memset(next, 0, count * sizeof *next);
    for (uint32_t e = 0; e < m->entries.count; e++)
        list[stretches[m->entries.items[e].frame].first + next[m->entries.items[e].frame]++] = e;
}

bool pg_list_entries(struct pg_arena *arena, struct pg_placed_runs runs, struct pg_measure *m)
{
    struct pg_arena scratch = {0};
    size_t count = m->tree->frame_count;
    struct pg_set frames;
    uint32_t *next = PG_NEW(&scratch, uint32_t, count);
    double *sums = PG_NEW(&scratch, double, count);
    m->stretches = PG_NEW(arena, struct pg_stretch, count);
    bool added = next && sums && m->stretches && pg_set_init(&scratch, &frames, count) &&
                 add_entries(arena, runs, sums, &frames, m);
    uint32_t *list = added ? PG_NEW(arena, uint32_t, m->entries.count) : NULL;
    if (list)
        order_depth_first(m, next, list);
    m->depth_first = list;
    pg_arena_release(&scratch);
    return list != NULL;
}
