#include "gate/results/series.h"

#include "base/bounds.h"
#include "model/results.h"
#include "stats/mean.h"

#include <math.h>

struct repeats {
    double *items;
    size_t count, capacity;
};

struct gathering {
    struct pg_arena *arena;
    const struct pg_figures *figures;
    struct pg_result_series *series;
    struct repeats *repeats; /* per function, in the current invocation */
    PG_VEC(uint32_t) touched;
};

static double figure_at(const struct pg_figures *figures, const struct pg_aligned_run *run, size_t symbol)
{
    return run->functions[symbol] == PG_NONE
               ? NAN
               : pg_result_at(run->profile, pg_profile_find_metric(run->profile, figures->metric.name), symbol);
}

static bool add_run(struct gathering *g, const struct pg_aligned_run *run, double scale)
{
    for (size_t s = 0; s < run->profile->symbol_count; s++) {
        double value = figure_at(g->figures, run, s);
        if (isnan(value))
            continue;
        struct repeats *repeats = &g->repeats[run->functions[s]];
        if ((repeats->count == 0 && !PG_PUSH(g->arena, &g->touched, run->functions[s])) ||
            !PG_PUSH(g->arena, repeats, value * scale))
            return false;
    }
    return true;
}

static bool end_invocation(struct gathering *g, const struct pg_results_kind *kind)
{
    for (; g->touched.count > 0; g->touched.count--) {
        uint32_t function = g->touched.items[g->touched.count - 1];
        struct repeats *repeats = &g->repeats[function];
        struct pg_result_series *series = &g->series[function];
        double mean = pg_mean(repeats->items, repeats->count);
        for (size_t i = 0; mean > 0 && i < repeats->count; i++)
            series->squares += pow(repeats->items[i] / mean - 1, 2);
        series->repeats += (double)repeats->count;
        series->df += (double)(repeats->count - 1);
        if (!PG_PUSH(g->arena, &series->values, pg_sum_up_repeats(kind, repeats->items, repeats->count)))
            return false;
        repeats->count = 0;
    }
    return true;
}

const struct pg_result_series *pg_result_series_of(struct pg_arena *arena, const struct pg_figures *figures,
                                                   size_t side)
{
    const struct pg_aligned_side *runs = &figures->alignment->sides[side];
    size_t count = figures->alignment->function_count;
    struct gathering g = {arena, figures, PG_NEW(arena, struct pg_result_series, count),
                          .repeats = PG_NEW(arena, struct repeats, count)};
    if (!g.series || !g.repeats)
        return NULL;
    for (size_t r = 0; r < runs->run_count; r++) {
        const struct pg_profile *run = runs->runs[r].profile;
        bool last = r + 1 == runs->run_count || !pg_is_one_invocation(run, runs->runs[r + 1].profile);
        if (!add_run(&g, &runs->runs[r], figures->sides[side].run_scales[r]) ||
            (last && !end_invocation(&g, run->results)))
            return NULL;
    }
    for (struct pg_result_series *s = g.series; s < g.series + count; s++)
        s->mean = s->values.count > 0 ? pg_mean(s->values.items, s->values.count) : NAN;
    return g.series;
}

bool pg_is_in_mean(const struct pg_figures *figures, size_t function)
{
    for (size_t s = 0; s < figures->alignment->side_count - figures->alignment->day_count; s++)
        if (!(figures->sides[s].function_self[function] > 0))
            return false;
    return true;
}

/* A copy of `run` with all of `metrics`, which include its own. */
static const struct pg_profile *with_metrics(struct pg_arena *arena, const struct pg_profile *run,
                                             const struct pg_metric *metrics, size_t count)
{
    struct pg_profile *copy = PG_NEW(arena, struct pg_profile, 1);
    struct pg_values *values = PG_NEW(arena, struct pg_values, count);
    const double *zeros = PG_NEW(arena, double, run->node_count + run->symbol_count);
    if (!copy || !values || !zeros)
        return NULL;
    for (size_t m = 0; m < count; m++) {
        size_t own = pg_profile_find_metric(run, metrics[m].name);
        values[m] =
            own != PG_NOT_FOUND ? run->values[own] : (struct pg_values){.stack_self = zeros, .function_self = zeros};
    }
    *copy = *run;
    copy->metrics = metrics;
    copy->values = values;
    copy->metric_count = count;
    return copy;
}

static bool share_metrics(struct pg_arena *arena, struct pg_side *side)
{
    struct pg_metric *metrics = PG_NEW(arena, struct pg_metric, PG_MAX_METRICS);
    const struct pg_profile **runs = PG_NEW(arena, const struct pg_profile *, side->run_count);
    struct pg_profile all = {.metrics = metrics};
    if (!metrics || !runs)
        return false;
    for (size_t r = 0; r < side->run_count; r++)
        for (size_t m = 0; m < side->runs[r]->metric_count && all.metric_count < PG_MAX_METRICS; m++)
            if (pg_profile_find_metric(&all, side->runs[r]->metrics[m].name) == PG_NOT_FOUND)
                metrics[all.metric_count++] = side->runs[r]->metrics[m];
    for (size_t r = 0; r < side->run_count; r++)
        runs[r] = side->runs[r]->metric_count == all.metric_count
                      ? side->runs[r]
                      : with_metrics(arena, side->runs[r], metrics, all.metric_count);
    side->runs = runs;
    return !arena->failed;
}

bool pg_prepare_results(struct pg_arena *arena, const struct pg_side **sides, size_t count, struct pg_error *err)
{
    const struct pg_profile *first = (*sides)[0].runs[0];
    for (const struct pg_side *side = *sides; side < *sides + count; side++)
        for (size_t r = 0; r < side->run_count; r++)
            if (!side->runs[r]->results != !first->results)
                return pg_fail(err, side->runs[r]->source, 0,
                               "compare results with results, and profiles with profiles", "this is %s, but %s is %s",
                               first->results ? "a profile" : "a harness's results", first->source,
                               first->results ? "a harness's results" : "a profile");
    if (!first->results)
        return true;
    struct pg_side *copies = PG_NEW(arena, struct pg_side, count);
    for (size_t s = 0; copies && s < count; s++) {
        copies[s] = (*sides)[s];
        if (!share_metrics(arena, &copies[s]))
            return pg_fail_memory(err);
    }
    *sides = copies;
    return copies || pg_fail_memory(err);
}

static bool put_figures(struct pg_arena *arena, const struct pg_figures *figures, size_t side,
                        struct pg_side_figures *out)
{
    const struct pg_alignment *alignment = figures->alignment;
    struct pg_arena scratch = {0};
    const struct pg_result_series *series = pg_result_series_of(&scratch, figures, side);
    double *values = PG_NEW(arena, double, alignment->function_count);
    double *nodes = PG_NEW(arena, double, alignment->node_count);
    bool ok = series && values && nodes;
    for (size_t f = 0; ok && f < alignment->function_count; f++)
        values[f] = out->present[f] ? series[f].mean : 0;
    for (size_t n = 1; ok && n < alignment->node_count; n++) {
        nodes[n] = fmax(values[alignment->nodes[n].symbol], 0);
        nodes[PG_ROOT] += nodes[n];
    }
    out->function_self = out->function_inclusive = values;
    out->node_inclusive = nodes;
    pg_arena_release(&scratch);
    return ok;
}

/* A run may lack some benchmarks, so its mean is the side's, times how far those that it has lie from their own. */
static bool put_means(struct pg_arena *arena, const struct pg_figures *figures, size_t side,
                      struct pg_side_figures *out)
{
    const struct pg_aligned_side *runs = &figures->alignment->sides[side];
    double *totals = PG_NEW(arena, double, runs->run_count), sum = 0, count = 0;
    for (size_t f = 0; f < figures->alignment->function_count; f++) {
        if (pg_is_in_mean(figures, f) && out->function_self[f] > 0) {
            sum += log(out->function_self[f]);
            count++;
        }
    }
    out->total = count > 0 ? exp(sum / count) : 0;
    out->run_totals = totals;
    for (size_t r = 0; totals && r < runs->run_count; r++) {
        const struct pg_aligned_run *run = &runs->runs[r];
        sum = count = 0;
        for (size_t s = 0; s < run->profile->symbol_count; s++) {
            double value = figure_at(figures, run, s) * out->run_scales[r];
            if (value > 0 && pg_is_in_mean(figures, run->functions[s]) && out->function_self[run->functions[s]] > 0) {
                sum += log(value / out->function_self[run->functions[s]]);
                count++;
            }
        }
        totals[r] = out->total * exp(sum / fmax(count, 1));
    }
    return totals != NULL;
}

bool pg_refigure_results(struct pg_arena *arena, struct pg_figures *figures, struct pg_error *err)
{
    size_t count = figures->alignment->side_count;
    struct pg_side_figures *sides = PG_NEW(arena, struct pg_side_figures, count);
    if (!sides)
        return pg_fail_memory(err);
    figures->sides = memcpy(sides, figures->sides, count * sizeof *sides);
    bool ok = true;
    for (size_t s = 0; ok && s < count; s++)
        ok = put_figures(arena, figures, s, &sides[s]);
    for (size_t s = 0; ok && s < count; s++)
        ok = put_means(arena, figures, s, &sides[s]);
    return ok || pg_fail_memory(err);
}
