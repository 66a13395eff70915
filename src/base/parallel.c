#include "base/parallel.h"

#include "base/minmax.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct work {
    pg_job *job;
    void *context;
    size_t count;
    cpu_set_t cores; /* that the process may use; empty if that is unknown */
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

/* Jobs are claimed in order and a claimed job always runs, so every job below a failed one has run. */
static void work_off(struct worker *worker)
{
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
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    (void)sched_setaffinity(0, sizeof worker->work->cores, &worker->work->cores);
    work_off(worker);
    return NULL;
}

/* Linux often queues a new thread behind the one that made it, and moves it milliseconds later, by when most jobs here
 * are done. So it starts on another core, and is then free again. */
static bool start_worker(struct worker *worker)
{
    pthread_attr_t attributes;
    cpu_set_t others = worker->work->cores;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (pthread_attr_init(&attributes) != 0)
        return false;
    bool started = (CPU_COUNT(&others) == 0 || pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0) &&
                   pthread_create(&worker->thread, &attributes, run_worker, worker) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool pg_parallel(struct pg_arena *arena, size_t count, size_t threads, pg_job *job, void *context, struct pg_error *err)
{
    if (count == 0)
        return true;
    struct work work = {.job = job, .context = context, .count = count};
    if (threads != 1 && count > 1)
        (void)sched_getaffinity(0, sizeof work.cores, &work.cores);
    threads = pg_min(threads > 0 ? threads : pg_max((size_t)CPU_COUNT(&work.cores), 1), count);
    struct worker *workers = pg_arena_resize(arena, NULL, threads, sizeof *workers);
    if (!workers)
        return pg_fail_memory(err);

    size_t started = 1; /* worker 0 is this thread; if the system refuses more, fewer do the same work */
    workers[0] = (struct worker){.work = &work, .failed_job = count};
    for (; started < threads; started++) {
        workers[started] = (struct worker){.work = &work, .failed_job = count};
        if (!start_worker(&workers[started]))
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
