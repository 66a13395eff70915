/* One run's entries at a time are added to their frames, which then hand their sums up. Only the frames that these
 * entries have are visited, so that many runs cost no more than their sum. */
#include "diff/measure/measure.h"

bool pg_selection_init(struct pg_arena *arena, const struct pg_measure *m, struct pg_entry_selection *s)
{
    *s = (struct pg_entry_selection){.measure = m,
                                     .matrix = PG_NEW(arena, double, m->quantities.count * m->width),
                                     .sums = PG_NEW(arena, struct pg_frame_sum, m->tree->frame_count)};
    return pg_set_init(arena, &s->entries, m->entries.count) && pg_set_init(arena, &s->frames, m->tree->frame_count) &&
           pg_set_init(arena, &s->quantities, m->quantities.count) && !arena->failed;
}

static inline void add_to(struct pg_entry_selection *s, uint32_t quantity, uint32_t run, double value)
{
    s->matrix[quantity * s->measure->width + run] += value;
    pg_set_add(&s->quantities, quantity);
}

/* The set of frames counts from the last, so that it lists children before their parents. */
static uint32_t reversed(const struct pg_entry_selection *s, uint32_t frame)
{
    return (uint32_t)s->measure->tree->frame_count - 1 - frame;
}

static void finish_run(struct pg_entry_selection *s, uint32_t run)
{
    PG_FOR_SET (place, &s->frames) {
        uint32_t f = reversed(s, place), parent = s->measure->tree->frames[f].parent;
        const struct pg_measured_frame *frame = &s->measure->frames[f];
        double own = s->sums[f].own, all = own + s->sums[f].below;
        s->sums[f] = (struct pg_frame_sum){0};
        s->steps++;
        if (own > 0)
            add_to(s, frame->whole + PG_OWN, run, own);
        if (frame->outermost)
            add_to(s, frame->whole, run, all);
        if (frame->path != PG_NONE)
            add_to(s, frame->path, run, all);
        if (f != PG_ROOT) {
            s->sums[parent].below += all;
            pg_set_add(&s->frames, reversed(s, parent));
        }
    }
    pg_set_clear(&s->frames);
}

void pg_select_entries(struct pg_entry_selection *s, uint32_t quantity, const bool *gone)
{
    const struct pg_measure *m = s->measure;
    const struct pg_quantity *q = &m->quantities.items[quantity];
    pg_set_clear(&s->entries);
    PG_FOR_GROUP (f, pg_frames_of(m, quantity), q->kind == PG_PATH ? quantity : q->whole) {
        const uint32_t *first = m->depth_first + m->stretches[*f].first;
        size_t count = pg_entry_count(m, quantity, *f);
        for (const uint32_t *e = first; e < first + count; e++)
            if (!gone || !gone[*e])
                pg_set_add(&s->entries, *e);
        s->steps += count + 1;
    }
    pg_sum_selection(s);
}

void pg_sum_selection(struct pg_entry_selection *s)
{
    const struct pg_measure *m = s->measure;
    PG_FOR_SET (q, &s->quantities) {
        memset(s->matrix + q * m->width, 0, m->width * sizeof *s->matrix);
        s->steps += m->width;
    }
    pg_set_clear(&s->quantities);
    pg_set_add(&s->quantities, PG_TOTAL);
    uint32_t run = 0;
    PG_FOR_SET (e, &s->entries) {
        const struct pg_entry_of_run *entry = &m->entries.items[e];
        if (entry->run != run)
            finish_run(s, run);
        run = entry->run;
        s->sums[entry->frame].own = entry->value;
        pg_set_add(&s->frames, reversed(s, entry->frame));
    }
    finish_run(s, run);
}
