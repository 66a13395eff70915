#include "cli/judge.h"

#include "cli/drift.h"
#include "cli/sides.h"
#include "gate/merge.h"
#include "record/replay.h"

bool pg_workloads_of(struct pg_context *context, const struct pg_side *sides, size_t count,
                     struct pg_workloads *workloads)
{
    bool equal_work = context->policy.normalize.scale == PG_SCALE_BY_NONE;
    return pg_find_workloads(context->arena, sides, count, equal_work, workloads, context->err);
}

static bool doubt_unlike(struct pg_context *context, const struct pg_workloads *workloads, struct pg_result *result)
{
    return !workloads->unlike ||
           pg_add_doubt(context, result, "%s; give each benchmark a folder of its own, or a name that all sides use",
                        workloads->unlike);
}

bool pg_doubt_unlike_runs(struct pg_context *context, const struct pg_side *sides, size_t count,
                          struct pg_result *result)
{
    struct pg_workloads workloads;
    return pg_workloads_of(context, sides, count, &workloads) && doubt_unlike(context, &workloads, result);
}

/* `workload` is NULL if the sides hold just one. */
static bool judge(struct pg_context *context, struct pg_request request, const struct pg_workload *workload,
                  size_t workload_count, struct pg_result *result)
{
    size_t drifts = request.task == PG_TASK_GATE && !request.stand_in ? context->policy.drifts.count : 0;
    request.alpha_share = 1 / (double)((1 + drifts) * workload_count);
    return pg_evaluate_recorded(context->arena, &request, result, context->err) &&
           (drifts == 0 || pg_check_drifts(context, &request, workload, result)) &&
           pg_find_lines_here(context, false, result);
}

/* *lacking is NULL, or a side that has no run of the workload. */
static bool narrow(struct pg_context *context, const struct pg_workload *workload, struct pg_request *request,
                   const struct pg_side **lacking)
{
    struct pg_side *sides = PG_NEW(context->arena, struct pg_side, request->side_count);
    if (!sides)
        return pg_fail_memory(context->err);
    *lacking = NULL;
    for (size_t s = 0; s < request->side_count; s++) {
        if (!pg_select_workload(context->arena, workload, &request->sides[s], &sides[s], context->err))
            return false;
        if (sides[s].run_count == 0)
            *lacking = &request->sides[s];
    }
    request->sides = sides;
    return pg_narrow_days(context, workload, &request->other_days);
}

static bool judge_each(struct pg_context *context, const struct pg_request *request,
                       const struct pg_workloads *workloads, struct pg_result *merged)
{
    struct pg_texts doubts = {0};
    struct pg_result *results = PG_NEW(context->arena, struct pg_result, workloads->items.count);
    size_t count = 0;
    if (!results)
        return pg_fail_memory(context->err);
    for (size_t w = 0; w < workloads->items.count; w++) {
        const struct pg_workload *workload = &workloads->items.items[w];
        const struct pg_side *lacking;
        struct pg_request narrowed = *request;
        if (!narrow(context, workload, &narrowed, &lacking))
            return false;
        if (lacking
                ? !pg_add_text(context, &doubts, "%s has no run of the benchmark \"%s\"; record it, or leave it out",
                               lacking->label, workload->name)
                : !judge(context, narrowed, workload, workloads->items.count, &results[count]))
            return false;
        if (!lacking)
            results[count++].name = workload->name;
    }
    bool ok = pg_merge_results(context->arena, results, count, merged, context->err);
    for (size_t i = 0; ok && i < doubts.count; i++)
        ok = pg_add_doubt(context, merged, "%s", doubts.items[i]);
    return ok && pg_add_text(context, &merged->notes, "the runs are of %zu benchmarks, which were matched by name",
                             workloads->items.count);
}

bool pg_judge_sides(struct pg_context *context, const struct pg_request *request, struct pg_result *result)
{
    struct pg_workloads workloads;
    if (!pg_workloads_of(context, request->sides, request->side_count, &workloads))
        return false;
    if (request->side_count == 1)
        return judge(context, *request, NULL, 1, result) &&
               (!workloads.unlike ||
                pg_add_text(context, &result->warnings, "%s, but this is their mean", workloads.unlike));
    if (workloads.items.count > 0)
        return judge_each(context, request, &workloads, result);
    return judge(context, *request, NULL, 1, result) && doubt_unlike(context, &workloads, result);
}
