#include "record/turn.h"

#include "base/output.h"
#include "record/shell.h"
#include "runs/runs.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_BYTES = 4096, SHOWN_LINES = 15, NOT_FOUND = 127, ENDED_BY_SIGNAL = 128 };

struct turn {
    struct pg_recorder *recorder;
    const char *side_name;
    struct pg_shell_job job;
    struct pg_shell_outcome outcome;
    const char *written;
    struct pg_paths files; /* that the run was read from */
};

void pg_tell(const struct pg_recorder *recorder, const char *format, ...)
{
    const struct pg_record_listener *listener = &recorder->request->listener;
    struct pg_arena scratch = {0};
    va_list args;
    va_start(args, format);
    const char *line = pg_arena_vprintf(&scratch, format, args);
    va_end(args);
    listener->tell(listener->state, line ? line : "");
    pg_arena_release(&scratch);
}

void pg_tell_step(const struct pg_recorder *recorder, const char *format, ...)
{
    const struct pg_record_listener *listener = &recorder->request->listener;
    struct pg_arena scratch = {0};
    va_list args;
    va_start(args, format);
    const char *line = pg_arena_vprintf(&scratch, format, args);
    va_end(args);
    listener->step(listener->state, line ? line : "");
    pg_arena_release(&scratch);
}

static struct pg_str read_tail(const char *path, char buffer[SHOWN_BYTES])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return PG_STR("");
    off_t size = lseek(fd, 0, SEEK_END);
    ssize_t count = pread(fd, buffer, SHOWN_BYTES, size > SHOWN_BYTES ? size - SHOWN_BYTES : 0);
    close(fd);
    struct pg_str text = pg_str_trim_right((struct pg_str){buffer, count > 0 ? (size_t)count : 0});
    size_t start = text.len;
    for (size_t lines = 0; start > 0 && (text.ptr[start - 1] != '\n' || ++lines < SHOWN_LINES);)
        start--;
    return pg_str_from(text, start);
}

static void show_command(const struct turn *turn)
{
    const struct pg_recorder *recorder = turn->recorder;
    char buffer[SHOWN_BYTES];
    struct pg_str tail = read_tail(turn->job.log, buffer);
    pg_tell(recorder, "%s: %s", turn->job.stage, turn->job.command);
    if (turn->outcome.end == PG_SHELL_EXITED)
        pg_tell(recorder, "it exited with status %d", turn->outcome.number);
    if (tail.len == 0)
        pg_tell(recorder, "it printed nothing");
    else
        pg_tell(recorder, "its last output, from %s:", turn->job.log);
    for (struct pg_str line; pg_str_take_line(&tail, &line);)
        pg_tell(recorder, "| %.*s", (int)line.len, line.ptr);
}

static bool check_outcome(const struct turn *turn)
{
    struct pg_error *err = turn->recorder->err;
    const char *side = turn->side_name;
    int number = turn->outcome.number;
    const char *remedy = number == ENDED_BY_SIGNAL + SIGPIPE
                             ? "if a pipe is meant to close early, write it as `(yes || true) | head`"
                             : NULL;
    switch (turn->outcome.end) {
    case PG_SHELL_EXITED:
        return number == 0 || pg_fail(err, NULL, 0, remedy, "the %s command failed with status %d", side, number);
    case PG_SHELL_TIMED_OUT:
        return pg_fail(err, NULL, 0, "raise --budget, or give the command less to do",
                       "the %s command was stopped, since one run of it took longer than the whole budget of %g s",
                       side, turn->job.time_limit);
    case PG_SHELL_WANTED_TERMINAL:
        return pg_fail(err, NULL, 0, "commands run unattended; for sudo, run `sudo -v` first",
                       "the %s command was stopped, since it asked for the terminal", side);
    case PG_SHELL_LEFT_PROCESS:
        return pg_fail(err, NULL, 0, "stop it, and let the command wait for what it starts",
                       "the %s command left process %d running, and profgate may not stop it", side, number);
    default:
        return pg_fail(err, NULL, 0, NULL, "the %s command was ended by signal %d (%s)", side, number,
                       strsignal(number));
    }
}

/* Gates the run against itself, so that whatever a gate would refuse in it is refused now and not an hour on. */
static bool check_run(struct pg_recorder *recorder, struct pg_side run)
{
    struct pg_arena scratch = {0};
    struct pg_result result;
    struct pg_request request = {.task = PG_TASK_GATE,
                                 .policy = recorder->request->gate.policy,
                                 .sides = (struct pg_side[]){run, run},
                                 .side_count = 2,
                                 .stand_in = true};
    bool ok = pg_evaluate(&scratch, &request, &result, recorder->err);
    for (size_t m = 0; ok && m < result.judged_count; m++)
        recorder->noisy |= result.metrics[m].figures.metric.noise != PG_NOISE_EXACT;
    pg_arena_release(&scratch);
    return ok;
}

/* What is reached through a link to a folder is the user's own, and must be neither moved nor removed. */
static bool passes_a_link(const char *path, size_t from)
{
    char folder[PATH_MAX];
    struct stat status;
    for (const char *slash = strchr(path + from, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (lstat(folder, &status) != 0 || S_ISLNK(status.st_mode))
            return true;
    }
    return false;
}

static bool read_run(struct turn *turn, struct pg_arena *arena, struct pg_side *run)
{
    struct pg_recorder *recorder = turn->recorder;
    if (!pg_find_written(arena, turn->job.folder, &turn->written, recorder->err))
        return false;
    if (!turn->written)
        return pg_fail(recorder->err, NULL, 0, "give {out} to the profiler as its output file",
                       "the %s command wrote no profile to {out}", turn->side_name);
    if (!pg_read_side(arena, &turn->written, 1, recorder->request->read, run, &turn->files, recorder->err))
        return false;
    for (size_t i = 0; i < turn->files.count; i++)
        if (passes_a_link(turn->files.items[i], strlen(turn->job.folder)))
            turn->files = (struct pg_paths){&turn->written, 1, 1};
    if (run->run_count != 1)
        return pg_fail(recorder->err, turn->written, 0, "let it write one profile each time, or use `profgate gate`",
                       "the %s command wrote %zu runs at once", turn->side_name, run->run_count);
    return check_run(recorder, *run);
}

static bool keep_run(const struct turn *turn, size_t side, size_t round, const struct pg_profile *run)
{
    struct pg_recorder *recorder = turn->recorder;
    struct pg_profile *kept = PG_NEW(recorder->arena, struct pg_profile, 1);
    if (!kept || !PG_PUSH(recorder->arena, &recorder->runs[side], kept))
        return pg_fail_memory(recorder->err);
    *kept = *run;
    return pg_keep_run(recorder->arena, &recorder->folder, side, round, &turn->files, &kept->source, recorder->err);
}

static bool prepare(struct turn *turn, size_t side, size_t round, bool warm_up)
{
    const struct pg_record_request *request = turn->recorder->request;
    struct pg_arena *arena = turn->recorder->arena;
    const char *kind = warm_up ? "warm-up" : "round";
    const char *folder =
        pg_arena_printf(arena, "%s/%s-%03zu-%s", turn->recorder->folder.work, kind, round, turn->side_name);
    const struct pg_benchmark *benchmark = turn->recorder->benchmark;
    const char *command = benchmark->commands[side];
    if (benchmark->profiler != PG_PROFILER_COMMAND)
        command = pg_arena_printf(arena, "perf record -q -F 4000 -g -o {out} -- %s", command);
    if (command && benchmark->folders[side])
        command = pg_arena_printf(arena, "cd '%s'; %s", benchmark->folders[side], command);
    turn->job = (struct pg_shell_job){.command = command,
                                      .folder = folder,
                                      .log = folder ? pg_arena_printf(arena, "%s.log", folder) : NULL,
                                      .stage = pg_arena_printf(arena, "%s %zu, %s", kind, round, turn->side_name),
                                      .time_limit = request->plan.command_limit,
                                      .listener = &request->listener};
    return ((command && turn->job.log && turn->job.stage) || pg_fail_memory(turn->recorder->err)) &&
           pg_make_folders(arena, folder, turn->recorder->err);
}

static bool collect(struct turn *turn, size_t side, size_t round, bool warm_up, struct pg_arena *arena)
{
    struct pg_side run;
    if (!check_outcome(turn) || !read_run(turn, arena, &run)) {
        show_command(turn);
        struct pg_recording *recording = turn->recorder->recording;
        recording->culprit = turn->recorder->benchmark;
        recording->side = side;
        recording->not_found = turn->outcome.end == PG_SHELL_EXITED && turn->outcome.number == NOT_FOUND;
        return false;
    }
    if (warm_up)
        pg_drop_run(&turn->files);
    else if (!keep_run(turn, side, round, run.runs[0]))
        return false;
    rmdir(turn->written); /* these stay if the command left more in them */
    rmdir(turn->job.folder);
    return true;
}

bool pg_take_turn(struct pg_recorder *recorder, size_t side, size_t round, bool warm_up)
{
    struct turn turn = {.recorder = recorder, .side_name = pg_recorded_side_name(side)};
    if (!prepare(&turn, side, round, warm_up) ||
        !pg_shell_run(recorder->arena, &turn.job, &turn.outcome, recorder->err))
        return false;
    if (turn.outcome.end == PG_SHELL_INTERRUPTED) {
        pg_tell(recorder, "interrupted, so there is no verdict; the finished runs are in %s", recorder->folder.root);
        recorder->recording->signal = turn.outcome.number;
        return pg_fail(recorder->err, NULL, 0, NULL, "interrupted");
    }
    struct pg_arena scratch = {0};
    bool ok = collect(&turn, side, round, warm_up, warm_up ? &scratch : recorder->arena);
    pg_arena_release(&scratch);
    return ok;
}
