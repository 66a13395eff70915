#include "record/shell.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OUT "{out}"

static const double GRACE_SECONDS = 2; /* for a command to end by itself, before it is killed */

/* A second way to the job's folder, if its own path is not plain. */
struct detour {
    char *folder, *link;
};

double pg_seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

const char *pg_find_out(const char *command)
{
    const char *at = strstr(command, OUT);
    while (at && at > command && at[-1] == '$')
        at = strstr(at + 1, OUT);
    return at;
}

static bool is_plain(const char *path)
{
    for (const char *c = path; *c; c++)
        if (!pg_is_letter(*c) && !pg_is_digit(*c) && !strchr("/._-", *c))
            return false;
    return path[0] == '/';
}

/* No quoting suits every place where {out} may stand: bare, in either kind of quotes, in a nested `sh -c`, in a
 * script's string. A path that needs none does, so any other folder is reached through a link. */
static const char *plain_path(struct pg_context *context, const char *folder, struct detour *detour)
{
    if (is_plain(folder))
        return folder;
    const char *temporary = getenv("TMPDIR");
    char *name =
        pg_arena_printf(context->arena, "%s/profgate-XXXXXX", temporary && is_plain(temporary) ? temporary : "/tmp");
    detour->folder = name ? mkdtemp(name) : NULL;
    detour->link = detour->folder ? pg_arena_printf(context->arena, "%s/run", detour->folder) : NULL;
    if (detour->link && symlink(folder, detour->link) == 0)
        return detour->link;
    pg_error_set_errno(context->err, name, "make a link to the folder of runs");
    return NULL;
}

static bool substitute(struct pg_context *context, const char *command, const char *folder, struct pg_str *script)
{
    struct pg_output out;
    pg_output_to_memory(&out, context->arena);
    for (const char *at; (at = pg_find_out(command)) != NULL; command = at + strlen(OUT))
        pg_printf(&out, "%.*s%s/" PG_OUT_NAME, (int)(at - command), command, folder);
    pg_puts(&out, command);
    return pg_output_text(&out, script) || pg_fail_memory(context->err);
}

/* Only returns in the parent. Between fork and exec there must be nothing that takes a lock. */
static pid_t start_shell(const char *script, int input, int log, const sigset_t *mask)
{
    pid_t pid = fork();
    if (pid != 0) {
        if (pid > 0)
            setpgid(pid, pid); /* on both sides, since either may run first */
        return pid;
    }
    setpgid(0, 0);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0)
        execl("/bin/sh", "sh", "-c", "--", script, (char *)NULL);
    _exit(127);
}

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
    const double poll_seconds = 0.02, deadline = pg_seconds_now() + GRACE_SECONDS;
    kill(-pid, number);
    kill(-pid, SIGCONT);
    bool reaped = false, left = true;
    while (left && pg_seconds_now() < deadline) {
        await_signal(signals, poll_seconds);
        reaped = reaped || waitpid(pid, NULL, WNOHANG) == pid;
        left = kill(-pid, 0) == 0;
    }
    if (left && kill(-pid, SIGKILL) == 0 && !reaped)
        waitpid(pid, NULL, 0);
    return (struct pg_shell_outcome){end, number};
}

static struct pg_shell_outcome supervise(pid_t pid, const sigset_t *signals, double deadline)
{
    for (;;) {
        int status, number = await_signal(signals, deadline - pg_seconds_now());
        if (number != 0 && number != SIGCHLD)
            return stop_group(pid, signals, PG_SHELL_INTERRUPTED, number);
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

static pid_t start_job(struct pg_context *context, const struct pg_shell_job *job, const char *script,
                       const sigset_t *mask)
{
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int log = input < 0 ? -1 : open(job->log, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    pid_t pid = log < 0 ? -1 : start_shell(script, input, log, mask);
    if (pid < 0)
        pg_error_set_errno(context->err, job->log, "start the command that writes here");
    if (log >= 0)
        close(log);
    if (input >= 0)
        close(input);
    return pid;
}

bool pg_shell_run(struct pg_context *context, const struct pg_shell_job *job, struct pg_shell_outcome *outcome)
{
    sigset_t signals, before;
    choose_signals(&signals);
    /* Every thread must block the signals, so the one that draws progress lives only while they are blocked. */
    pg_progress_stop(context->progress);
    pthread_sigmask(SIG_BLOCK, &signals, &before);

    struct detour detour = {0};
    struct pg_str script;
    const char *folder = plain_path(context, job->folder, &detour);
    pid_t pid = folder && substitute(context, job->command, folder, &script)
                    ? start_job(context, job, script.ptr, &before)
                    : -1;
    if (pid > 0) {
        pg_progress_start(context->progress);
        pg_progress_stage(context->progress, "%s", job->stage);
        *outcome = supervise(pid, &signals, pg_seconds_now() + job->time_limit);
        pg_progress_stop(context->progress);
    }
    if (detour.link)
        unlink(detour.link);
    if (detour.folder)
        rmdir(detour.folder);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pid > 0;
}
