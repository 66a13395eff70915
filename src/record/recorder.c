#include "record/recorder.h"

#include "record/shell.h"
#include "report/common/escape.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { SHOWN_BYTES = 4096, SHOWN_LINES = 15 };

struct turn {
    struct pg_recorder *recorder;
    const char *side_name;
    struct pg_shell_job job;
    struct pg_shell_outcome outcome;
    const char *written;
};

void pg_tell(struct pg_context *context, const char *format, ...)
{
    struct pg_arena scratch = {0};
    va_list args;
    va_start(args, format);
    const char *line = pg_arena_vprintf(&scratch, format, args);
    va_end(args);
    pg_progress_stop(context->progress);
    fprintf(stderr, "profgate: %s\n", line ? pg_plain(&scratch, line) : "");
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
    struct pg_context *context = turn->recorder->context;
    char buffer[SHOWN_BYTES];
    struct pg_str tail = read_tail(turn->job.log, buffer);
    pg_tell(context, "%s: %s", turn->job.stage, turn->job.command);
    if (turn->outcome.end == PG_SHELL_EXITED)
        pg_tell(context, "it exited with status %d", turn->outcome.number);
    if (tail.len == 0)
        pg_tell(context, "it printed nothing");
    else
        pg_tell(context, "its last output, from %s:", turn->job.log);
    for (struct pg_str line; pg_str_take_line(&tail, &line);)
        pg_tell(context, "| %.*s", (int)line.len, line.ptr);
}

static bool check_outcome(const struct turn *turn)
{
    struct pg_error *err = turn->recorder->context->err;
    const char *side = turn->side_name;
    int number = turn->outcome.number;
    switch (turn->outcome.end) {
    case PG_SHELL_EXITED:
        return number == 0 || pg_fail(err, NULL, 0, NULL, "the %s command failed with status %d", side, number);
    case PG_SHELL_TIMED_OUT:
        return pg_fail(err, NULL, 0, "raise --budget, or give the command less to do",
                       "the %s command was stopped, since one run of it took longer than the whole budget", side);
    case PG_SHELL_WANTED_TERMINAL:
        return pg_fail(err, NULL, 0, "commands run unattended; for sudo, run `sudo -v` first",
                       "the %s command was stopped, since it asked for the terminal", side);
    default:
        return pg_fail(err, NULL, 0, NULL, "the %s command was ended by signal %d (%s)", side, number,
                       strsignal(number));
    }
}

/* Gates the run against itself, so that whatever a gate would refuse in it is refused now and not an hour on. */
static bool check_run(struct pg_recorder *recorder, struct pg_side run)
{
    struct pg_context *context = recorder->context;
    struct pg_arena scratch = {0};
    struct pg_result result;
    struct pg_request request = {.task = PG_TASK_GATE,
                                 .policy = &context->policy,
                                 .sides = (struct pg_side[]){run, run},
                                 .side_count = 2,
                                 .stand_in = true};
    bool ok = pg_evaluate(&scratch, &request, &result, context->err);
    for (size_t m = 0; ok && m < result.judged_count; m++)
        recorder->noisy |= result.metrics[m].figures.metric.noise != PG_NOISE_EXACT;
    pg_arena_release(&scratch);
    return ok;
}

static bool read_run(struct turn *turn, struct pg_arena *arena, struct pg_side *run)
{
    struct pg_context *context = turn->recorder->context;
    if (!pg_find_written(context->arena, turn->job.folder, &turn->written, context->err))
        return false;
    if (!turn->written)
        return pg_fail(context->err, NULL, 0, "give {out} to the profiler as its output file",
                       "the %s command wrote no profile to {out}", turn->side_name);
    if (!pg_read_sides(arena, &turn->written, 1, &context->read, run, NULL, context->err))
        return false;
    if (run->run_count != 1)
        return pg_fail(context->err, turn->written, 0, "let it write one profile each time, or use `profgate gate`",
                       "the %s command wrote %zu runs at once", turn->side_name, run->run_count);
    return check_run(turn->recorder, *run);
}

static bool keep_run(const struct turn *turn, size_t side, size_t round, const struct pg_profile *run)
{
    struct pg_recorder *recorder = turn->recorder;
    struct pg_context *context = recorder->context;
    struct pg_profile *kept = PG_NEW(context->arena, struct pg_profile, 1);
    const char *path = pg_arena_printf(context->arena, "%s/%03zu", recorder->folder.sides[side], round);
    if (!kept || !path || !PG_PUSH(context->arena, &recorder->runs[side], kept))
        return pg_fail_memory(context->err);
    *kept = *run;
    kept->source = path;
    return rename(turn->written, path) == 0 || pg_fail_errno(context->err, path, "keep the run here");
}

static bool prepare(struct turn *turn, size_t side, size_t round, bool warm_up)
{
    struct pg_recorder *recorder = turn->recorder;
    struct pg_arena *arena = recorder->context->arena;
    const char *kind = warm_up ? "warm-up" : "round";
    const char *folder = pg_arena_printf(arena, "%s/%s-%03zu-%s", recorder->folder.work, kind, round, turn->side_name);
    turn->job = (struct pg_shell_job){.command = recorder->commands[side],
                                      .folder = folder,
                                      .log = folder ? pg_arena_printf(arena, "%s.log", folder) : NULL,
                                      .stage = pg_arena_printf(arena, "%s %zu, %s", kind, round, turn->side_name),
                                      .time_limit = recorder->time_limit};
    return ((turn->job.log && turn->job.stage) || pg_fail_memory(recorder->context->err)) &&
           pg_make_folders(arena, folder, recorder->context->err);
}

bool pg_record(struct pg_recorder *recorder, size_t side, size_t round, bool warm_up)
{
    struct pg_context *context = recorder->context;
    struct turn turn = {.recorder = recorder, .side_name = side == 0 ? "base" : "head"};
    if (!prepare(&turn, side, round, warm_up) || !pg_shell_run(context, &turn.job, &turn.outcome))
        return false;
    if (turn.outcome.end == PG_SHELL_INTERRUPTED) {
        pg_tell(context, "interrupted, so there is no verdict; the finished runs are in %s", recorder->folder.root);
        pg_run_folder_give_up(&recorder->folder);
        raise(turn.outcome.number); /* a calling script stops too only if this program dies of the signal */
        return pg_fail(context->err, NULL, 0, NULL, "interrupted");
    }

    struct pg_arena scratch = {0};
    struct pg_side run;
    bool sound = check_outcome(&turn) && read_run(&turn, warm_up ? &scratch : context->arena, &run);
    pg_arena_release(&scratch);
    if (!sound) {
        show_command(&turn);
        return false;
    }
    if (warm_up)
        unlink(turn.written);
    else if (!keep_run(&turn, side, round, run.runs[0]))
        return false;
    rmdir(turn.job.folder); /* stays if the command left more in it */
    return true;
}
