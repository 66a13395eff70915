/* The CPU time of the threads that were sampled in one chunk.
 *
 * The JDK samples by the wall clock, so a thread that waits for a core gets samples too. What it really used follows
 * from jdk.ThreadCPULoad, which gives its share of all processors since it was last asked. */
#ifndef PG_READ_JFR_THREAD_CPU_H
#define PG_READ_JFR_THREAD_CPU_H

#include "base/hash.h"

struct pg_jfr_thread_note {
    uint64_t thread;
    int64_t ticks; /* since the chunk began */
    double load;   /* 0 for the thread's start */
};

/* Start it zeroed, and always pass it the same arena. */
struct pg_jfr_thread_cpu {
    PG_VEC(struct pg_jfr_thread_note) notes;
    struct pg_idmap sampled; /* from a thread to its samples */
    double samples;
};

struct pg_jfr_cpu_sum {
    double ticks;         /* of all processors together */
    double other_samples; /* of threads with no load of their own, such as virtual ones */
};

/* Both are false when memory runs out. */
bool pg_jfr_note_thread(struct pg_arena *arena, struct pg_jfr_thread_cpu *cpu, struct pg_jfr_thread_note note);
bool pg_jfr_note_sampled(struct pg_arena *arena, struct pg_jfr_thread_cpu *cpu, uint64_t thread);

struct pg_jfr_cpu_sum pg_jfr_sum_cpu(struct pg_jfr_thread_cpu *cpu);

#endif
