/* One run's entries at a time are added to their frames, which then hand their sums up. Only the frames that these
 * entries have are visited, so that many runs cost no more than their sum. */
#include "diff/measure/measure.h"

bool pg_selection_init(struct pg_arena *arena, const struct pg_measure *m, struct pg_entry_selection *s)
{
    *s = (struct pg_entry_selection){.measure = m,
                                     .matrix = PG_NEW(arena, double, m->quantities.count * m->width),
                                     .sums = PG_NEW(arena, double, m->tree->frame_count),
                                     .touched = PG_NEW(arena, uint32_t, m->tree->frame_count),
                                     .marks = PG_NEW(arena, bool, m->tree->frame_count)};
    return pg_set_init(arena, &s->entries, m->entries.count) &&
           pg_set_init(arena, &s->quantities, m->quantities.count) && !arena->failed;
}

static inline void add_to(struct pg_entry_selection *s, uint32_t quantity, uint32_t run, double value)
{
    s->matrix[quantity * s->measure->width + run] += value;
    pg_set_add(&s->quantities, quantity);
}

/* Lists `frame` and those of its ancestors that are not listed yet, keeping parents before their children. Returns
 * the new length of the list. */
static size_t touch(struct pg_entry_selection *s, uint32_t frame, size_t count)
{
    size_t first = count;
    for (; frame != PG_ROOT && !s->marks[frame]; frame = s->measure->tree->frames[frame].parent) {
        s->marks[frame] = true;
        s->touched[count++] = frame;
    }
    for (size_t i = first, j = count; i + 1 < j; i++) {
        uint32_t held = s->touched[i];
        s->touched[i] = s->touched[--j];
        s->touched[j] = held;
    }
    return count;
}

static void finish_run(struct pg_entry_selection *s, uint32_t run, size_t touched)
{
    s->steps += touched;
    while (touched > 0) {
        uint32_t f = s->touched[--touched];
        const struct pg_measured_frame *frame = &s->measure->frames[f];
        s->sums[s->measure->tree->frames[f].parent] += s->sums[f];
        if (frame->outermost)
            add_to(s, frame->whole, run, s->sums[f]);
        if (frame->path != PG_NONE)
            add_to(s, frame->path, run, s->sums[f]);
        s->sums[f] = 0;
        s->marks[f] = false;
    }
    add_to(s, PG_TOTAL, run, s->sums[PG_ROOT]);
    s->sums[PG_ROOT] = 0;
}

void pg_select_entries(struct pg_entry_selection *s, uint32_t quantity, const bool *gone)
{
    const struct pg_measure *m = s->measure;
    const struct pg_quantity *q = &m->quantities.items[quantity];
    pg_set_clear(&s->entries);
    PG_FOR_GROUP (f, pg_frames_of(m, quantity), q->kind == PG_PATH ? quantity : q->whole) {
        const uint32_t *first = m->depth_first + m->frames[*f].first;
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
    uint32_t run = 0;
    size_t touched = 0;
    PG_FOR_SET (e, &s->entries) {
        const struct pg_entry_of_run *entry = &m->entries.items[e];
        if (entry->run != run) {
            finish_run(s, run, touched);
            run = entry->run;
            touched = 0;
        }
        add_to(s, m->frames[entry->frame].whole + PG_OWN, run, entry->value);
        s->sums[entry->frame] += entry->value;
        touched = touch(s, entry->frame, touched);
    }
    finish_run(s, run, touched);
}
