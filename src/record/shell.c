#include "record/shell.h"

#include "record/supervisor.h"

#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct running {
    struct pg_batch *batch;
    struct pg_script scripts[PG_MOST_JOBS];
    pid_t supervisors[PG_MOST_JOBS]; /* 0 before and after */
    struct pg_job_report *reports;
    sigset_t signals;
};

/* The child's end, and the signals that would end this program; under nohup, say, some would not. */
static void choose_signals(sigset_t *signals)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigemptyset(signals);
    sigaddset(signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the exit status would be lost */
    for (size_t i = 0; i < PG_COUNT(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(signals, endings[i]);
    }
}

static const struct pg_job_report *neighbour_of(const struct running *r, size_t job)
{
    for (size_t i = 0; i < r->batch->count; i++)
        if (i != job && r->batch->jobs[i].core == r->batch->jobs[job].core)
            return &r->reports[i];
    return NULL;
}

/* A supervisor leaves this process group, and hears of this program's death, so it cleans up even after SIGKILL. */
static bool start(struct running *r, size_t i, struct pg_error *err)
{
    const struct pg_job_spec *job = &r->batch->jobs[i];
    int log = open(job->log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return pg_fail_errno(err, job->log, "write");
    sigset_t signals = r->signals, before;
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        setpgid(0, 0);
        (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent)
            _exit(0);
        pg_supervise(job, &r->scripts[i], log, &signals, &r->reports[i], neighbour_of(r, i));
    }
    bool ok = pid > 0 || pg_fail_errno(err, NULL, "start a process");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(log);
    r->supervisors[i] = ok ? pid : 0;
    return ok;
}

static void stop_all(const struct running *r, int number)
{
    for (size_t i = 0; i < r->batch->count; i++)
        if (r->supervisors[i] != 0)
            kill(r->supervisors[i], number);
}

static void wait_for_all(struct running *r)
{
    for (;;) {
        size_t left = 0;
        for (size_t i = 0; i < r->batch->count; i++) {
            if (r->supervisors[i] != 0 && waitpid(r->supervisors[i], NULL, WNOHANG) != 0) {
                r->supervisors[i] = 0;
                r->batch->outcomes[i] = r->reports[i].outcome;
                if (!pg_job_succeeded(&r->batch->outcomes[i]) && r->batch->outcomes[i].end != PG_JOB_STOPPED)
                    stop_all(r, SIGTERM);
            }
            left += r->supervisors[i] != 0;
        }
        if (left == 0)
            return;
        int number = pg_await_signal(&r->signals, 1);
        if (number != 0 && number != SIGCHLD)
            stop_all(r, r->batch->signal = number);
    }
}

bool pg_run_batch(struct pg_arena *arena, struct pg_batch *batch, struct pg_error *err)
{
    const size_t size = PG_MOST_JOBS * sizeof(struct pg_job_report);
    const struct pg_record_listener *listener = batch->listener;
    struct running r = {.batch = batch,
                        .reports = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (r.reports == MAP_FAILED)
        return pg_fail_memory(err);
    sigset_t before;
    choose_signals(&r.signals);
    pthread_sigmask(SIG_BLOCK, &r.signals, &before);
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++)
        ok = pg_script_init(&r.scripts[i], arena, &batch->jobs[i], err);
    for (size_t i = 0; ok && i < batch->count; i++)
        ok = start(&r, i, err);
    if (!ok)
        stop_all(&r, SIGTERM);
    listener->busy(listener->state, batch->stage, batch->seconds_left);
    wait_for_all(&r);
    listener->busy(listener->state, NULL, INFINITY);
    for (size_t i = 0; i < batch->count; i++)
        pg_script_release(&r.scripts[i]);
    munmap(r.reports, size);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}
