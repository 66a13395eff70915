#include "record/shell.h"

#include "base/instant.h"
#include "base/process.h"
#include "record/orphans.h"
#include "record/script.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The signal that came, or 0 if none did within `seconds` or a minute. */
static int await_signal(const sigset_t *signals, double seconds)
{
    double whole, fraction = modf(fmin(fmax(seconds, 0), 60), &whole);
    int number = sigtimedwait(signals, NULL, &(struct timespec){(time_t)whole, (long)(fraction * 1e9)});
    return number > 0 ? number : 0;
}

/* Asks first, so that a profiler can clean up, and then kills whatever is left of the group. */
static struct pg_shell_outcome stop_group(pid_t pid, const sigset_t *signals, enum pg_shell_end end, int number)
{
    const double poll_seconds = 0.02, deadline = pg_seconds_now() + PG_GRACE_SECONDS;
    kill(-pid, number);
    kill(-pid, SIGCONT);
    bool reaped = false, left = true;
    while (left && pg_seconds_now() < deadline) {
        await_signal(signals, poll_seconds);
        for (pid_t ended; (ended = waitpid(-pid, NULL, WNOHANG)) > 0;)
            reaped |= ended == pid;
        left = kill(-pid, 0) == 0;
    }
    if (left && kill(-pid, SIGKILL) == 0 && !reaped)
        waitpid(pid, NULL, 0);
    return (struct pg_shell_outcome){end, number};
}

/* As init would. A command that waits for a daemon to vanish would otherwise wait for ever. */
static void reap_orphans(pid_t shell)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0 || ended.si_pid == shell)
            return;
        waitpid(ended.si_pid, NULL, 0);
    }
}

static struct pg_shell_outcome supervise(pid_t pid, const sigset_t *signals, double deadline)
{
    for (;;) {
        int status, number = await_signal(signals, deadline - pg_seconds_now());
        if (number != 0 && number != SIGCHLD)
            return stop_group(pid, signals, PG_SHELL_INTERRUPTED, number);
        reap_orphans(pid);
        if (waitpid(pid, &status, WNOHANG | WUNTRACED) == pid) {
            if (WIFEXITED(status))
                return (struct pg_shell_outcome){PG_SHELL_EXITED, WEXITSTATUS(status)};
            if (WIFSIGNALED(status))
                return (struct pg_shell_outcome){PG_SHELL_SIGNALLED, WTERMSIG(status)};
            if (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU)
                return stop_group(pid, signals, PG_SHELL_WANTED_TERMINAL, SIGTERM);
        }
        if (pg_seconds_now() >= deadline)
            return stop_group(pid, signals, PG_SHELL_TIMED_OUT, SIGTERM);
    }
}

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

static bool start(const struct pg_shell_job *job, const struct pg_script *script, pid_t *pid, struct pg_error *err)
{
    int log = open(job->log, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return pg_fail_errno(err, job->log, "write");
    struct pg_spawn how = {.argv = script->argv, .input = -1, .output = log, .messages = log, .own_group = true};
    bool ok = pg_spawn(&how, pid) || pg_fail_errno(err, script->argv[0], "start");
    close(log);
    return ok;
}

static bool run_script(struct pg_arena *arena, const struct pg_shell_job *job, const struct pg_script *script,
                       const sigset_t *signals, struct pg_shell_outcome *outcome, struct pg_error *err)
{
    struct pg_orphans orphans;
    pid_t pid;
    bool ok = pg_adopt_orphans(arena, &orphans, err) && start(job, script, &pid, err);
    if (ok) {
        job->listener->busy(job->listener->state, job->stage, INFINITY);
        *outcome = supervise(pid, signals, pg_seconds_now() + job->time_limit);
        job->listener->busy(job->listener->state, NULL, INFINITY);
    }
    pid_t left = pg_stop_orphans(&orphans);
    if (ok && left != 0 && outcome->end == PG_SHELL_EXITED)
        *outcome = (struct pg_shell_outcome){PG_SHELL_LEFT_PROCESS, left};
    return ok;
}

bool pg_shell_run(struct pg_arena *arena, const struct pg_shell_job *job, struct pg_shell_outcome *outcome,
                  struct pg_error *err)
{
    sigset_t signals, before;
    struct pg_script script;
    choose_signals(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    bool ok = pg_script_init(&script, arena, job->command, job->folder, err) &&
              run_script(arena, job, &script, &signals, outcome, err);
    pg_script_release(&script);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}
