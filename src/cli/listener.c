#include "cli/listener.h"

#include "report/common/escape.h"

static void tell(void *progress, const char *line)
{
    struct pg_arena scratch = {0};
    pg_progress_print(progress, pg_plain(&scratch, line));
    pg_arena_release(&scratch);
}

static void step(void *state, const char *line)
{
    const struct pg_progress *progress = state;
    if (!progress->running)
        tell(state, line);
}

/* Between commands the last stage stays, so that the line does not flicker. */
static void busy(void *progress, const char *stage, double seconds_left)
{
    if (!stage)
        return;
    struct pg_arena scratch = {0};
    pg_progress_stage(progress, "%s", pg_plain(&scratch, stage));
    pg_progress_expect(progress, seconds_left);
    pg_arena_release(&scratch);
}

struct pg_record_listener pg_listener_for(struct pg_progress *progress)
{
    return (struct pg_record_listener){.tell = tell, .step = step, .busy = busy, .state = progress};
}
