#include "read/jfr/thread_cpu.h"

bool pg_jfr_note_thread(struct pg_arena *arena, struct pg_jfr_thread_cpu *cpu, struct pg_jfr_thread_note note)
{
    bool sound = note.ticks > 0 && note.load >= 0 && note.load <= 2; /* two shares, each rounded */
    return !sound || PG_PUSH(arena, &cpu->notes, note);
}

bool pg_jfr_note_sampled(struct pg_arena *arena, struct pg_jfr_thread_cpu *cpu, uint64_t thread)
{
    uint32_t before = pg_idmap_get(&cpu->sampled, thread);
    cpu->samples++;
    return pg_idmap_put(arena, &cpu->sampled, thread, before == PG_NONE ? 1 : before + 1);
}

static int by_thread_and_time(const void *left, const void *right)
{
    const struct pg_jfr_thread_note *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

struct pg_jfr_cpu_sum pg_jfr_sum_cpu(struct pg_jfr_thread_cpu *cpu)
{
    const struct pg_jfr_thread_note *notes = cpu->notes.items;
    pg_sort(cpu->notes.items, cpu->notes.count, sizeof *notes, by_thread_and_time);
    struct pg_jfr_cpu_sum sum = {0, cpu->samples};
    for (size_t i = 0; i < cpu->notes.count;) {
        uint64_t thread = notes[i].thread;
        double ticks = 0;
        for (int64_t since = 0; i < cpu->notes.count && notes[i].thread == thread; since = notes[i++].ticks)
            ticks += notes[i].load * (double)(notes[i].ticks - since);
        uint32_t samples = pg_idmap_get(&cpu->sampled, thread);
        if (samples != PG_NONE && ticks > 0) {
            sum.ticks += ticks;
            sum.other_samples -= samples;
        }
    }
    return sum;
}
