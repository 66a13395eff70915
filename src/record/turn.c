#include "record/turn.h"

#include "base/output.h"
#include "base/parallel.h"
#include "record/shell.h"
#include "runs/repeats.h"
#include "runs/runs.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_BYTES = 4096, SHOWN_LINES = 15, NOT_FOUND = 127, ENDED_BY_SIGNAL = 128 };

bool pg_turn_init(const struct pg_recorder *recorder, struct pg_turn *turn, const char *kind, size_t number,
                  size_t side)
{
    struct pg_arena *arena = recorder->arena;
    const char *name = pg_recorded_side_name(side);
    const char *folder = pg_arena_printf(arena, "%s/%s-%03zu-%s", recorder->folder.work, kind, number, name);
    *turn = (struct pg_turn){
        .side = side,
        .stage = pg_arena_printf(arena, "%s%s %zu, %s", pg_name_prefix(recorder, arena), kind, number, name),
        .job = {.command = recorder->benchmark->commands[side],
                .folder = folder,
                .directory = recorder->benchmark->folders[side],
                .log = folder ? pg_arena_printf(arena, "%s.log", folder) : NULL,
                .core = PG_ANY_CORE,
                .time_limit = recorder->request->plan.command_limit}};
    if (!folder || !turn->stage || !turn->job.log)
        return pg_fail_memory(recorder->err);
    pg_remove_tree(folder); /* of an attempt that was given up */
    struct stat status;
    if (!pg_make_folders(arena, folder, recorder->err))
        return false;
    turn->began = stat(folder, &status) == 0 ? pg_modified(&status) : 0;
    return true;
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

bool pg_blame_turn(const struct pg_recorder *recorder, const struct pg_turn *turn)
{
    char buffer[SHOWN_BYTES];
    struct pg_str tail = read_tail(turn->job.log, buffer);
    pg_tell(recorder, "%s: %s", turn->stage, recorder->benchmark->commands[turn->side]);
    if (turn->outcome.end == PG_JOB_EXITED)
        pg_tell(recorder, "it exited with status %d", turn->outcome.number);
    if (tail.len == 0)
        pg_tell(recorder, "it printed nothing");
    else
        pg_tell(recorder, "its last output, from %s:", turn->job.log);
    for (struct pg_str line; pg_str_take_line(&tail, &line);)
        pg_tell(recorder, "| %.*s", (int)line.len, line.ptr);
    *recorder->err = *turn->failure;
    recorder->recording->culprit = recorder->benchmark;
    recorder->recording->side = turn->side;
    recorder->recording->not_found = turn->outcome.end == PG_JOB_EXITED && turn->outcome.number == NOT_FOUND;
    return false;
}

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGABRT;
}

bool pg_is_crash(const struct pg_job_outcome *outcome)
{
    return outcome->end == PG_JOB_SIGNALLED
               ? is_crash(outcome->number)
               : outcome->end == PG_JOB_EXITED && is_crash(outcome->number - ENDED_BY_SIGNAL);
}

static bool check_status(const char *side, int status, struct pg_error *err)
{
    int signal = status - ENDED_BY_SIGNAL; /* as a shell reports it */
    if (is_crash(signal))
        return pg_fail(err, NULL, 0, NULL, "the %s command failed with status %d: it crashed (%s)", side, status,
                       strsignal(signal));
    return status == 0 ||
           pg_fail(err, NULL, 0,
                   signal == SIGPIPE ? "if a pipe is meant to close early, write it as `(yes || true) | head`" : NULL,
                   "the %s command failed with status %d", side, status);
}

static bool check_outcome(const struct pg_turn *turn, struct pg_error *err)
{
    const char *side = pg_recorded_side_name(turn->side);
    int number = turn->outcome.number;
    switch (turn->outcome.end) {
    case PG_JOB_EXITED:
        return check_status(side, number, err);
    case PG_JOB_LOST:
        return pg_fail(err, NULL, 0, NULL, "%s could not be run for the %s: %s",
                       turn->job.profiler ? turn->job.profiler[0] : "the command", side,
                       number != 0 ? strerror(number) : "the process that watched it was killed");
    case PG_JOB_TIMED_OUT:
        return pg_fail(err, NULL, 0, "raise --budget, or give the command less to do",
                       "the %s command was stopped, since one run of it took longer than the whole budget of %g s",
                       side, turn->job.time_limit);
    case PG_JOB_WANTED_TERMINAL:
        return pg_fail(err, NULL, 0, "commands run unattended; for sudo, run `sudo -v` first",
                       "the %s command was stopped, since it asked for the terminal", side);
    case PG_JOB_LEFT_PROCESS:
        return pg_fail(err, NULL, 0, "stop it, and let the command wait for what it starts",
                       "the %s command left process %d running, and profgate may not stop it", side, number);
    default:
        return pg_fail(err, NULL, 0, NULL, "the %s command %s ended by signal %d (%s)", side,
                       is_crash(number) ? "crashed: it was" : "was", number, strsignal(number));
    }
}

/* Gates the run against itself, so that whatever a gate would refuse in it is refused now and not an hour on. */
static bool check_run(const struct pg_policy *policy, struct pg_turn *turn, struct pg_side run, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_result result;
    struct pg_request request = {.task = PG_TASK_GATE,
                                 .policy = policy,
                                 .sides = (struct pg_side[]){run, run},
                                 .side_count = 2,
                                 .stand_in = true};
    bool ok = pg_evaluate(&scratch, &request, &result, err);
    for (size_t m = 0; ok && m < result.judged_count; m++)
        turn->noisy |= result.metrics[m].figures.metric.noise != PG_NOISE_EXACT;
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

static bool read_run(const struct pg_record_request *request, struct pg_turn *turn, struct pg_arena *arena,
                     struct pg_error *err)
{
    const char *side = pg_recorded_side_name(turn->side);
    struct pg_read_options options = *request->read;
    struct pg_side run;
    if (turn->tool)
        options = (struct pg_read_options){.lines = options.lines, .threads = options.threads};
    if ((turn->tool && !pg_gather_output(arena, turn->tool, &turn->job, &turn->outcome.usage, err)) ||
        !pg_find_written(arena, turn->job.folder, &turn->written, err))
        return false;
    if (!turn->written && turn->tool)
        return pg_fail(err, NULL, 0, turn->tool->remedy, "%s wrote no profile of the %s", turn->tool->name, side);
    if (!turn->written)
        return pg_fail(err, NULL, 0, "give {out} to the profiler as its output file",
                       "the %s command wrote no profile to {out}", side);
    if (!pg_read_side(arena, &turn->written, 1, &options, &run, &turn->files, err))
        return false;
    for (size_t i = 0; i < turn->files.count; i++)
        if (passes_a_link(turn->files.items[i], strlen(turn->job.folder)))
            turn->files = (struct pg_paths){&turn->written, 1, 1};
    turn->has_results = run.runs[0]->results != NULL;
    if (turn->has_results) {
        turn->run = pg_join_repeats(arena, run.runs, run.run_count, err);
        return turn->run && check_run(request->gate.policy, turn, (struct pg_side){run.label, &turn->run, 1}, err);
    }
    if (run.run_count != 1)
        return pg_fail(err, turn->written, 0, "let it write one profile each time, or use `profgate gate`",
                       "the %s command wrote %zu runs at once", side, run.run_count);
    turn->run = run.runs[0];
    return check_run(request->gate.policy, turn, run, err);
}

static bool note_failure(struct pg_turn *turn, struct pg_arena *arena, struct pg_error *err)
{
    turn->failure = PG_NEW(arena, struct pg_error, 1);
    if (arena->failed)
        return pg_fail_memory(err);
    *turn->failure = *err;
    return true;
}

struct reading {
    const struct pg_record_request *request;
    struct pg_turn *turns;
};

static bool read_job(void *context, size_t index, struct pg_arena *arena, struct pg_error *err)
{
    const struct reading *r = context;
    struct pg_turn *turn = &r->turns[index];
    return !turn->profiled || read_run(r->request, turn, arena, err) || note_failure(turn, arena, err);
}

/* Of the turns that went wrong, one that was only stopped is the last to be blamed. */
static struct pg_turn *find_culprit(struct pg_turn *turns, size_t count)
{
    struct pg_turn *culprit = NULL;
    for (struct pg_turn *turn = turns; turn < turns + count; turn++)
        if (!pg_job_succeeded(&turn->outcome) && (!culprit || culprit->outcome.end == PG_JOB_STOPPED))
            culprit = turn;
    return culprit;
}

bool pg_take_turns(const struct pg_recorder *recorder, struct pg_arena *arena, struct pg_turn *turns, size_t count,
                   const char *stage, const struct pg_turn **failed)
{
    struct pg_batch batch = {.count = count,
                             .listener = &recorder->request->listener,
                             .stage = stage,
                             .seconds_left = recorder->seconds_left};
    for (size_t i = 0; i < count; i++)
        batch.jobs[i] = turns[i].job;
    if (!pg_run_batch(recorder->arena, &batch, recorder->err))
        return false;
    if (batch.signal != 0) {
        pg_tell(recorder, "interrupted, so there is no verdict; the finished runs are in %s",
                recorder->request->folder->root);
        recorder->recording->signal = batch.signal;
        return pg_fail(recorder->err, NULL, 0, NULL, "interrupted");
    }
    for (size_t i = 0; i < count; i++)
        turns[i].outcome = batch.outcomes[i];
    struct pg_turn *culprit = find_culprit(turns, count);
    *failed = culprit;
    if (culprit)
        return check_outcome(culprit, recorder->err) || note_failure(culprit, recorder->arena, recorder->err);
    struct reading reading = {recorder->request, turns};
    if (!pg_parallel(arena, count, recorder->request->read->threads, read_job, &reading, recorder->err))
        return false;
    for (size_t i = count; i-- > 0;)
        *failed = turns[i].failure ? &turns[i] : *failed;
    return true;
}

/* These stay if the command left more in them. */
static void tidy(const struct pg_turn *turn)
{
    if (turn->written)
        rmdir(turn->written);
    rmdir(turn->job.folder);
}

bool pg_keep_turn(const struct pg_recorder *recorder, const struct pg_turn *turn, size_t round, const char **shown)
{
    bool ok = pg_keep_run(recorder->arena, &recorder->folder, turn->side, round, &turn->files, shown, recorder->err);
    tidy(turn);
    return ok;
}

void pg_drop_turn(const struct pg_turn *turn)
{
    if (turn->tool)
        pg_remove_tree(turn->job.folder);
    pg_drop_run(&turn->files);
    tidy(turn);
}
