/* Independent jobs on all cores, with results that do not depend on how many there are. */
#ifndef PG_BASE_PARALLEL_H
#define PG_BASE_PARALLEL_H

#include "base/arena.h"

/* Does job `index`, allocating its result in `arena`, which no other thread uses meanwhile. */
typedef bool pg_job(void *context, size_t index, struct pg_arena *arena, struct pg_error *err);

/* Runs jobs 0 to count - 1 on up to `threads` threads (0: one for each core), and leaves their results in `arena`.
 * If several fail, `err` is that of the lowest index; later jobs may then not have run. */
bool pg_parallel(struct pg_arena *arena, size_t count, size_t threads, pg_job *job, void *context,
                 struct pg_error *err);

/* The `threads` for jobs that walk over this many items: too few do not pay for starting one. */
static inline size_t pg_threads_for(size_t items)
{
    enum { WORTH_THREADS = 50000 };
    return items < WORTH_THREADS ? 1 : 0;
}

#endif
