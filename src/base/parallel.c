#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct work {
    pg_job *job;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool stop;
};

struct worker {
    struct work *work;
    pthread_t thread;
    struct pg_arena arena;
    size_t failed_job; /* work->count if none failed */
    struct pg_error err;
};

static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

/* Jobs are claimed in order and a claimed job always runs, so every job below a failed one has run. */
static void *work_off(void *argument)
{
    struct worker *worker = argument;
    struct work *work = worker->work;
    while (!atomic_load(&work->stop)) {
        size_t index = atomic_fetch_add(&work->next, 1);
        if (index >= work->count)
            break;
        if (!work->job(work->context, index, &worker->arena, &worker->err)) {
            worker->failed_job = index;
            atomic_store(&work->stop, true);
        }
    }
    return NULL;
}

bool pg_parallel(struct pg_arena *arena, size_t count, size_t threads, pg_job *job, void *context, struct pg_error *err)
{
    if (count == 0)
        return true;
    if (threads == 0)
        threads = usable_cores();
    if (threads > count)
        threads = count;
    struct work work = {.job = job, .context = context, .count = count};
    struct worker *workers = pg_arena_resize(arena, NULL, threads, sizeof *workers);
    if (!workers)
        return pg_fail_memory(err);

    size_t started = 1; /* worker 0 is this thread; if the system refuses more, fewer do the same work */
    workers[0] = (struct worker){.work = &work, .failed_job = count};
    for (; started < threads; started++) {
        workers[started] = (struct worker){.work = &work, .failed_job = count};
        if (pthread_create(&workers[started].thread, NULL, work_off, &workers[started]) != 0)
            break;
    }
    work_off(&workers[0]);

    size_t first_failed = count;
    for (size_t i = 0; i < started; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        pg_arena_absorb(arena, &workers[i].arena);
        if (workers[i].failed_job < first_failed) {
            first_failed = workers[i].failed_job;
            *err = workers[i].err;
        }
    }
    pg_arena_free(arena, workers);
    return first_failed == count;
}
