#include "gate/limits.h"

#include "gate/notes.h"

#include <math.h>

struct compiler {
    struct pg_arena *arena;
    const struct pg_figures *figures;
    struct pg_texts *warnings;
    struct pg_error *err;
    bool *one_sided; /* per function: a pattern passes over it, so that a new wrapper does not end a rule */
};

static double or_off(struct pg_limit limit)
{
    return limit.on ? limit.value : INFINITY;
}

/* The amount in the metric's unit; `otherwise` if it is off, or measures something else. */
static double amount_of(struct pg_budget budget, const struct pg_metric *metric, double otherwise)
{
    static const struct {
        const char *unit;
        double per_second;
    } clocks[] = {{"milliseconds", 1e3}, {"microseconds", 1e6}, {"nanoseconds", 1e9}};
    if (!budget.on)
        return otherwise;
    if (!budget.unit || strcmp(budget.unit, metric->unit) == 0)
        return budget.value;
    for (size_t i = 0; i < PG_COUNT(clocks) && strcmp(budget.unit, "seconds") == 0; i++)
        if (strcmp(metric->unit, clocks[i].unit) == 0)
            return budget.value * clocks[i].per_second;
    return otherwise;
}

static bool applies(const char *wanted, const struct pg_metric *metric)
{
    return !wanted || pg_str_is_nocase(pg_str_of(wanted), metric->name);
}

/* A rule whose function was inlined, or renamed beyond recognition, guards nothing any more. */
static bool reaches_head(const struct pg_figures *figures, const uint16_t *marks, uint16_t number)
{
    const struct pg_alignment *alignment = figures->alignment;
    for (size_t n = 1; n < alignment->node_count; n++)
        if (marks[n] == number && pg_function_status(figures, alignment->nodes[n].symbol) != PG_REMOVED)
            return true;
    return false;
}

static bool mark(const struct compiler *c, const char *title, struct pg_origin origin, const struct pg_texts *patterns,
                 uint16_t number, uint16_t **marks)
{
    if (patterns->count > 0 && !*marks) {
        *marks = PG_NEW(c->arena, uint16_t, c->figures->alignment->node_count);
        if (!*marks)
            return pg_fail_memory(c->err);
    }
    for (size_t i = 0; i < patterns->count; i++) {
        bool matched;
        if (!pg_pattern_mark_passing(c->figures->alignment, patterns->items[i], c->one_sided, number, *marks, &matched,
                                     c->err)) {
            pg_error_locate(c->err, origin.file, origin.line);
            return false;
        }
        if (!c->warnings || (matched && reaches_head(c->figures, *marks, number)))
            continue;
        const char *place = pg_origin_text(c->arena, origin);
        if (!(place || pg_fail_memory(c->err)) ||
            !pg_say(c->arena, c->warnings, c->err, "%s: [%s] matches nothing%s with \"%s\"", place, title,
                    matched ? " in the head" : "", patterns->items[i]))
            return false;
    }
    return true;
}

static struct pg_bound bound_of(const struct pg_rule *rule, const struct pg_figures *figures)
{
    bool has_share = rule->min_share.on && !pg_results_in(figures->alignment);
    return (struct pg_bound){or_off(rule->max_increase), has_share ? rule->min_share.value : 0,
                             amount_of(rule->max_value, &figures->metric, INFINITY)};
}

static size_t count_marks(const struct compiler *c, const uint16_t *marks, size_t number)
{
    size_t count = 0;
    for (size_t n = 0; marks && n < c->figures->alignment->node_count; n++)
        count += marks[n] == number;
    return count;
}

/* The last rule wins, which is a surprise if it leaves an earlier one nothing, or lifts its budget. */
static bool warn_if_overridden(const struct compiler *c, const struct pg_rule *rule, size_t matched, size_t left)
{
    if (!c->warnings || left == matched || (left > 0 && !rule->max_value.on))
        return true;
    const char *place = pg_origin_text(c->arena, rule->origin);
    return (place || pg_fail_memory(c->err)) &&
           pg_say(c->arena, c->warnings, c->err,
                  "%s: a later rule replaces [%s] for %s that it matches; put the broader rule first", place,
                  rule->title, left > 0 ? "some of the frames" : "all the frames");
}

static bool compile_rules(const struct compiler *c, const struct pg_policy *policy, struct pg_limits *limits,
                          uint16_t **marks)
{
    struct pg_bound *of_rule = PG_NEW(c->arena, struct pg_bound, policy->rules.count + 1);
    size_t *matched = PG_NEW(c->arena, size_t, policy->rules.count);
    if (!of_rule || !matched)
        return pg_fail_memory(c->err);
    of_rule[0] = bound_of(&policy->frames, c->figures);
    for (size_t i = 0; i < policy->rules.count; i++) {
        const struct pg_rule *rule = &policy->rules.items[i];
        of_rule[i + 1] = bound_of(rule, c->figures);
        if (applies(rule->metric, &c->figures->metric) &&
            !mark(c, rule->title, rule->origin, &rule->patterns, (uint16_t)(i + 1), marks))
            return false;
        matched[i] = count_marks(c, *marks, i + 1);
    }
    for (size_t i = 0; i < policy->rules.count; i++)
        if (!warn_if_overridden(c, &policy->rules.items[i], matched[i], count_marks(c, *marks, i + 1)))
            return false;
    limits->bounds = of_rule;
    return true;
}

static bool compile_accepts(const struct compiler *c, const struct pg_policy *policy, struct pg_limits *limits,
                            uint16_t **marks)
{
    struct pg_allowance *allowances = PG_NEW(c->arena, struct pg_allowance, policy->accepts.count + 1);
    if (!allowances)
        return pg_fail_memory(c->err);
    for (size_t i = 0; i < policy->accepts.count; i++) {
        const struct pg_accept *accept = &policy->accepts.items[i];
        double amount = amount_of(accept->up_to_value, &c->figures->metric, NAN);
        if (accept->expired || !applies(accept->metric, &c->figures->metric) ||
            (accept->up_to_value.on && isnan(amount)))
            continue;
        allowances[i + 1] =
            accept->up_to_value.on ? (struct pg_allowance){0, amount} : (struct pg_allowance){or_off(accept->up_to), 0};
        if (accept->total)
            limits->total_allowance = (uint16_t)(i + 1);
        if (!mark(c, accept->title, accept->origin, &accept->patterns, (uint16_t)(i + 1), marks))
            return false;
    }
    limits->allowances = allowances;
    limits->allowance_count = policy->accepts.count + 1;
    return true;
}

/* One tag for each pair of a bound and an allowance that some node has. Either array may be NULL. */
static bool tag_nodes(const struct compiler *c, const uint16_t *bounds, const uint16_t *allowances,
                      struct pg_limits *limits)
{
    size_t count = bounds || allowances ? c->figures->alignment->node_count : 0;
    uint32_t *tags = PG_NEW(c->arena, uint32_t, count);
    PG_VEC(struct pg_terms) terms = {0};
    struct pg_idmap ids = {0};
    bool ok = tags && PG_PUSH(c->arena, &terms, (struct pg_terms){0});
    for (size_t n = 1; ok && n < count; n++) {
        struct pg_terms here = {bounds ? bounds[n] : 0, allowances ? allowances[n] : 0};
        uint64_t key = pg_pair_key(here.bound, here.allowance);
        tags[n] = key == 0 ? 0 : pg_idmap_get(&ids, key);
        if (tags[n] == PG_NONE)
            ok = pg_idmap_put(c->arena, &ids, key, tags[n] = (uint32_t)terms.count) && PG_PUSH(c->arena, &terms, here);
    }
    double *shares = PG_NEW(c->arena, double, terms.count);
    for (size_t i = 0; shares && i < terms.count; i++)
        shares[i] = limits->bounds[terms.items[i].bound].share;
    limits->terms = terms.items;
    limits->tags = (struct pg_tags){count > 0 ? tags : NULL, shares};
    return ok && shares;
}

bool pg_limits_of(struct pg_arena *arena, const struct pg_policy *policy, const struct pg_figures *figures,
                  struct pg_limits *limits, struct pg_texts *warnings, struct pg_error *err)
{
    if (policy->rules.count >= UINT16_MAX || policy->accepts.count >= UINT16_MAX)
        return pg_fail(err, policy->file, 0, "let one section hold several patterns", "more than %d rules or accepts",
                       UINT16_MAX - 1);
    struct compiler c = {arena, figures, warnings, err, PG_NEW(arena, bool, figures->alignment->function_count)};
    if (!c.one_sided)
        return pg_fail_memory(err);
    for (uint32_t f = 0; f < figures->alignment->function_count; f++)
        c.one_sided[f] = pg_function_status(figures, f) == PG_ADDED || pg_function_status(figures, f) == PG_REMOVED;
    bool total_on = policy->total.max_increase.on;
    *limits = (struct pg_limits){.total = {or_off(policy->total.max_increase), 0,
                                           amount_of(policy->total.max_value, &figures->metric, INFINITY)},
                                 .total_unconfirmed = total_on ? or_off(policy->total.max_unconfirmed) : INFINITY,
                                 .unconfirmed = total_on ? or_off(policy->total.max_unconfirmed) : 0};
    uint16_t *bounds = NULL, *allowances = NULL;
    return compile_rules(&c, policy, limits, &bounds) && compile_accepts(&c, policy, limits, &allowances) &&
           (tag_nodes(&c, bounds, allowances, limits) || pg_fail_memory(err));
}

static bool check_if_idle(struct pg_arena *arena, struct pg_result *result, const char *title, struct pg_origin origin,
                          const char *metric, struct pg_budget amount, struct pg_error *err)
{
    bool judged = false, measurable = !amount.on;
    for (size_t m = 0; m < result->judged_count; m++) {
        const struct pg_metric *judged_metric = &result->metrics[m].figures.metric;
        judged |= applies(metric, judged_metric);
        measurable |= applies(metric, judged_metric) && !isnan(amount_of(amount, judged_metric, NAN));
    }
    const char *place = pg_origin_text(arena, origin);
    if (!place)
        return pg_fail_memory(err);
    if (!judged)
        return pg_say(arena, &result->warnings, err, "%s: [%s] is for the metric %s, which is not gated", place, title,
                      metric);
    return measurable ||
           pg_fail(err, origin.file, origin.line, "give the amount in the metric's unit, or gate another metric",
                   "[%s] has an amount in %s, but %s is measured in %s", title, amount.unit,
                   result->metrics[0].figures.metric.name, result->metrics[0].figures.metric.unit);
}

/* That is judged apart from the profiles. */
static bool is_for_peak_rss(const struct pg_policy *policy, const struct pg_accept *accept)
{
    return policy->total.max_rss_increase.on && accept->total && accept->metric &&
           pg_str_is_nocase(pg_str_of(accept->metric), PG_PEAK_RSS);
}

bool pg_check_idle_rules(struct pg_arena *arena, struct pg_result *result, struct pg_error *err)
{
    const struct pg_policy *policy = result->policy;
    for (const struct pg_rule *r = policy->rules.items; r && r < policy->rules.items + policy->rules.count; r++)
        if (!check_if_idle(arena, result, r->title, r->origin, r->metric, r->max_value, err))
            return false;
    for (const struct pg_accept *a = policy->accepts.items; a && a < policy->accepts.items + policy->accepts.count; a++)
        if (!a->expired && !is_for_peak_rss(policy, a) &&
            !check_if_idle(arena, result, a->title, a->origin, a->metric, a->up_to_value, err))
            return false;
    return check_if_idle(arena, result, "total", policy->total.origin, NULL, policy->total.max_value, err);
}
