#include "gate/gate.h"

#include "base/parallel.h"
#include "gate/checks.h"
#include "gate/harness.h"
#include "gate/judge/judge.h"
#include "gate/ranking.h"
#include "gate/results/checks.h"
#include "gate/results/judge.h"
#include "gate/results/series.h"
#include "gate/verdict.h"
#include "model/results.h"

#include <math.h>

struct evaluation {
    struct pg_arena *arena;
    const struct pg_request *request;
    struct pg_result *result;
    PG_VEC(struct pg_side) sides; /* the request's, then the other days */
    struct pg_texts metrics;
    struct pg_metric_result *measured;
    const struct pg_harness *harness; /* NULL unless one ran for a fixed time */
    struct pg_scaling scaling;
    struct pg_error *err;
};

static struct pg_name_list list_of(struct pg_texts texts)
{
    return (struct pg_name_list){texts.items, texts.count};
}

bool pg_align_options_of(struct pg_arena *arena, const struct pg_policy *policy, const char *metric,
                         struct pg_align_options *options, struct pg_error *err)
{
    size_t count = policy->normalize.renames.count;
    const char **names = PG_NEW(arena, const char *, 2 * count);
    if (!names)
        return pg_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        names[i] = policy->normalize.renames.items[i].from;
        names[count + i] = policy->normalize.renames.items[i].to;
    }
    struct pg_texts watched = {0};
    for (size_t r = 0; r < policy->rules.count; r++)
        for (size_t i = 0; i < policy->rules.items[r].patterns.count; i++)
            if (!PG_PUSH(arena, &watched, policy->rules.items[r].patterns.items[i]))
                return pg_fail_memory(err);
    *options = (struct pg_align_options){.raw_names = policy->normalize.raw_names,
                                         .hide = list_of(policy->normalize.hide),
                                         .drop = list_of(policy->normalize.drop),
                                         .focus = list_of(policy->normalize.focus),
                                         .root = list_of(policy->normalize.root),
                                         .project = list_of(policy->normalize.project),
                                         .library = list_of(policy->normalize.library),
                                         .rename_from = {names, count},
                                         .rename_to = {names + count, count},
                                         .watched = list_of(watched),
                                         .rename_metric = policy->normalize.raw_names ? NULL : metric};
    return true;
}

static bool add_metric(struct evaluation *e, const char *name)
{
    for (size_t i = 0; i < e->metrics.count; i++)
        if (strcmp(e->metrics.items[i], name) == 0)
            return true;
    return PG_PUSH(e->arena, &e->metrics, name) || pg_fail_memory(e->err);
}

static bool all_have(const struct pg_side *sides, size_t count, const struct pg_metric *metric)
{
    for (const struct pg_side *side = sides; side < sides + count; side++) {
        for (size_t r = 0; r < side->run_count; r++) {
            size_t index = pg_profile_find_metric(side->runs[r], metric->name);
            if (index == PG_NOT_FOUND || strcmp(side->runs[r]->metrics[index].unit, metric->unit) != 0)
                return false;
        }
    }
    return true;
}

/* Where a profile has CPU time beside `time`, the latter is that of its tasks, and leaves out serial code. */
static bool add_serial_time(struct evaluation *e)
{
    static const struct pg_metric cpu = {.name = "user_time", .unit = "seconds"};
    const struct pg_request *request = e->request;
    return request->task == PG_TASK_SHOW || strcmp(e->metrics.items[0], "time") != 0 ||
           !all_have(request->sides, request->side_count, &cpu) || add_metric(e, cpu.name);
}

/* A heap's peak leaves out what is freed again, and so would pass any amount of churn. */
static bool add_churn(struct evaluation *e)
{
    const struct pg_request *request = e->request;
    const struct pg_metric allocated = PG_METRIC_ALLOC(PG_NOISE_EXACT, 0);
    return request->task == PG_TASK_SHOW || strcmp(e->metrics.items[0], "peak_bytes") != 0 ||
           !all_have(request->sides, request->side_count, &allocated) || add_metric(e, allocated.name);
}

static bool choose_metrics(struct evaluation *e)
{
    const struct pg_request *request = e->request;
    const struct pg_texts *wanted = &request->policy->gate.metrics;
    for (size_t i = 0; i == 0 || i < wanted->count; i++) {
        const char *name;
        if (!pg_choose_metric(e->arena, request->sides, request->side_count,
                              wanted->count > 0 ? wanted->items[i] : NULL, &name, e->err) ||
            !add_metric(e, name))
            return false;
    }
    if (wanted->count == 0 && !(add_serial_time(e) && add_churn(e)))
        return false;
    e->result->judged_count = e->metrics.count;
    return true;
}

/* A record that lacks a judged metric says nothing of its noise. */
static bool gather_sides(struct evaluation *e)
{
    const struct pg_request *request = e->request;
    const struct pg_profile *first = request->sides[0].runs[0];
    for (size_t i = 0; i < request->side_count + request->other_days.count; i++) {
        const struct pg_side *side =
            i < request->side_count ? &request->sides[i] : &request->other_days.records[i - request->side_count];
        bool usable = !side->runs[0]->results == !first->results;
        for (size_t m = 0; m < e->metrics.count; m++)
            usable = usable && all_have(side, 1, &first->metrics[pg_profile_find_metric(first, e->metrics.items[m])]);
        if (usable && !PG_PUSH(e->arena, &e->sides, *side))
            return pg_fail_memory(e->err);
    }
    for (size_t m = 0; request->all_metrics && m < first->metric_count; m++)
        if (all_have(e->sides.items, e->sides.count, &first->metrics[m]) && first->values[m].total != 0 &&
            !add_metric(e, first->metrics[m].name))
            return false;
    return true;
}

static bool set_scaling(struct evaluation *e)
{
    const struct pg_request *request = e->request;
    enum pg_scale_by scale = request->policy->normalize.scale;
    e->scaling = (struct pg_scaling){NULL, scale == PG_SCALE_BY_TOTAL,
                                     scale == PG_SCALE_BY_FUNCTION ? request->policy->normalize.yardstick : NULL};
    if (!request->work)
        return true;
    double *work = PG_NEW(e->arena, double, e->sides.count);
    for (size_t s = 0; work && s < e->sides.count; s++)
        work[s] = request->work[s < request->side_count ? s : 0];
    e->scaling.work = work;
    return work || pg_fail_memory(e->err);
}

/* Any part of a name counts, so that closures, instances and clones go with the function that holds their source. */
static bool holds_any(struct pg_str name, const struct pg_strings *identifiers)
{
    while (name.len > 0)
        if (pg_strings_find(identifiers, pg_str_take_identifier(&name)) != PG_NONE)
            return true;
    return false;
}

static bool mark_edited(const struct evaluation *e, const bool **marks)
{
    const struct pg_alignment *alignment = &e->result->alignment;
    const struct pg_strings *names = e->request->edited;
    if (!names || names->list.count == 0)
        return true;
    bool *edited = PG_NEW(e->arena, bool, alignment->function_count);
    for (size_t f = 0; edited && f < alignment->function_count; f++)
        edited[f] = !alignment->functions[f].library && holds_any(pg_str_of(alignment->functions[f].name), names);
    *marks = edited;
    return edited || pg_fail_memory(e->err);
}

static bool compare_sides(struct evaluation *e, struct pg_metric_result *metric, bool judged)
{
    const struct pg_request *request = e->request;
    struct pg_result *result = e->result;
    struct pg_comparison *comparisons = PG_NEW(e->arena, struct pg_comparison, request->side_count - 1);
    struct pg_limits limits;
    if (!comparisons)
        return pg_fail_memory(e->err);
    bool of_results = pg_results_in(&result->alignment);
    if ((judged && !of_results && !pg_check_runs(result, &metric->figures, e->err)) ||
        !pg_limits_of(e->arena, request->policy, &metric->figures, &limits, judged ? &result->warnings : NULL, e->err))
        return false;
    const struct pg_policy *policy = request->policy;
    double share = (request->alpha_share > 0 ? request->alpha_share : 1) /
                   (double)(result->judged_count * (request->side_count - 1));
    struct pg_compare_options options = {
        .test = {policy->gate.alpha.on ? policy->gate.alpha.value : 0, share,
                 .total_judged = isfinite(limits.total.ratio) && !isnan(metric->figures.sides[0].total)},
        .tags = limits.tags,
        .pairing = result->pairing,
        .total_spread = policy->noise.total_spread,
        .frame_spread = policy->noise.frame_spread};
    if (!mark_edited(e, &options.test.edited))
        return false;
    for (size_t s = 1; s < request->side_count; s++)
        if (of_results ? !pg_judge_results(e->arena, &metric->figures, s, &options, &limits,
                                           policy->noise.process_spread, &comparisons[s - 1], e->err)
                       : !pg_judge_side(e->arena, &metric->figures, s, &options, &limits, &comparisons[s - 1], e->err))
            return false;
    metric->comparisons = comparisons;
    return true;
}

static bool measure(struct evaluation *e)
{
    struct pg_result *result = e->result;
    struct pg_metric_result *metrics = PG_NEW(e->arena, struct pg_metric_result, e->metrics.count);
    if (!metrics)
        return pg_fail_memory(e->err);
    result->metrics = e->measured = metrics;
    for (size_t m = 0; m < e->metrics.count; m++) {
        struct pg_metric_result *metric = &metrics[result->metric_count];
        bool judged = m < result->judged_count;
        if (!pg_figures_of(e->arena, &result->alignment, e->metrics.items[m], &e->scaling, &metric->figures, e->err)) {
            if (judged || e->arena->failed)
                return false;
            continue; /* a metric that nobody asked for need not have the yardstick */
        }
        if ((pg_results_in(&result->alignment) && !pg_refigure_results(e->arena, &metric->figures, e->err)) ||
            (result->side_count > 1 && !compare_sides(e, metric, judged)))
            return false;
        result->metric_count++;
    }
    return true;
}

/* Each job passes over the names of all functions. The first looks for a harness, and each other ranks one metric. */
static bool survey_functions(void *evaluation, size_t job, struct pg_arena *arena, struct pg_error *err)
{
    struct evaluation *e = evaluation;
    if (job > 0) {
        struct pg_metric_result *metric = &e->measured[job - 1];
        metric->ranking = pg_rank_functions(arena, metric, e->result->side_count);
        return metric->ranking || pg_fail_memory(err);
    }
    e->harness = e->result->side_count > 1 ? pg_find_harness(arena, e->request, e->result) : NULL;
    return !arena->failed || pg_fail_memory(err);
}

static bool has_idle_frame(const struct pg_side *sides, size_t count)
{
    for (const struct pg_side *side = sides; side < sides + count; side++)
        for (size_t r = 0; r < side->run_count; r++)
            for (size_t s = 0; s < side->runs[r]->symbol_count; s++)
                if (strcmp(side->runs[r]->symbols[s].name, PG_IDLE_FRAME) == 0)
                    return true;
    return false;
}

/* V8 samples a program that waits, too. Waiting is no cost, and it shrinks when the code gets slower. */
static bool leave_out_idle(struct evaluation *e, struct pg_align_options *options)
{
    if (e->request->task == PG_TASK_SHOW || options->raw_names ||
        !has_idle_frame(e->sides.items, e->request->side_count))
        return true;
    const char **patterns = PG_NEW(e->arena, const char *, options->drop.count + 1);
    if (!patterns || !PG_PUSH(e->arena, &e->result->notes, "time spent waiting, in " PG_IDLE_FRAME ", is left out"))
        return pg_fail_memory(e->err);
    for (size_t i = 0; i < options->drop.count; i++)
        patterns[i] = options->drop.items[i];
    patterns[options->drop.count] = PG_IDLE_FRAME;
    options->drop = (struct pg_name_list){patterns, options->drop.count + 1};
    return true;
}

/* A file must name a function even for a run that measured only its total. That is no function to test or blame. */
static void hide_stand_in_frame(const struct evaluation *e, struct pg_align_options *options)
{
    static const char *const pattern = PG_PROGRAM_FRAME;
    for (const struct pg_side *side = e->sides.items; side < e->sides.items + e->request->side_count; side++)
        if (side->runs[0]->symbol_count != 1 || strcmp(side->runs[0]->symbols[0].name, pattern) != 0)
            return;
    if (e->request->task != PG_TASK_SHOW)
        options->hide = (struct pg_name_list){&pattern, 1};
}

void pg_align_by_name_alone(struct pg_align_options *options)
{
    options->raw_names = true;
    options->rename_metric = NULL;
}

/* One command on each side is one benchmark, even if it is ./old on one and ./new on the other. */
static bool align_results(struct evaluation *e, struct pg_align_options *options)
{
    const struct pg_side *sides = e->sides.items;
    const struct pg_results_kind *kind = sides[0].runs[0]->results;
    size_t count = e->sides.count, renames = 0;
    if (!kind)
        return true;
    if (e->request->policy->normalize.scale != PG_SCALE_BY_NONE)
        return pg_fail(e->err, sides[0].label, 0, "set [normalize] scale = none",
                       "a harness's results are for one call each, and cannot be scaled");
    pg_align_by_name_alone(options);
    for (size_t s = 0; s < count; s++)
        for (size_t r = 0; r < sides[s].run_count; r++)
            if (!kind->named_by_command || options->rename_from.count > 0 || sides[s].runs[r]->symbol_count != 1 ||
                strcmp(sides[s].runs[r]->symbols[0].name, sides[s].runs[0]->symbols[0].name) != 0)
                return true;
    const char **names = PG_NEW(e->arena, const char *, 2 * count);
    if (!names)
        return pg_fail_memory(e->err);
    for (size_t s = 0; s < count; s++) {
        names[renames] = sides[s].runs[0]->symbols[0].name;
        names[count + renames] = sides[e->request->side_count - 1].runs[0]->symbols[0].name;
        renames += strcmp(names[renames], names[count + renames]) != 0;
    }
    options->rename_from = (struct pg_name_list){names, renames};
    options->rename_to = (struct pg_name_list){names + count, renames};
    return true;
}

bool pg_evaluate(struct pg_arena *arena, const struct pg_request *request, struct pg_result *result,
                 struct pg_error *err)
{
    struct pg_request prepared = *request;
    request = &prepared;
    if (request->pairing == PG_PAIRED && !(prepared.policy = pg_policy_for_pairs(arena, request->policy)))
        return pg_fail_memory(err);
    if (!pg_prepare_results(arena, &prepared.sides, request->side_count, err))
        return false;
    struct evaluation e = {.arena = arena, .request = request, .result = result, .err = err};
    struct pg_align_options options;
    *result = (struct pg_result){.task = request->task,
                                 .policy = request->policy,
                                 .side_count = request->side_count,
                                 .stand_in = request->stand_in,
                                 .pairing = request->other_days.apply ? PG_STORED : request->pairing};
    if (!choose_metrics(&e) || !gather_sides(&e) || !set_scaling(&e) ||
        !pg_align_options_of(arena, request->policy, e.metrics.items[0], &options, err) ||
        !leave_out_idle(&e, &options) || !align_results(&e, &options))
        return false;
    hide_stand_in_frame(&e, &options);
    options.day_count = e.sides.count - request->side_count;
    if (!pg_align_sides(arena, e.sides.items, e.sides.count, &options, &result->alignment, err) || !measure(&e) ||
        !pg_parallel(arena, 1 + result->metric_count, pg_threads_for(result->alignment.node_count), survey_functions,
                     &e, err) ||
        !pg_gather_warnings(arena, result, err))
        return false;
    return request->side_count == 1 ||
           (pg_check_idle_rules(arena, result, err) &&
            (!pg_results_in(&result->alignment) || pg_check_results(arena, result, err)) &&
            pg_judge(arena, result, request, err) &&
            (!e.harness || pg_doubt_fixed_time(arena, result, e.harness->name, e.harness->remedy, err)));
}
