/* `calibrate`: how noisy is this set-up, and what can it catch? */
#include "cli/judge.h"
#include "cli/sides.h"
#include "record/replay.h"
#include "report/calibration/calibration.h"

enum { USUAL_SEED = 1 };

static bool write_report(struct pg_context *context, struct pg_destination to, const struct pg_calibration *calibration)
{
    struct pg_report_options style = pg_style_for(context, to);
    struct pg_output out;
    if (!pg_open_output(context, to.path, &out))
        return false;
    (pg_wants_json(to) ? pg_render_calibration_json : pg_render_calibration_text)(context->arena, calibration, &style,
                                                                                  &out);
    return pg_output_finish(&out, context->err);
}

static bool calibrate(struct pg_context *context)
{
    const struct pg_options *options = &context->options;
    struct pg_destinations destinations;
    struct pg_sides sides;
    struct pg_workloads workloads;
    struct pg_calibration calibration;
    if (!pg_plan_text_or_json(context, &destinations) ||
        !pg_load_sides(context, options->operands.items, options->operands.count, &sides))
        return false;
    if (sides.items[0].runs[0]->results)
        return pg_fail(context->err, sides.items[0].label, 0, "to see their noise, `profgate diff` two sets of them",
                       "these are a harness's results, and only profiles can be calibrated");
    const struct pg_side *partners = sides.count > 1 ? &sides.items[1] : NULL;
    if (partners && partners->run_count != sides.items[0].run_count)
        return pg_fail(context->err, partners->label, 0, "give each side one run for each round",
                       "this side has %zu runs, but %s has %zu", partners->run_count, sides.items[0].label,
                       sides.items[0].run_count);
    if (partners && !options->paired && pg_recorded_pairing(sides.items, sides.count) != PG_PAIRED)
        return pg_fail(context->err, NULL, 0, "add --paired if they were, or else give all runs as one side",
                       "nothing says that the two sides were recorded together");
    if (options->paired && !partners)
        return pg_fail(context->err, NULL, 0, NULL, "--paired needs both sides of the rounds");
    if (!pg_workloads_of(context, sides.items, 1, &workloads))
        return false;
    if (workloads.unlike && workloads.items.count > 0)
        return pg_fail(context->err, sides.items[0].label, 0, "calibrate one benchmark at a time, with a quoted glob",
                       "%s", workloads.unlike);
    if (workloads.unlike && !pg_add_text(context, &sides.warnings, "%s", workloads.unlike))
        return false;
    pg_progress_stage(context->progress, "setting the runs against each other");
    if (!pg_calibrate(context->arena, &context->policy, &sides.items[0], partners,
                      options->seed == PG_UNSET ? USUAL_SEED : options->seed, context->read.threads, &calibration,
                      context->err) ||
        !pg_add_texts(context, &calibration.warnings, &sides.warnings))
        return false;
    for (size_t i = 1; i < destinations.count; i++)
        if (!write_report(context, destinations.items[i], &calibration))
            return false;
    return write_report(context, destinations.items[0], &calibration);
}

const struct pg_command pg_command_calibrate = {
    PG_CALIBRATE,
    "calibrate",
    "RUNS [PARTNERS]",
    1,
    2,
    "how noisy is this set-up, and what can it catch?",
    "Sets runs of unchanged code against each other. Reports their noise, how often\n"
    "the policy fails them, what 1 to 20 runs a side could catch, and lines for\n"
    "profgate.ini. It needs four runs; ten or more are better. Text or JSON.\n"
    "With two sides that were recorded together, it calibrates the paired gate.\n\n"
    "Examples:\n"
    "  profgate calibrate runs/main\n"
    "  profgate calibrate 'main-*.pprof' --metric alloc_bytes -o noise.json\n",
    calibrate};
