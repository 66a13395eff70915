#include "gate/results/checks.h"

#include "gate/notes.h"
#include "model/results.h"

#include <math.h>

#define OR_DROP "leave it out with [normalize] drop"

struct checking {
    struct pg_arena *arena;
    struct pg_result *result;
    struct pg_error *err;
    bool *failed; /* per function, on the side in hand */
};

static bool check_failures(struct checking *c, size_t side)
{
    const struct pg_alignment *alignment = &c->result->alignment;
    const struct pg_aligned_side *runs = &alignment->sides[side];
    memset(c->failed, 0, alignment->function_count * sizeof *c->failed);
    for (const struct pg_aligned_run *run = runs->runs; run < runs->runs + runs->run_count; run++) {
        for (size_t s = 0; s < run->profile->symbol_count; s++) {
            uint32_t function = run->functions[s];
            if (function == PG_NONE || c->failed[function] || !pg_has_failed(run->profile, s))
                continue;
            c->failed[function] = true;
            if (!pg_say(c->arena, &c->result->doubts, c->err, "%s failed in %s; mend it, or " OR_DROP,
                        alignment->functions[function].name, run->profile->source))
                return false;
        }
    }
    return true;
}

static bool has_figure(const struct pg_side_figures *side, size_t function)
{
    return side->present[function] && !isnan(side->function_self[function]);
}

static bool check_figures(struct checking *c, const struct pg_metric_result *metric, size_t side)
{
    struct pg_result *result = c->result;
    const struct pg_side_figures *base = &metric->figures.sides[0], *head = &metric->figures.sides[side];
    const char *label = result->alignment.sides[side].label, *name = metric->figures.metric.name;
    struct pg_texts *missing = result->policy->baseline.pass_missing ? &result->warnings : &result->doubts;
    for (size_t f = 0; f < result->alignment.function_count; f++) {
        const char *benchmark = result->alignment.functions[f].name;
        if (has_figure(base, f) && !has_figure(head, f) && !c->failed[f] &&
            !pg_say(c->arena, missing, c->err, "%s has no %s for %s, which the base has; run it, or " OR_DROP, label,
                    name, benchmark))
            return false;
        if (!has_figure(base, f) && has_figure(head, f) &&
            !pg_say(c->arena, &result->notes, c->err, "the base has no %s for %s, so it is not judged", name,
                    benchmark))
            return false;
    }
    return metric->comparisons[side - 1].test_count > 0 ||
           pg_say(c->arena, &result->doubts, c->err, "%s and the base have no benchmark with %s in common", label,
                  name);
}

static bool note_other_metrics(struct checking *c)
{
    const struct pg_profile *run = c->result->alignment.sides[0].runs[0].profile;
    if (run->metric_count == 1 || c->result->policy->gate.metrics.count > 0)
        return true;
    const char *names = pg_profile_metric_names(c->arena, run);
    return (names || pg_fail_memory(c->err)) &&
           pg_say(c->arena, &c->result->notes, c->err, "only %s was compared; --metric chooses among %s",
                  c->result->metrics[0].figures.metric.name, names);
}

bool pg_check_results(struct pg_arena *arena, struct pg_result *result, struct pg_error *err)
{
    struct checking c = {arena, result, err, PG_NEW(arena, bool, result->alignment.function_count)};
    if (!c.failed)
        return pg_fail_memory(err);
    for (size_t side = 1; side < result->side_count; side++) {
        if (!check_failures(&c, side))
            return false;
        for (size_t m = 0; m < result->judged_count; m++)
            if (!check_figures(&c, &result->metrics[m], side))
                return false;
    }
    return note_other_metrics(&c);
}
