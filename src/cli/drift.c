#include "cli/drift.h"

#include "cli/sides.h"

static bool load_pin(struct pg_context *context, const struct pg_rule *drift, const char *benchmark,
                     const struct pg_side *head, struct pg_stored *pinned)
{
    const char *spec = pg_arena_printf(context->arena, "@%s", drift->pin);
    return (spec || pg_fail_memory(context->err)) && pg_load_stored(context, spec, benchmark, head, pinned);
}

bool pg_find_drift_pins(struct pg_context *context)
{
    struct pg_stored pinned;
    for (size_t i = 0; i < context->policy.drifts.count; i++)
        if (!load_pin(context, &context->policy.drifts.items[i], NULL, NULL, &pinned))
            return false;
    return true;
}

/* A stored base has brought the spread between days already; otherwise the records before the pin give it. */
static bool check_drift(struct pg_context *context, const struct pg_request *request, const struct pg_rule *drift,
                        const struct pg_workload *workload, struct pg_result *result)
{
    struct pg_stored pinned = {0};
    const char *benchmark = workload ? workload->name : result->name ? result->name : context->options.stored_benchmark;
    if (!load_pin(context, drift, workload ? NULL : benchmark, request->other_days.apply ? NULL : &request->sides[1],
                  &pinned))
        return false;
    struct pg_side whole = pinned.side;
    if (workload && !(pg_select_workload(context->arena, workload, &whole, &pinned.side, context->err) &&
                      pg_narrow_days(context, workload, &pinned.other_days)))
        return false;
    if (pinned.side.run_count == 0)
        return pg_add_doubt(context, result, "@%s has no run of the benchmark \"%s\"; pin a commit that has",
                            drift->pin, benchmark);
    struct pg_request against_pin = *request;
    if (!request->other_days.apply)
        against_pin.other_days = pinned.other_days;
    return pg_add_texts(context, &result->notes, &pinned.notes) &&
           pg_evaluate_drift(context->arena, &against_pin, drift, &pinned.side, result, context->err);
}

bool pg_check_drifts(struct pg_context *context, const struct pg_request *request, const struct pg_workload *workload,
                     struct pg_result *result)
{
    for (size_t i = 0; i < context->policy.drifts.count; i++)
        if (!check_drift(context, request, &context->policy.drifts.items[i], workload, result))
            return false;
    return true;
}
