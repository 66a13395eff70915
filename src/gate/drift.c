/* A [drift] rule is a second gate, of the head against a pinned baseline, with that rule as its whole policy. */
#include "gate/gate.h"

#include "gate/notes.h"
#include "gate/verdict.h"
#include "model/results.h"

static struct pg_policy policy_for(const struct pg_policy *main, struct pg_rule *drift)
{
    struct pg_policy policy = *main;
    policy.warnings.count = 0;
    policy.total.origin = drift->origin;
    policy.total.max_value.on = false;
    policy.total.max_increase = drift->patterns.count == 0 ? drift->max_increase : (struct pg_limit){0};
    policy.frames = *drift;
    policy.frames.max_increase.on &= drift->patterns.count == 0;
    policy.rules.items = drift;
    policy.rules.count = drift->patterns.count > 0;
    if (drift->metric)
        policy.gate.metrics = (struct pg_texts){&drift->metric, 1, 1};
    return policy;
}

/* A regression that the pull request itself is blamed for needs no second finding. */
static bool is_known(const struct pg_result *result, const struct pg_finding *finding)
{
    for (const struct pg_finding *known = result->findings.items;
         known && known < result->findings.items + result->findings.count; known++)
        if (strcmp(known->metric->name, finding->metric->name) == 0 && !known->function == !finding->function &&
            (!known->function || strcmp(known->function->name, finding->function->name) == 0))
            return true;
    return false;
}

static bool adopt(struct pg_arena *arena, struct pg_result *result, const struct pg_rule *drift,
                  struct pg_finding finding)
{
    bool fails = finding.kind == PG_CHANGE_OVER_LIMIT;
    bool nearly = finding.kind == PG_CHANGE_UNCONFIRMED && finding.amount.p_adjusted < 1 &&
                  (finding.amount.delta > 0) != pg_higher_is_better(finding.metric);
    if ((!fails && !nearly && finding.kind != PG_CHANGE_DOUBTFUL) || is_known(result, &finding))
        return true;
    if (!pg_str_starts(pg_str_of(finding.rule), "accept"))
        finding.rule = drift->title;
    finding.pin = drift->pin;
    finding.function_id = finding.node = PG_NONE;
    struct pg_findings *list = fails ? &result->findings : &result->others;
    return PG_PUSH(arena, list, finding);
}

bool pg_evaluate_drift(struct pg_arena *arena, const struct pg_request *request, const struct pg_rule *drift,
                       const struct pg_side *pinned, struct pg_result *result, struct pg_error *err)
{
    struct pg_rule *rule = PG_NEW(arena, struct pg_rule, 1);
    struct pg_result *against = PG_NEW(arena, struct pg_result, 1);
    if (!rule || !against)
        return pg_fail_memory(err);
    *rule = *drift;
    struct pg_policy policy = policy_for(request->policy, rule);
    struct pg_side sides[] = {*pinned, request->sides[1]};
    struct pg_request second = *request;
    second.policy = &policy;
    second.sides = sides;
    second.all_metrics = false;
    second.other_days.apply = true;
    if (!pg_evaluate(arena, &second, against, err))
        return false;

    bool ok = true;
    for (size_t i = 0; ok && i < against->findings.count; i++)
        ok = adopt(arena, result, drift, against->findings.items[i]) || pg_fail_memory(err);
    for (size_t i = 0; ok && i < against->others.count; i++)
        ok = adopt(arena, result, drift, against->others.items[i]) || pg_fail_memory(err);
    for (size_t i = 0; ok && i < against->doubts.count; i++)
        ok = pg_say(arena, &result->doubts, err, "against @%s, %s", drift->pin, against->doubts.items[i]);
    for (size_t i = 0; ok && i < against->warnings.count; i++)
        if (strstr(against->warnings.items[i], drift->title))
            ok = pg_say(arena, &result->warnings, err, "%s", against->warnings.items[i]);
    return ok && (pg_conclude(arena, result) || pg_fail_memory(err));
}

bool pg_adopt_total(struct pg_arena *arena, struct pg_result *result, const struct pg_result *other,
                    struct pg_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < other->findings.count; i++)
        ok = other->findings.items[i].function || PG_PUSH(arena, &result->findings, other->findings.items[i]);
    for (size_t i = 0; ok && i < other->others.count; i++)
        ok = other->others.items[i].function || other->others.items[i].kind == PG_CHANGE_FASTER ||
             PG_PUSH(arena, &result->others, other->others.items[i]);
    for (size_t i = 0; ok && i < other->doubts.count; i++)
        ok = PG_PUSH(arena, &result->doubts, other->doubts.items[i]);
    return (ok && pg_conclude(arena, result)) || pg_fail_memory(err);
}
