/* Which functions get a series, and the value of each in every run. */
#include "diff/history/study.h"

#include "base/parallel.h"

#include <math.h>

enum { MOST_FUNCTIONS = 1000, JOBS = 8 };
enum { SELECTED = 1, OUTERMOST }; /* marks on nodes */

static bool describe_timeline(struct pg_study *s)
{
    const struct pg_side_figures *all = &s->figures.sides[0];
    size_t count = s->request->count;
    size_t *starts = PG_NEW(s->arena, size_t, count + 1);
    double *totals = PG_NEW(s->arena, double, count), quantum = 0;
    if (!starts || !totals)
        return pg_fail_memory(s->err);
    for (size_t i = 0; i < count; i++) {
        size_t runs = s->alignment.sides[i].run_count;
        starts[i + 1] = starts[i] + runs;
        for (size_t r = starts[i]; r < starts[i + 1]; r++) {
            totals[i] += isnan(all->run_totals[r]) ? 0 : all->run_totals[r] / (double)runs;
            quantum += all->run_quanta[r] / (double)s->run_count;
        }
    }
    for (size_t f = 0; pg_results_in(&s->alignment) && f < s->alignment.function_count; f++)
        for (size_t i = 0; all->function_self[f] > 0 && i < count; i++) /* no benchmark is small beside a total */
            totals[i] = fmin(totals[i], all->function_self[f]);
    enum pg_noise noise = s->figures.metric.noise;
    s->timeline = (struct pg_timeline){.commits = count,
                                       .starts = starts,
                                       .totals = totals,
                                       .exact = noise == PG_NOISE_EXACT,
                                       .counted = noise == PG_NOISE_SAMPLED && quantum > 0,
                                       .untested = isnan(s->request->alpha),
                                       .quantum = quantum};
    return true;
}

static bool align(struct pg_study *s)
{
    const struct pg_history_request *request = s->request;
    struct pg_align_options options = request->align;
    options.in_sequence = true;
    if (!pg_align_sides(s->arena, request->sides, request->count, &options, &s->alignment, s->err))
        return false;
    for (size_t i = 0; i < request->count; i++)
        s->run_count += request->sides[i].run_count;
    struct pg_aligned_run *runs = PG_NEW(s->arena, struct pg_aligned_run, s->run_count);
    struct pg_aligned_side *side = PG_NEW(s->arena, struct pg_aligned_side, 1);
    if (!runs || !side)
        return pg_fail_memory(s->err);
    *side = (struct pg_aligned_side){"", s->runs = runs, s->run_count};
    for (size_t i = 0; i < request->count; runs += request->sides[i++].run_count)
        memcpy(runs, s->alignment.sides[i].runs, request->sides[i].run_count * sizeof *runs);
    s->pooled = s->alignment;
    s->pooled.sides = side;
    s->pooled.side_count = 1;
    return pg_figures_of(s->arena, &s->pooled, request->metric, &request->scaling, &s->figures, s->err) &&
           describe_timeline(s);
}

static bool assign_limits(struct pg_study *s)
{
    const struct pg_history_request *request = s->request;
    const struct pg_alignment *a = &s->alignment;
    uint16_t *marks = PG_NEW(s->arena, uint16_t, request->rule_count ? a->node_count : 0);
    if (!marks)
        return pg_fail_memory(s->err);
    for (size_t f = 0; f < a->function_count; f++)
        s->functions[f].limit = &request->frames;
    for (const struct pg_history_limit *rule = request->rules; rule && rule < request->rules + request->rule_count;
         rule++) {
        bool matched;
        memset(marks, 0, a->node_count * sizeof *marks);
        for (size_t i = 0; i < rule->patterns.count; i++)
            if (!pg_pattern_mark(a, rule->patterns.items[i], 1, marks, &matched, s->err))
                return false;
        for (size_t n = 1; n < a->node_count; n++)
            if (marks[n])
                s->functions[a->nodes[n].symbol].limit = rule;
    }
    return true;
}

static void select_functions(struct pg_study *s)
{
    const struct pg_alignment *a = &s->alignment;
    for (size_t n = 1; n < a->node_count; n++)
        s->functions[a->nodes[n].symbol].selected |= s->selected[n];
    for (size_t n = 1; n < a->node_count; n++)
        s->functions[a->nodes[n].symbol].partly |= s->functions[a->nodes[n].symbol].selected && !s->selected[n];
}

/* Recursion counts once, so a selected frame adds to its function only if no selected one of it lies above.
 * In a copy of the tree in which all other frames are one further function, that is what `outermost` means. */
static bool mark_outermost(struct pg_study *s)
{
    const struct pg_alignment *a = &s->alignment;
    struct pg_node *nodes = PG_NEW(s->arena, struct pg_node, a->node_count);
    for (size_t n = 0; nodes && n < a->node_count; n++)
        nodes[n] =
            (struct pg_node){a->nodes[n].parent, s->selected[n] ? a->nodes[n].symbol : (uint32_t)a->function_count};
    const bool *outermost = nodes ? pg_find_outermost(s->arena, nodes, a->node_count, a->function_count + 1) : NULL;
    for (size_t n = 1; outermost && n < a->node_count; n++)
        s->selected[n] = s->selected[n] && outermost[n] ? OUTERMOST : s->selected[n];
    return outermost || pg_fail_memory(s->err);
}

static bool select_frames(struct pg_study *s)
{
    const struct pg_name_list *match = &s->request->match;
    for (size_t f = 0; pg_results_in(&s->alignment) && f < s->alignment.function_count; f++)
        s->functions[f].selected = match->count == 0; /* a quick benchmark matters as much as a slow one */
    if (match->count == 0)
        return true;
    const char **unmatched = PG_NEW(s->arena, const char *, match->count);
    s->selected = PG_NEW(s->arena, uint16_t, s->alignment.node_count);
    if (!unmatched || !s->selected)
        return pg_fail_memory(s->err);
    s->unmatched.items = unmatched;
    for (size_t i = 0; i < match->count; i++) {
        bool matched;
        if (!pg_pattern_mark(&s->alignment, match->items[i], SELECTED, s->selected, &matched, s->err))
            return false;
        if (!matched)
            unmatched[s->unmatched.count++] = match->items[i];
    }
    select_functions(s);
    return mark_outermost(s);
}

/* Each job takes a stretch of the commits. */
struct survey {
    const struct pg_study *study;
    double *peaks[JOBS]; /* per function: its greatest share of any commit */
};

static size_t stretch_start(const struct pg_study *s, size_t job)
{
    return s->timeline.commits * job / JOBS;
}

static bool add_run(const struct pg_study *s, size_t run, const struct pg_run_sums *sums)
{
    return pg_run_add(&s->alignment, &s->runs[run], s->request->metric, s->figures.sides[0].run_scales[run], sums);
}

static bool find_peaks(void *context, size_t job, struct pg_arena *arena, struct pg_error *err)
{
    struct survey *survey = context;
    const struct pg_study *s = survey->study;
    size_t count = s->alignment.function_count;
    double *peaks = survey->peaks[job] = PG_NEW(arena, double, 3 * count);
    if (!peaks)
        return pg_fail_memory(err);
    struct pg_run_sums sums = {.function_self = peaks + count, .function_inclusive = peaks + 2 * count};
    for (size_t i = stretch_start(s, job); i < stretch_start(s, job + 1); i++) {
        memset(peaks + count, 0, 2 * count * sizeof *peaks);
        for (size_t r = s->timeline.starts[i]; r < s->timeline.starts[i + 1]; r++)
            if (!add_run(s, r, &sums))
                return pg_fail_memory(err);
        double all = s->timeline.totals[i] * (double)s->alignment.sides[i].run_count;
        for (size_t f = 0; f < count; f++)
            if (sums.function_self[f] > 0 || sums.function_inclusive[f] > 0)
                peaks[f] = fmax(peaks[f], fmax(sums.function_self[f], sums.function_inclusive[f]) / all);
    }
    return true;
}

struct candidate {
    uint32_t function;
    bool selected;
    double peak;
};

static int most_wanted_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->selected != b->selected)
        return a->selected ? -1 : 1;
    return a->peak != b->peak ? (a->peak > b->peak ? -1 : 1)
                              : (a->function > b->function) - (a->function < b->function);
}

static bool add_row(struct pg_study *s, uint32_t function, bool self_only)
{
    struct pg_study_row row = {function, self_only, .raw = PG_NEW(s->arena, double, s->run_count)};
    if (function != PG_NONE)
        s->functions[function].rows[self_only] = (uint32_t)s->rows.count;
    return row.raw && PG_PUSH(s->arena, &s->rows, row);
}

/* A function is followed if it nearly reaches its limit's share in some commit, or is notable whatever the limits. */
static double least_share(const struct pg_study *s, uint32_t function)
{
    double share = fmin(PG_NEARLY_ALL * s->functions[function].limit->share, PG_NOTABLE_SHARE);
    return fmax(share, PG_NOTABLE_SHARE * PG_NOTABLE_SHARE);
}

static bool choose_rows(struct pg_study *s)
{
    struct survey survey = {.study = s};
    if (!pg_parallel(s->arena, JOBS, s->request->threads, find_peaks, &survey, s->err))
        return false;
    PG_VEC(struct candidate) candidates = {0};
    bool ok = add_row(s, PG_NONE, false);
    for (uint32_t f = 0; ok && f < s->alignment.function_count; f++) {
        struct candidate c = {f, s->functions[f].selected, 0};
        for (size_t job = 0; job < JOBS; job++)
            c.peak = fmax(c.peak, survey.peaks[job][f]);
        if (c.selected || c.peak >= least_share(s, f))
            ok = PG_PUSH(s->arena, &candidates, c);
    }
    pg_sort(candidates.items, candidates.count, sizeof *candidates.items, most_wanted_first);
    s->left_out = candidates.count > MOST_FUNCTIONS ? candidates.count - MOST_FUNCTIONS : 0;
    for (size_t i = 0; ok && i < candidates.count - s->left_out; i++)
        ok = add_row(s, candidates.items[i].function, false) && add_row(s, candidates.items[i].function, true);
    return ok || pg_fail_memory(s->err);
}

/* Replaces the figures of the functions that are only partly selected. Leaves the nodes at zero for the next run. */
static void narrow(const struct pg_study *s, size_t r, const struct pg_run_sums *sums)
{
    const struct pg_aligned_run *run = &s->runs[r];
    const struct pg_node *nodes = s->alignment.nodes;
    const double *self = pg_run_self(run->profile, s->request->metric);
    for (size_t f = 0; self && f < s->alignment.function_count; f++)
        if (s->functions[f].partly)
            sums->function_self[f] = sums->function_inclusive[f] = 0;
    for (size_t stack = 0; self && stack < run->profile->stack_count; stack++) {
        uint32_t n = run->stacks[stack];
        if (n == PG_NONE || n == PG_ROOT)
            continue;
        if (s->selected[n] && s->functions[nodes[n].symbol].partly)
            sums->function_self[nodes[n].symbol] += self[stack] * s->figures.sides[0].run_scales[r];
        for (; n != PG_ROOT && sums->node_inclusive[n] != 0; n = nodes[n].parent) {
            if (s->selected[n] == OUTERMOST && s->functions[nodes[n].symbol].partly)
                sums->function_inclusive[nodes[n].symbol] += sums->node_inclusive[n];
            sums->node_inclusive[n] = 0;
        }
    }
}

static bool fill_rows(void *context, size_t job, struct pg_arena *arena, struct pg_error *err)
{
    const struct pg_study *s = context;
    size_t count = s->alignment.function_count;
    double *memory = PG_NEW(arena, double, 2 * count + (s->selected ? s->alignment.node_count : 0));
    if (!memory)
        return pg_fail_memory(err);
    struct pg_run_sums sums = {NULL, memory, memory + count, .node_inclusive = s->selected ? memory + 2 * count : NULL};
    for (size_t r = s->timeline.starts[stretch_start(s, job)]; r < s->timeline.starts[stretch_start(s, job + 1)]; r++) {
        memset(memory, 0, 2 * count * sizeof *memory);
        if (!add_run(s, r, &sums))
            return pg_fail_memory(err);
        if (s->selected)
            narrow(s, r, &sums);
        s->rows.items[0].raw[r] = s->figures.sides[0].run_totals[r];
        for (const struct pg_study_row *row = s->rows.items + 1; row < s->rows.items + s->rows.count; row++)
            row->raw[r] = (row->self_only || pg_results_in(&s->alignment) ? sums.function_self
                                                                          : sums.function_inclusive)[row->function];
    }
    return true;
}

/* Of the benchmarks that every run has. */
static void take_geometric_mean(struct pg_study *s)
{
    double *means = memset(s->rows.items[0].raw, 0, s->run_count * sizeof *means), count = 0;
    for (const struct pg_study_row *row = s->rows.items + 1; row < s->rows.items + s->rows.count; row++) {
        bool counts = !row->self_only;
        for (size_t r = 0; counts && r < s->run_count; r++)
            counts = row->raw[r] > 0;
        for (size_t r = 0; counts && r < s->run_count; r++)
            means[r] += log(row->raw[r]);
        count += counts;
    }
    for (size_t r = 0; count > 0 && r < s->run_count; r++)
        means[r] = exp(means[r] / count);
}

bool pg_study_measure(struct pg_study *study)
{
    if (!align(study))
        return false;
    study->functions = PG_NEW(study->arena, struct pg_study_function, study->alignment.function_count);
    if (!study->functions)
        return pg_fail_memory(study->err);
    if (!assign_limits(study) || !select_frames(study) || !choose_rows(study) ||
        !pg_parallel(study->arena, JOBS, study->request->threads, fill_rows, study, study->err))
        return false;
    if (pg_results_in(&study->alignment))
        take_geometric_mean(study);
    for (struct pg_study_row *row = study->rows.items; row < study->rows.items + study->rows.count; row++)
        for (size_t r = 0; r < study->run_count; r++)
            row->size += row->raw[r] / (double)study->run_count;
    return true;
}
