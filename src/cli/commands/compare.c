/* `show`, `diff` and `gate`: one pipeline over one, several or two sides. */
#include "cli/judge.h"
#include "cli/sides.h"
#include "runs/repeats.h"

/* With on_missing = pass, a project's first run has nothing to be compared with. The head still has to be sound,
 * and every report still has to be written, so the head stands in for its own base. */
static bool excuse_missing_base(struct pg_context *context, enum pg_task task, struct pg_sides *sides)
{
    if (!sides->base_missing || task != PG_TASK_GATE || !context->policy.baseline.pass_missing)
        return false;
    const char *warning = pg_arena_printf(
        context->arena, "nothing was compared, and on_missing = pass lets that through: %s", context->err->cause);
    sides->items[0] = sides->items[1];
    sides->items[0].label = "(no baseline)";
    return (warning && PG_PUSH(context->arena, &sides->warnings, warning)) || pg_fail_memory(context->err);
}

static bool pair_runs(struct pg_context *context, const struct pg_sides *sides, struct pg_request *request)
{
    if (!context->options.paired)
        return true;
    if (sides->other_days.apply)
        return pg_fail(context->err, NULL, 0, "leave --paired out", "a stored baseline was not recorded with the head");
    for (struct pg_side *side = sides->items; side < sides->items + request->side_count; side++) {
        if (!pg_join_invocations(context->arena, side, context->err))
            return false;
        if (side->run_count != sides->items[0].run_count)
            return pg_fail(context->err, side->label, 0, "give each side one run for each round, or leave --paired out",
                           "this side has %zu runs, but %s has %zu", side->run_count, sides->items[0].label,
                           sides->items[0].run_count);
    }
    request->pairing = PG_PAIRED;
    return true;
}

static bool evaluate(struct pg_context *context, enum pg_task task)
{
    const struct pg_texts *operands = &context->options.operands;
    struct pg_destinations destinations;
    struct pg_sides sides = {0};
    struct pg_request request = {.task = task, .policy = &context->policy, .side_count = operands->count};
    if (!pg_plan_reports(context, task == PG_TASK_SHOW ? PG_SUBJECT_PROFILE : PG_SUBJECT_COMPARISON, &destinations) ||
        !pg_parse_work(context, operands->count, &request.work) ||
        (!pg_load_sides(context, operands->items, operands->count, &sides) &&
         !excuse_missing_base(context, task, &sides)) ||
        !pair_runs(context, &sides, &request))
        return false;

    struct pg_result result;
    request.sides = sides.items;
    request.other_days = sides.other_days;
    request.all_metrics = destinations.all_metrics;
    request.stand_in = sides.base_missing;
    pg_progress_stage(context->progress, "comparing");
    if (!pg_judge_sides(context, &request, &result) || !pg_add_texts(context, &result.notes, &sides.notes) ||
        !pg_add_texts(context, &result.warnings, &sides.warnings))
        return false;
    context->status = pg_exit_for(&result);
    return pg_write_reports(context, &destinations, &result, NULL);
}

static bool show(struct pg_context *context)
{
    return evaluate(context, PG_TASK_SHOW);
}

static bool diff(struct pg_context *context)
{
    return evaluate(context, PG_TASK_DIFF);
}

static bool gate(struct pg_context *context)
{
    return evaluate(context, PG_TASK_GATE);
}

const struct pg_command pg_command_show = {PG_SHOW,
                                           "show",
                                           "PROFILE",
                                           1,
                                           1,
                                           "what a profile holds: totals, metrics, top functions",
                                           "Says what was read. Several runs are shown as their mean.\n\n"
                                           "Examples:\n"
                                           "  profgate show cpu.pprof --top 20\n"
                                           "  perf script | profgate show - --tree\n"
                                           "  profgate show heap.pprof --metric alloc_bytes -o heap.html\n",
                                           show};

const struct pg_command pg_command_diff = {
    PG_DIFF,
    "diff",
    "BASE HEAD [HEAD...]",
    2,
    SIZE_MAX,
    "compare each later side with the first",
    "Says what changed, and how sure that is. Exits 0 whatever it finds. Five runs a\n"
    "side show far more than one.\n\n"
    "Examples:\n"
    "  profgate diff before.prof after.prof\n"
    "  profgate diff runs/main runs/try-1 runs/try-2 -o diff.html\n"
    "  profgate diff old.pprof new.pprof --work 1200,1850\n",
    diff};

const struct pg_command pg_command_gate = {
    PG_GATE,
    "gate",
    "BASE HEAD",
    2,
    2,
    "compare, and let the policy decide the exit status",
    "Exits 0 if the head passes, 1 on a regression, 2 on an error, and 3 if the runs\n"
    "cannot tell.\n\n"
    "Examples:\n"
    "  profgate gate runs/base runs/head\n"
    "  profgate gate 'base-*.folded' 'head-*.folded' --set frames.max_increase=5%\n"
    "  profgate gate @merge-base runs/head -o report.html -o summary.md\n",
    gate};
