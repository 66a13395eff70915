#include "diff/align/figures.h"

#include "base/parallel.h"
#include "diff/align/pattern.h"

#include <math.h>

/* The first run that lacks the metric, or has it in another unit; NULL if there is none. */
static const struct pg_profile *run_without(const struct pg_side *sides, size_t side_count, const char *name)
{
    const char *unit = NULL;
    for (const struct pg_side *side = sides; side < sides + side_count; side++) {
        for (size_t r = 0; r < side->run_count; r++) {
            size_t index = pg_profile_find_metric(side->runs[r], name);
            if (index == PG_NOT_FOUND || (unit && strcmp(unit, side->runs[r]->metrics[index].unit) != 0))
                return side->runs[r];
            unit = side->runs[r]->metrics[index].unit;
        }
    }
    return NULL;
}

static bool refuse_metric(struct pg_arena *arena, const struct pg_profile *first, const struct pg_profile *lacking,
                          const char *wanted, struct pg_error *err)
{
    const char *has = pg_profile_metric_names(arena, lacking), *first_has = pg_profile_metric_names(arena, first);
    if (!has || !first_has)
        return pg_fail_memory(err);
    const char *name = wanted ? wanted : first->metrics[first->default_metric].name;
    size_t here = pg_profile_find_metric(lacking, name), there = pg_profile_find_metric(first, name);
    if (here != PG_NOT_FOUND)
        return pg_fail(err, lacking->source, 0, "record both with the same profiler",
                       "%s is in %s here, but in %s in %s", name, lacking->metrics[here].unit,
                       first->metrics[there].unit, first->source);
    if (wanted)
        return pg_fail(err, lacking->source, 0, "choose one with --metric",
                       "there is no metric \"%s\"; this profile has %s", wanted, has);
    return pg_fail(err, lacking->source, 0, "record both with the same profiler",
                   "no metric in common: this profile has %s, but %s has %s", has, first->source, first_has);
}

static const char *as_spelt_in(const struct pg_profile *profile, const char *name)
{
    for (size_t m = 0; pg_profile_find_metric(profile, name) == PG_NOT_FOUND && m < profile->metric_count; m++)
        if (pg_str_is_nocase(pg_str_of(name), profile->metrics[m].name))
            return profile->metrics[m].name;
    return name;
}

bool pg_choose_metric(struct pg_arena *arena, const struct pg_side *sides, size_t side_count, const char *wanted,
                      const char **name, struct pg_error *err)
{
    const struct pg_profile *first = sides[0].runs[0];
    *name = wanted ? as_spelt_in(first, wanted) : "time";
    const struct pg_profile *lacking = run_without(sides, side_count, *name);
    if (lacking && !wanted) {
        *name = first->metrics[first->default_metric].name;
        lacking = run_without(sides, side_count, *name);
    }
    for (size_t m = 0; lacking && !wanted && m < first->metric_count; m++) {
        *name = first->metrics[m].name;
        if (!run_without(sides, side_count, *name))
            return true;
    }
    return !lacking || refuse_metric(arena, first, lacking, wanted, err);
}

/* The run's total, or its cost within the frames that `inside` marks. */
static double measure(const struct pg_aligned_run *run, const char *metric, const uint16_t *inside)
{
    const double *self = pg_run_self(run->profile, metric);
    double sum = 0;
    for (size_t s = 0; self && s < run->profile->stack_count; s++)
        if (run->stacks[s] != PG_NONE && (!inside || inside[run->stacks[s]]))
            sum += self[s];
    return sum;
}

static bool mark_yardstick(struct pg_arena *arena, const struct pg_alignment *alignment, const char *pattern,
                           uint16_t **inside, struct pg_error *err)
{
    bool matched;
    *inside = PG_NEW(arena, uint16_t, alignment->node_count);
    if (!*inside)
        return pg_fail_memory(err);
    if (!pg_pattern_mark(alignment, pattern, 1, *inside, &matched, err))
        return false;
    for (size_t n = 1; n < alignment->node_count; n++)
        (*inside)[n] |= (*inside)[alignment->nodes[n].parent];
    return true;
}

/* Sets the scale of every run, side after side. */
static bool find_scales(struct pg_arena *arena, const struct pg_alignment *alignment, const char *metric,
                        const struct pg_scaling *scaling, double *scales, struct pg_error *err)
{
    uint16_t *inside = NULL;
    if (scaling->yardstick && !mark_yardstick(arena, alignment, scaling->yardstick, &inside, err))
        return false;
    bool relative = scaling->by_total || scaling->yardstick;
    double target = relative ? 0 : 1, *scale = scales;
    for (size_t s = 0; s < alignment->side_count; s++) {
        const struct pg_aligned_side *side = &alignment->sides[s];
        for (size_t r = 0; r < side->run_count; r++, scale++) {
            double work = scaling->work ? scaling->work[s] : 1,
                   size = relative ? measure(&side->runs[r], metric, inside) : work;
            if (!(size > 0))
                return pg_fail(err, side->runs[r].profile->source, 0, "scale by something that every run has",
                               "cannot scale by %s, which has no %s here", inside ? scaling->yardstick : "the total",
                               metric);
            *scale = 1 / size;
            target += relative && s == 0 ? size / work / (double)side->run_count : 0;
        }
    }
    while (scale-- > scales)
        *scale *= target;
    return true;
}

static void divide(double *values, size_t count, size_t by)
{
    for (size_t i = 0; values && by > 1 && i < count; i++)
        values[i] /= (double)by;
}

struct figuring {
    const struct pg_alignment *alignment;
    const char *metric;
    struct pg_side_figures *sides; /* with their run_scales set */
};

/* Turns the self values of the nodes into inclusive ones, and adds those up by function. */
static void accumulate(const struct pg_alignment *alignment, double *nodes, double *functions)
{
    for (size_t n = alignment->node_count; n-- > 1;) {
        nodes[alignment->nodes[n].parent] += nodes[n];
        functions[alignment->nodes[n].symbol] += nodes[n] * alignment->outermost[n];
    }
}

/* Runs with stacks need only one pass over the tree between them. */
static bool figure_side(void *context, size_t number, struct pg_arena *arena, struct pg_error *err)
{
    const struct figuring *job = context;
    const struct pg_alignment *alignment = job->alignment;
    const struct pg_aligned_side *side = &alignment->sides[number];
    struct pg_side_figures *out = &job->sides[number];
    const double *scales = out->run_scales;
    size_t functions = alignment->function_count;
    double *totals = PG_NEW(arena, double, side->run_count), *quanta = PG_NEW(arena, double, side->run_count);
    bool *present = PG_NEW(arena, bool, functions);
    double *nodes = PG_NEW(arena, double, alignment->node_count), total = 0;
    struct pg_run_sums sums = {.function_self = PG_NEW(arena, double, functions),
                               .function_inclusive = PG_NEW(arena, double, functions),
                               .node_inclusive = nodes};
    bool ok = !arena->failed;
    for (size_t r = 0; ok && r < side->run_count; r++)
        ok = !side->runs[r].profile->has_stacks ||
             pg_run_add(alignment, &side->runs[r], job->metric, scales[r],
                        &(struct pg_run_sums){&totals[r], sums.function_self, .node_self = nodes});
    if (!ok)
        return pg_fail_memory(err);
    accumulate(alignment, nodes, sums.function_inclusive);
    for (size_t r = 0; r < side->run_count; r++) {
        const struct pg_aligned_run *run = &side->runs[r];
        size_t index = pg_profile_find_metric(run->profile, job->metric);
        sums.total = &totals[r];
        if (!run->profile->has_stacks && !pg_run_add(alignment, run, job->metric, scales[r], &sums))
            return pg_fail_memory(err);
        total += totals[r];
        quanta[r] = pg_run_quantum(run->profile, index) * scales[r];
        for (size_t s = 0; s < run->profile->symbol_count; s++)
            if (run->functions[s] != PG_NONE)
                present[run->functions[s]] = true;
    }
    divide(sums.function_self, functions, side->run_count);
    divide(sums.function_inclusive, functions, side->run_count);
    divide(sums.node_inclusive, alignment->node_count, side->run_count);
    *out = (struct pg_side_figures){.total = total / (double)side->run_count,
                                    .run_totals = totals,
                                    .run_scales = scales,
                                    .run_quanta = quanta,
                                    .function_self = sums.function_self,
                                    .function_inclusive = sums.function_inclusive,
                                    .present = present,
                                    .node_inclusive = isnan(total) ? NULL : sums.node_inclusive};
    return true;
}

bool pg_figures_of(struct pg_arena *arena, const struct pg_alignment *alignment, const char *metric,
                   const struct pg_scaling *scaling, struct pg_figures *figures, struct pg_error *err)
{
    static const struct pg_scaling unscaled = {0};
    scaling = scaling ? scaling : &unscaled;
    size_t runs = 0;
    for (size_t s = 0; s < alignment->side_count; s++)
        runs += alignment->sides[s].run_count;
    double *scales = PG_NEW(arena, double, runs);
    struct pg_side_figures *sides = PG_NEW(arena, struct pg_side_figures, alignment->side_count);
    if (!scales || !sides)
        return pg_fail_memory(err);
    if (!find_scales(arena, alignment, metric, scaling, scales, err))
        return false;
    const struct pg_profile *first = alignment->sides[0].runs[0].profile;
    *figures = (struct pg_figures){alignment, first->metrics[pg_profile_find_metric(first, metric)], sides,
                                   scaling->by_total || scaling->yardstick};
    for (size_t s = 0; s < alignment->side_count; scales += alignment->sides[s++].run_count) {
        sides[s].run_scales = scales;
        for (size_t r = 0; r < alignment->sides[s].run_count; r++) {
            const struct pg_profile *run = alignment->sides[s].runs[r].profile;
            enum pg_noise noise = run->metrics[pg_profile_find_metric(run, metric)].noise;
            figures->metric.noise = noise < figures->metric.noise ? noise : figures->metric.noise;
        }
    }
    return pg_parallel(arena, alignment->side_count, pg_threads_for(alignment->node_count), figure_side,
                       &(struct figuring){alignment, metric, sides}, err);
}

double *pg_figures_node_self(struct pg_arena *arena, const struct pg_figures *figures, size_t side)
{
    const struct pg_aligned_side *aligned = &figures->alignment->sides[side];
    double *sums = figures->sides[side].node_inclusive ? PG_NEW(arena, double, figures->alignment->node_count) : NULL;
    for (size_t r = 0; sums && r < aligned->run_count; r++)
        if (!pg_run_add(figures->alignment, &aligned->runs[r], figures->metric.name, figures->sides[side].run_scales[r],
                        &(struct pg_run_sums){.node_self = sums}))
            return NULL;
    divide(sums, figures->alignment->node_count, aligned->run_count);
    return sums;
}

bool pg_place_runs(struct pg_arena *arena, const struct pg_figures *figures, size_t head, size_t days,
                   struct pg_placed_runs *runs)
{
    const struct pg_alignment *alignment = figures->alignment;
    *runs = (struct pg_placed_runs){0};
    for (size_t s = 0, place = 0; s < alignment->side_count; s++) {
        const struct pg_aligned_side *side = &alignment->sides[s];
        bool is_day = s + days >= alignment->side_count;
        for (size_t r = 0; (s == 0 || s == head || is_day) && r < side->run_count; r++) {
            double weight = figures->sides[s].run_scales[r] / (is_day ? (double)side->run_count : 1);
            const double *self = pg_run_self(side->runs[r].profile, figures->metric.name);
            if (!PG_PUSH(arena, runs, (struct pg_placed_run){&side->runs[r], self, weight, place}))
                return false;
            place += !is_day || r + 1 == side->run_count;
        }
    }
    return true;
}

enum pg_status pg_function_status(const struct pg_figures *figures, uint32_t function)
{
    const struct pg_function *f = &figures->alignment->functions[function];
    size_t sides = figures->alignment->side_count - figures->alignment->day_count;
    bool later = sides == 1;
    for (size_t s = 1; s < sides; s++)
        later |= figures->sides[s].present[function];
    if (!figures->sides[0].present[function])
        return later ? PG_ADDED : PG_MATCHED;
    if (!later)
        return PG_REMOVED;
    return f->old_name && strcmp(f->old_name, f->name) != 0 ? PG_RENAMED : PG_MATCHED;
}

const char *pg_status_name(enum pg_status status)
{
    static const char *const names[] = {"matched", "added", "removed", "renamed"};
    return names[status];
}
