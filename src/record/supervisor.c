#include "record/supervisor.h"

#include "base/instant.h"
#include "base/process.h"
#include "record/orphans.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Seconds between samples of the threads. Only a job that runs alone is judged by them. */
static const double PAUSE_ALONE = 0.002, PAUSE_PINNED = 0.02;
static const double PAUSE_PER_SAMPLE = 20; /* so that watching takes a twentieth of a core at most */

int pg_await_signal(const sigset_t *signals, double seconds)
{
    double whole, fraction = modf(fmin(fmax(seconds, 0), 60), &whole);
    int number = sigtimedwait(signals, NULL, &(struct timespec){(time_t)whole, (long)(fraction * 1e9)});
    return number > 0 ? number : 0;
}

static double seconds_on(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Asks first, so that a profiler can clean up, and then kills whatever is left of the group. */
static struct pg_job_outcome stop_group(pid_t pid, const sigset_t *signals, enum pg_job_end end, int number)
{
    const double poll_seconds = 0.02, deadline = pg_seconds_now() + PG_GRACE_SECONDS;
    kill(-pid, number);
    kill(-pid, SIGCONT);
    bool reaped = false, left = true;
    while (left && pg_seconds_now() < deadline) {
        pg_await_signal(signals, poll_seconds);
        for (pid_t ended; (ended = waitpid(-pid, NULL, WNOHANG)) > 0;)
            reaped |= ended == pid;
        left = kill(-pid, 0) == 0;
    }
    if (left && kill(-pid, SIGKILL) == 0 && !reaped)
        waitpid(pid, NULL, 0);
    return (struct pg_job_outcome){.end = end, .number = number};
}

/* What has become of `leader`, which stays to be waited for. Other children are reaped, as init would: a command
 * that waits for a daemon to vanish would otherwise wait for ever. */
static siginfo_t poll_children(pid_t leader)
{
    for (;;) {
        siginfo_t child = {0};
        if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == 0)
            (void)waitid(P_PID, (id_t)leader, &child, WSTOPPED | WNOHANG);
        if (child.si_pid == 0 || child.si_pid == leader)
            return child;
        waitpid(child.si_pid, NULL, 0);
    }
}

/* Sets usage.cpu to minus the profiler's own time, which can be read until it is reaped. */
static struct pg_job_outcome reap(const struct pg_job_spec *job, siginfo_t ended)
{
    struct pg_job_outcome outcome = {.end = ended.si_code == CLD_EXITED ? PG_JOB_EXITED : PG_JOB_SIGNALLED,
                                     .number = ended.si_status};
    clockid_t clock;
    if (job->profiler && clock_getcpuclockid(ended.si_pid, &clock) == 0)
        outcome.usage.cpu = -seconds_on(clock);
    waitpid(ended.si_pid, NULL, 0);
    if (job->proof && outcome.end == PG_JOB_EXITED)
        outcome.number = access(job->proof, F_OK) == 0 ? 0 : outcome.number + (outcome.number == 0);
    return outcome;
}

static struct pg_job_outcome follow(const struct pg_job_spec *job, pid_t pid, const sigset_t *signals,
                                    struct pg_watch *watch)
{
    const double deadline = pg_seconds_now() + job->time_limit;
    for (;;) {
        double before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        pg_watch_sample(watch);
        double pause = PAUSE_PER_SAMPLE * (seconds_on(CLOCK_THREAD_CPUTIME_ID) - before);
        int number = pg_await_signal(signals, fmax(pause, job->core == PG_ANY_CORE ? PAUSE_ALONE : PAUSE_PINNED));
        if (number != 0 && number != SIGCHLD)
            return stop_group(pid, signals, PG_JOB_STOPPED, number);
        siginfo_t leader = poll_children(pid);
        if (leader.si_pid != 0 && leader.si_code != CLD_STOPPED)
            return reap(job, leader);
        if (leader.si_pid != 0 && (leader.si_status == SIGTTIN || leader.si_status == SIGTTOU))
            return stop_group(pid, signals, PG_JOB_WANTED_TERMINAL, SIGTERM);
        if (pg_seconds_now() >= deadline)
            return stop_group(pid, signals, PG_JOB_TIMED_OUT, SIGTERM);
    }
}

static bool pin(int core)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)core, &cores);
    return sched_setaffinity(0, sizeof cores, &cores) == 0;
}

static bool pad_environment(size_t bytes)
{
    char *padding = calloc(bytes + 1, 1);
    bool ok = padding && setenv("PROFGATE_PADDING", memset(padding, '.', bytes), 1) == 0;
    free(padding);
    return ok;
}

/* The command inherits all of this. */
static bool start(const struct pg_job_spec *job, const struct pg_script *script, int log, pid_t *pid)
{
    struct pg_spawn how = {.argv = script->argv.items, .input = -1, .output = log, .messages = log, .own_group = true};
    return (!job->directory || (chdir(job->directory) == 0 && setenv("PWD", job->directory, 1) == 0)) &&
           (!script->tmp || setenv("TMPDIR", script->tmp, 1) == 0) &&
           (job->padding == 0 || pad_environment(job->padding)) && (job->core == PG_ANY_CORE || pin(job->core)) &&
           pg_spawn(&how, pid);
}

static struct pg_job_outcome run(const struct pg_job_spec *job, const struct pg_script *script, int log,
                                 const sigset_t *signals)
{
    cpu_set_t cores;
    pid_t pid;
    double started = pg_seconds_now();
    bool know_cores = sched_getaffinity(0, sizeof cores, &cores) == 0;
    pg_adopt_orphans();
    if (!start(job, script, log, &pid))
        return (struct pg_job_outcome){.end = PG_JOB_LOST, .number = errno};
    struct pg_watch watch = {.profiler = job->profiler ? pid : 0,
                             .cores = job->core != PG_ANY_CORE ? 1
                                      : know_cores             ? (size_t)CPU_COUNT(&cores)
                                                               : SIZE_MAX};
    struct pg_job_outcome outcome = follow(job, pid, signals, &watch);
    outcome.usage.wall = pg_seconds_now() - started;
    pid_t left = pg_stop_orphans();
    if (left != 0 && outcome.end == PG_JOB_EXITED)
        return (struct pg_job_outcome){.end = PG_JOB_LEFT_PROCESS, .number = left};

    struct rusage all = {0};
    getrusage(RUSAGE_CHILDREN, &all);
    outcome.usage.cpu += (double)(all.ru_utime.tv_sec + all.ru_stime.tv_sec) +
                         (double)(all.ru_utime.tv_usec + all.ru_stime.tv_usec) / 1e6;
    outcome.usage.memory = 1024 * (double)all.ru_maxrss;
    pg_watch_conclude(&watch, &outcome.usage);
    snprintf(outcome.program, sizeof outcome.program, "%s", pg_watch_busiest(&watch));
    return outcome;
}

/* Left alone on the core, the slower side would run its last part at twice the speed. A profiler on the wall clock
 * would then find that part cheaper, and all that came before it dearer. */
static void spin(const sigset_t *signals, const struct pg_job_report *neighbour)
{
    for (int number = 0; !atomic_load(&neighbour->done) && (number == 0 || number == SIGCHLD);)
        number = pg_await_signal(signals, 0);
}

_Noreturn void pg_supervise(const struct pg_job_spec *job, const struct pg_script *script, int log,
                            const sigset_t *signals, struct pg_job_report *report,
                            const struct pg_job_report *neighbour)
{
    report->outcome = run(job, script, log, signals);
    atomic_store(&report->done, true);
    if (job->keeps_core && neighbour && pg_job_succeeded(&report->outcome))
        spin(signals, neighbour);
    pg_script_release(script);
    _exit(0);
}
