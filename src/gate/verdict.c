#include "gate/verdict.h"

#include "gate/notes.h"

#include <math.h>

struct judge {
    struct pg_arena *arena;
    struct pg_result *result;
    const double *work;
    bool other_day;
    double **calls; /* per side, per function; NULL if some run has no call counts */
    struct pg_error *err;
};

const char *pg_verdict_name(enum pg_verdict verdict)
{
    return verdict == PG_VERDICT_PASS ? "pass" : verdict == PG_VERDICT_FAIL ? "fail" : "inconclusive";
}

static bool count_calls(struct judge *j)
{
    const struct pg_alignment *alignment = &j->result->alignment;
    for (size_t s = 0; s < j->result->side_count; s++)
        for (size_t r = 0; r < alignment->sides[s].run_count; r++)
            if (pg_profile_find_metric(alignment->sides[s].runs[r].profile, "calls") == PG_NOT_FOUND)
                return true;
    j->calls = PG_NEW(j->arena, double *, j->result->side_count);
    for (size_t s = 0; j->calls && s < j->result->side_count; s++) {
        const struct pg_aligned_side *side = &alignment->sides[s];
        j->calls[s] = PG_NEW(j->arena, double, alignment->function_count);
        double scale = 1 / (double)side->run_count / (j->work ? j->work[s] : 1);
        for (size_t r = 0; r < side->run_count; r++)
            if (!j->calls[s] || !pg_run_add(alignment, &side->runs[r], "calls", scale,
                                            &(struct pg_run_sums){.function_self = j->calls[s]}))
                return false;
    }
    return j->calls != NULL;
}

static void cite_rule(const struct pg_policy *policy, const struct pg_change *change, struct pg_finding *finding)
{
    bool budget = change->kind == PG_CHANGE_OVER_BUDGET;
    if (change->allowed) {
        const struct pg_accept *accept = &policy->accepts.items[change->limit - 1];
        finding->rule = accept->title;
        finding->origin = accept->origin;
        finding->limit = accept->up_to;
        finding->reason = accept->reason;
    } else if (change->limit == PG_NONE) {
        finding->rule = "total";
        finding->origin = policy->total.origin;
        finding->limit =
            budget ? (struct pg_limit){.on = true, .value = policy->total.max_value.value} : policy->total.max_increase;
    } else {
        const struct pg_rule *rule = change->limit == 0 ? &policy->frames : &policy->rules.items[change->limit - 1];
        finding->rule = rule->title;
        finding->origin = rule->origin;
        finding->limit = budget ? (struct pg_limit){.on = true, .value = rule->max_value.value} : rule->max_increase;
    }
}

static bool name_path(struct judge *j, const struct pg_change *change, struct pg_finding *finding)
{
    const struct pg_alignment *alignment = &j->result->alignment;
    struct pg_path above, whole;
    if (!pg_path_to(j->arena, alignment, change->node, &above) ||
        !pg_path_to(j->arena, alignment, change->deepest, &whole))
        return false;
    for (size_t i = 0; i < whole.length; i++) {
        struct pg_texts *list = i < above.length ? &finding->path : &finding->chain;
        if (!PG_PUSH(j->arena, list, alignment->functions[whole.functions[i]].name))
            return false;
    }
    return true;
}

static bool doubt(struct judge *j, const struct pg_finding *finding)
{
    bool of_results = pg_results_in(&j->result->alignment);
    const char *what = finding->function ? finding->function->name : pg_whole_name(j->result);
    const char *rise = isnan(finding->amount.ratio)
                           ? (of_results ? "is up from 0" : "is new")
                           : pg_arena_printf(j->arena, "is %s %.0f%%", finding->amount.ratio < 0 ? "down" : "up",
                                             100 * fabs(finding->amount.ratio));
    const char *remedy = j->other_day
                             ? "the base is from another day, so record both sides in turns with `profgate run`"
                         : of_results ? "run the harness more often, each time into a file of its own and with the "
                                        "sides in turns, as `profgate check` does"
                         : finding->runs_needed == 0
                             ? "record longer runs, or on a quieter machine"
                             : pg_arena_printf(j->arena, "about %zu runs a side would settle it", finding->runs_needed);
    return ((rise && remedy) || pg_fail_memory(j->err)) &&
           pg_say(j->arena, &j->result->doubts, j->err, "%s %s in %s, which these runs cannot tell from noise; %s",
                  what, rise, finding->metric->name, remedy);
}

static bool doubt_the_machine(struct judge *j, const struct pg_finding *finding)
{
    return pg_say(j->arena, &j->result->doubts, j->err,
                  "most of the program ran faster in the head, but not %s; these runs cannot tell whether the rest of "
                  "the code got faster, or the machine did and this got slower; record both sides together, as "
                  "`profgate check` does, or with more runs",
                  finding->function->name);
}

/* A profile with none of the project's code in it has no caller to lose. */
static bool note_lost_caller(struct judge *j, const struct pg_finding *finding)
{
    const struct pg_alignment *alignment = &j->result->alignment;
    for (const struct pg_function *f = alignment->functions; f < alignment->functions + alignment->function_count; f++)
        if (!f->library && !f->unknown)
            return pg_say(j->arena, &j->result->notes, j->err,
                          "%s is library code, and its stacks may have lost the function of yours that calls it; "
                          "record whole stacks, with perf by --call-graph dwarf",
                          finding->in_library && finding->chain.count > 0 ? finding->chain.items[0]
                                                                          : finding->function->name);
    return true;
}

static bool add_finding(struct judge *j, const struct pg_figures *figures, size_t side, const struct pg_change *change)
{
    struct pg_result *result = j->result;
    const struct pg_function *functions = result->alignment.functions;
    bool in_frame = change->function != PG_NONE,
         counted = in_frame && j->calls && strcmp(figures->metric.name, "calls") != 0;
    struct pg_finding finding = {
        .kind = change->kind,
        .metric = &figures->metric,
        .side = side,
        .function = in_frame ? &functions[change->function] : NULL,
        .function_id = change->function,
        .node = in_frame ? change->node : PG_NONE,
        .self_only = change->self_only,
        .one_path = change->one_path,
        .is_new = change->is_new,
        .in_library = change->in_library,
        .amount = change->amount,
        .most_growth = change->most_growth,
        .share = figures->sides[0].total > 0 && !pg_results_in(&result->alignment)
                     ? change->amount.delta / figures->sides[0].total
                     : NAN,
        .base_calls = counted && !change->one_path ? j->calls[0][change->function] : NAN,
        .head_calls = counted && !change->one_path ? j->calls[side][change->function] : NAN,
        .via = change->via == PG_NONE || change->via == change->function ? NULL : functions[change->via].name,
        .via_ratio = change->via_ratio,
        .runs_needed = j->other_day ? 0 : change->runs_needed};
    cite_rule(result->policy, change, &finding);
    struct pg_findings *list = change->kind <= PG_CHANGE_OVER_BUDGET ? &result->findings : &result->others;
    if (!name_path(j, change, &finding) || !PG_PUSH(j->arena, list, finding))
        return pg_fail_memory(j->err);
    if (finding.function && change->no_caller && change->kind <= PG_CHANGE_DOUBTFUL && !note_lost_caller(j, &finding))
        return false;
    return change->kind != PG_CHANGE_DOUBTFUL ||
           (finding.function && change->left_behind ? doubt_the_machine : doubt)(j, &finding);
}

static bool add_comparison(struct judge *j, const struct pg_figures *figures, const struct pg_comparison *c)
{
    for (size_t i = 0; i < c->change_count; i++)
        if (!add_finding(j, figures, c->head, &c->changes[i]))
            return false;
    if (c->more_to_find &&
        !pg_say(j->arena, &j->result->notes, j->err, "only the surest regressions in %s are listed; there may be more",
                figures->metric.name))
        return false;
    if (c->cut_short &&
        !pg_say(j->arena, &j->result->doubts, j->err,
                "the stacks are so deep, and changed at so many levels, that not every increase in %s could be "
                "examined; leave frames out with hide or root in [normalize]",
                figures->metric.name))
        return false;
    return !c->too_few_samples || j->result->stand_in ||
           pg_say(j->arena, &j->result->doubts, j->err,
                  "there are too few samples to notice even a doubling of %s; record for longer, at a higher rate, or "
                  "more runs",
                  figures->metric.name);
}

static int rank_of(const struct pg_finding *finding, bool failing)
{
    return failing ? !finding->function : 2 * (int)finding->kind + !finding->function;
}

/* Stable, since each comparison's changes are already in order of importance. */
static bool sort_findings(struct pg_arena *arena, struct pg_findings *list, bool failing)
{
    struct pg_findings sorted = {0};
    for (int rank = 0; sorted.count < list->count; rank++)
        for (size_t i = 0; i < list->count; i++)
            if (rank_of(&list->items[i], failing) == rank && !PG_PUSH(arena, &sorted, list->items[i]))
                return false;
    *list = sorted;
    return true;
}

bool pg_conclude(struct pg_arena *arena, struct pg_result *result)
{
    if (result->findings.count > 0)
        result->doubts.count = 0; /* they explain an inconclusive verdict; the changes behind them stay listed */
    result->verdict = result->findings.count > 0 ? PG_VERDICT_FAIL
                      : result->doubts.count > 0 ? PG_VERDICT_INCONCLUSIVE
                                                 : PG_VERDICT_PASS;
    return sort_findings(arena, &result->findings, true) && sort_findings(arena, &result->others, false);
}

bool pg_judge(struct pg_arena *arena, struct pg_result *result, const struct pg_request *request, struct pg_error *err)
{
    struct judge j = {arena, result, request->work, request->other_days.apply, NULL, err};
    if (!count_calls(&j))
        return pg_fail_memory(err);
    for (const struct pg_metric_result *metric = result->metrics; metric < result->metrics + result->judged_count;
         metric++)
        for (size_t s = 1; s < result->side_count; s++)
            if (!add_comparison(&j, &metric->figures, &metric->comparisons[s - 1]))
                return false;
    return pg_conclude(arena, result) || pg_fail_memory(err);
}
