#include "read/jfr/thread_cpu.h"

bool pg_jfr_note_thread(struct pg_arena *arena, struct pg_jfr_thread_cpu *cpu, struct pg_jfr_thread_note note)
{
    bool sound = note.ticks > 0 && note.load >= 0 && note.load <= 2; /* two shares, each rounded */
    return !sound || PG_PUSH(arena, &cpu->notes, note);
}

bool pg_jfr_note_sampled(struct pg_arena *arena, struct pg_jfr_thread_cpu *cpu, uint64_t thread)
{
    return pg_idmap_put(arena, &cpu->sampled, thread, 1);
}

static int by_thread_and_time(const void *left, const void *right)
{
    const struct pg_jfr_thread_note *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

double pg_jfr_sampled_ticks(struct pg_jfr_thread_cpu *cpu)
{
    const struct pg_jfr_thread_note *notes = cpu->notes.items;
    pg_sort(cpu->notes.items, cpu->notes.count, sizeof *notes, by_thread_and_time);
    double sum = 0;
    for (size_t i = 0; i < cpu->notes.count; i++) {
        int64_t since = i > 0 && notes[i - 1].thread == notes[i].thread ? notes[i - 1].ticks : 0;
        if (pg_idmap_get(&cpu->sampled, notes[i].thread) != PG_NONE)
            sum += notes[i].load * (double)(notes[i].ticks - since);
    }
    return sum;
}
