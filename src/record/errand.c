#include "record/errand.h"

#include "base/output.h"
#include "record/shell.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum { SHOWN_BYTES = 8192, SHOWN_LINES = 40 };

/* Longer than that of a run, since the log goes with its snapshot and a compiler's first error matters most. */
static bool tell_output(struct pg_arena *arena, const struct pg_errand *errand, const char *log,
                        const struct pg_record_listener *listener)
{
    char buffer[SHOWN_BYTES];
    int fd = open(log, O_RDONLY | O_CLOEXEC);
    off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    ssize_t count = fd < 0 ? 0 : pread(fd, buffer, SHOWN_BYTES, size > SHOWN_BYTES ? size - SHOWN_BYTES : 0);
    if (fd >= 0)
        close(fd);
    struct pg_str text = pg_str_trim_right((struct pg_str){buffer, count > 0 ? (size_t)count : 0}), line;
    size_t start = text.len;
    for (size_t lines = 0; start > 0 && (text.ptr[start - 1] != '\n' || ++lines < SHOWN_LINES);)
        start--;
    text = pg_str_from(text, start);
    for (const char *said = pg_arena_printf(arena, "%s: %s", errand->stage, errand->command); said;
         said = pg_arena_printf(arena, "| %.*s", (int)line.len, line.ptr)) {
        listener->tell(listener->state, said);
        if (!pg_str_take_line(&text, &line))
            return true;
    }
    return false;
}

static const char *describe(struct pg_arena *arena, struct pg_job_outcome outcome)
{
    switch (outcome.end) {
    case PG_JOB_EXITED:
        return pg_arena_printf(arena, "exited with status %d", outcome.number);
    case PG_JOB_LOST:
        return pg_arena_printf(arena, "could not be run: %s", strerror(outcome.number));
    case PG_JOB_TIMED_OUT:
        return "took longer than the whole budget";
    case PG_JOB_WANTED_TERMINAL:
        return "asked for the terminal";
    case PG_JOB_LEFT_PROCESS:
        return pg_arena_printf(arena, "left process %d running, which profgate may not stop", outcome.number);
    default:
        return pg_arena_printf(arena, "was ended by signal %d (%s)", outcome.number, strsignal(outcome.number));
    }
}

bool pg_run_errand(struct pg_arena *arena, const struct pg_errand *errand, const struct pg_record_listener *listener,
                   struct pg_errand_outcome *outcome, struct pg_error *err)
{
    *outcome = (struct pg_errand_outcome){0};
    const char *log = pg_arena_printf(arena, "%s/log", errand->scratch);
    struct pg_batch batch = {.jobs = {{.command = errand->command,
                                       .folder = errand->scratch,
                                       .directory = errand->folder,
                                       .log = log,
                                       .core = PG_ANY_CORE,
                                       .time_limit = errand->time_limit}},
                             .count = 1,
                             .listener = listener,
                             .stage = errand->stage,
                             .seconds_left = INFINITY};
    if (!(log || pg_fail_memory(err)) || !pg_make_folders(arena, errand->scratch, err) ||
        !pg_run_batch(arena, &batch, err))
        return false;
    outcome->signal = batch.signal;
    if (batch.signal != 0)
        return pg_fail(err, NULL, 0, NULL, "interrupted");
    if (pg_job_succeeded(&batch.outcomes[0]))
        return true;
    outcome->failure = describe(arena, batch.outcomes[0]);
    return (outcome->failure && tell_output(arena, errand, log, listener)) || pg_fail_memory(err);
}
