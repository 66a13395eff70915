#include "gate/series.h"

#include "gate/limits.h"

#include <math.h>

/* Whether the whole interval is within the limit. What is too small to be tested cannot fail. */
static bool is_within(const struct pg_delta *delta, struct pg_bound limit, double total)
{
    if (!delta)
        return true;
    double margin = delta->high - delta->delta;
    return (isinf(limit.ratio) || delta->high <= fmax(limit.ratio * delta->base, limit.share * total)) &&
           (isinf(limit.budget) || delta->head + margin <= limit.budget);
}

static bool all_within(const struct pg_metric_result *metric, const struct pg_limits *limits)
{
    const struct pg_comparison *c = &metric->comparisons[0];
    const struct pg_alignment *alignment = metric->figures.alignment;
    double total = c->total.base;
    if (c->spread_assumed || !is_within(isnan(total) ? NULL : &c->total, limits->total, total))
        return false;
    /* Intervals can also lie low by luck, so the runs must have been able to catch an increase just over the limit. */
    struct pg_bound frames = limits->bounds[0];
    if (c->detectable_total > limits->total.ratio ||
        c->detectable_frame > fmax(PG_TYPICAL_FRAME * frames.ratio, frames.share))
        return false;
    for (uint32_t node = 1; node < alignment->node_count; node++) {
        struct pg_bound limit =
            limits->bounds[limits->terms[limits->tags.of_node ? limits->tags.of_node[node] : 0].bound];
        uint32_t function = alignment->nodes[node].symbol;
        if (!is_within(pg_self_delta(c, function), limit, total) ||
            !is_within(pg_inclusive_delta(c, function), limit, total) ||
            !is_within(pg_path_delta(c, node), limit, total))
            return false;
    }
    return true;
}

/* A pass only says that nothing was proven. To end the series, the runs must show that nothing is over its limit. */
static bool check_cleared(struct pg_arena *arena, const struct pg_result *result, bool *cleared, struct pg_error *err)
{
    *cleared = result->verdict == PG_VERDICT_PASS && result->policy->drifts.count == 0;
    for (size_t m = 0; *cleared && m < result->judged_count; m++) {
        struct pg_limits limits;
        if (!pg_limits_of(arena, result->policy, &result->metrics[m].figures, &limits, NULL, err))
            return false;
        *cleared = all_within(&result->metrics[m], &limits);
    }
    return true;
}

/* If only the total fails while a frame is under suspicion, more rounds will name the cause. */
static bool is_explained(const struct pg_result *result)
{
    const struct pg_finding *first = &result->findings.items[0];
    for (size_t i = 0; !first->function && i < result->others.count; i++) {
        const struct pg_finding *other = &result->others.items[i];
        bool holds_most = other->kind == PG_CHANGE_UNCONFIRMED && 2 * other->share > first->share;
        if (other->function && (other->kind == PG_CHANGE_DOUBTFUL || holds_most))
            return false;
    }
    return true;
}

static bool look_early(struct pg_arena *arena, const struct pg_request *request, enum pg_stop *stop,
                       struct pg_result *result, struct pg_error *err)
{
    struct pg_arena interim = {0};
    bool cleared = false;
    bool ok = pg_evaluate(&interim, request, result, err) && check_cleared(&interim, result, &cleared, err);
    bool failed = ok && result->verdict == PG_VERDICT_FAIL && is_explained(result);
    *stop = failed ? PG_STOP_FAILED : cleared ? PG_STOP_CLEARED : PG_GO_ON;
    if (*stop != PG_GO_ON)
        pg_arena_absorb(arena, &interim);
    pg_arena_release(&interim);
    return ok;
}

bool pg_series_look(struct pg_arena *arena, const struct pg_request *request, struct pg_schedule schedule, bool last,
                    enum pg_stop *stop, struct pg_result *result, struct pg_error *err)
{
    size_t rounds = request->sides[0].run_count;
    struct pg_request look = *request;
    double whole = request->alpha_share > 0 ? request->alpha_share : 1;
    if (last || rounds >= schedule.most) {
        *stop = PG_STOP_LAST;
        look.alpha_share = whole * pg_last_share(schedule, rounds);
        return pg_evaluate(arena, &look, result, err);
    }
    *stop = PG_GO_ON;
    look.alpha_share = whole * pg_early_share(schedule, rounds);
    /* Without alpha there is nothing to keep repeated looks in check. */
    return look.alpha_share == 0 || !request->policy->gate.alpha.on || look_early(arena, &look, stop, result, err);
}
