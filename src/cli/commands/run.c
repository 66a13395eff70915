/* `run`: records both sides in turns until the verdict is clear, and then is a gate. */
#include "base/instant.h"
#include "cli/benchmarks.h"
#include "cli/drift.h"
#include "cli/judge.h"
#include "record/record.h"
#include "report/common/escape.h"

#include <signal.h>
#include <stdio.h>

static void tell(void *state, const char *line)
{
    struct pg_arena scratch = {0};
    pg_progress_stop(state);
    fprintf(stderr, "profgate: %s\n", pg_plain(&scratch, line));
    pg_arena_release(&scratch);
}

static void show_stage(void *state, const char *stage, double seconds_left)
{
    (void)seconds_left;
    pg_progress_stop(state);
    if (!stage)
        return;
    pg_progress_start(state);
    pg_progress_stage(state, "%s", stage);
}

static bool check_command(const char *option, const char *command, struct pg_error *err)
{
    return command ? pg_check_command(option, command, err)
                   : pg_fail(err, NULL, 0, "--help has examples", "run needs %s CMD", option);
}

static bool prepare(struct pg_context *context, struct pg_record_request *request, struct pg_destinations *destinations)
{
    const struct pg_options *o = &context->options;
    if (!check_command("--base", o->base, context->err) || !check_command("--head", o->head, context->err) ||
        !pg_plan_recording(context, request) || !pg_plan_reports(context, PG_SUBJECT_COMPARISON, destinations))
        return false;
    request->listener = (struct pg_record_listener){tell, tell, show_stage, context->progress};
    request->gate.all_metrics = destinations->all_metrics;
    return pg_find_drift_pins(context);
}

static bool run(struct pg_context *context)
{
    struct pg_destinations destinations;
    struct pg_run_folder folder;
    struct pg_recording recording = {0};
    struct pg_benchmark benchmark = {.commands = {context->options.base, context->options.head},
                                     .profiler = PG_PROFILER_COMMAND,
                                     .together = context->options.together};
    struct pg_record_request request = {.benchmarks = &benchmark, .benchmark_count = 1, .folder = &folder};
    if (!prepare(context, &request, &destinations) ||
        !pg_run_folder_make(context->arena, context->options.out_dir, &folder, context->err))
        return false;
    if (!pg_check_outputs(context) || !pg_record(context->arena, &request, &recording, context->err)) {
        pg_run_folder_give_up(&folder);
        if (recording.signal != 0)
            raise(recording.signal); /* a calling script stops too only if this program dies of the signal */
        return false;
    }
    struct pg_recorded *recorded = &recording.benchmarks[0];
    if (!pg_check_drifts(context, &recorded->gate, NULL, &recorded->result) ||
        !pg_doubt_unlike_runs(context, recorded->gate.sides, PG_RECORDED_SIDES, &recorded->result) ||
        !pg_find_lines_here(context, true, &recorded->result))
        return false;
    context->status = pg_exit_for(&recorded->result);
    return pg_write_reports(context, &destinations, &recorded->result, NULL);
}

const struct pg_command pg_command_run = {
    PG_RUN,
    "run",
    "--base CMD --head CMD",
    0,
    0,
    "record both sides in turns, then gate",
    "Runs the two shell commands in shuffled turns; each must write a profile to {out}.\n"
    "After one warm-up it makes 5 to 20 runs a side, for about ten minutes at most,\n"
    "and stops once the verdict is clear. The runs are kept under profgate-runs/.\n"
    "With --together the sides share one core at the same time, which shows far smaller\n"
    "changes. Reports and exit statuses are those of `gate`.\n\n"
    "Examples:\n"
    "  profgate run --base 'perf record -g -o {out} old/app' \\\n"
    "               --head 'perf record -g -o {out} new/app'\n"
    "  profgate run --together --base 'cd old && go test -bench Parse -cpuprofile {out}' \\\n"
    "               --head 'cd new && go test -bench Parse -cpuprofile {out}'\n"
    "  profgate run --base 'node --cpu-prof --cpu-prof-dir {out} old/app.js' \\\n"
    "               --head 'node --cpu-prof --cpu-prof-dir {out} new/app.js' \\\n"
    "               --budget 5m -o report.html\n",
    run};
