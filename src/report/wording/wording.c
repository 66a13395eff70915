/* What wording.h says about a result as a whole. */
#include "report/wording/wording.h"

#include "model/results.h"
#include "report/common/units.h"

#include <math.h>

enum { FEW = 3, METRICS_LISTED = 20 };

static void add_line(const struct pg_wording *w, struct pg_texts *lines, const char *line)
{
    if (line)
        (void)PG_PUSH(w->arena, lines, line);
}

const char *pg_say_verdict(const struct pg_wording *w)
{
    enum pg_verdict verdict = w->result->verdict;
    if (w->result->task != PG_TASK_GATE)
        return NULL;
    return verdict == PG_VERDICT_PASS ? "PASS" : verdict == PG_VERDICT_FAIL ? "FAIL" : "INCONCLUSIVE";
}

const char *pg_say_benchmark(const struct pg_wording *w, const struct pg_result *benchmark, const char *before,
                             const char *after)
{
    if (pg_benchmark_count(w->result) == 1)
        return "";
    return pg_phrase(w->arena, "%sbenchmark %s%s", before, pg_say_name(w, benchmark->name), after);
}

const char *pg_say_side(const struct pg_wording *w, size_t side)
{
    if (side == 0)
        return "base";
    return w->result->side_count > 2 ? pg_phrase(w->arena, "head %zu", side) : "head";
}

static const struct pg_finding *first_of(const struct pg_findings *findings, enum pg_change_kind kind)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].kind == kind)
            return &findings->items[i];
    return NULL;
}

/* Those of a kind, leaving out totals, which follow from the others. */
static size_t count_of(const struct pg_findings *findings, enum pg_change_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        count += findings->items[i].kind == kind && findings->items[i].function;
    return count;
}

static const char *say_first_of(const struct pg_wording *w, const struct pg_finding *first, size_t count,
                                const char *noun)
{
    const char *claim = pg_say_claim(w, first);
    size_t more = count - (first->function != NULL);
    return more == 0 ? claim : pg_phrase(w->arena, "%s (and %zu more %s%s)", claim, more, noun, pg_plural(more));
}

static size_t failing_functions(const struct pg_result *result)
{
    return count_of(&result->findings, PG_CHANGE_OVER_LIMIT) + count_of(&result->findings, PG_CHANGE_OVER_BUDGET);
}

static const char *say_doubt(const struct pg_wording *w)
{
    const struct pg_finding *doubtful = first_of(&w->result->others, PG_CHANGE_DOUBTFUL);
    if (!doubtful)
        return "these runs cannot tell whether there is a regression";
    return pg_phrase(w->arena, "%s, but these runs cannot confirm it", pg_say_claim(w, doubtful));
}

static const char *say_gate_headline(const struct pg_wording *w)
{
    const struct pg_result *result = w->result;
    if (result->findings.count > 0)
        return say_first_of(w, &result->findings.items[0], failing_functions(result), "regression");
    if (result->verdict == PG_VERDICT_INCONCLUSIVE)
        return say_doubt(w);
    if (result->stand_in)
        return "nothing was compared, as there is no baseline yet";
    if (first_of(&result->others, PG_CHANGE_ACCEPTED))
        return "no regression beyond what is accepted";
    return first_of(&result->others, PG_CHANGE_SLOWER) ? "no regression over its limit" : "no regression found";
}

static double size_of(const struct pg_finding *finding)
{
    return fabs(isnan(finding->share) ? finding->amount.ratio : finding->share);
}

static const char *say_diff_headline(const struct pg_wording *w)
{
    static const enum pg_change_kind certain[] = {PG_CHANGE_ACCEPTED, PG_CHANGE_SLOWER, PG_CHANGE_FASTER};
    const struct pg_result *result = w->result;
    const struct pg_finding *first = result->findings.count > 0 ? &result->findings.items[0] : NULL;
    size_t count = failing_functions(result);
    for (size_t i = 0; i < PG_COUNT(certain); i++) {
        const struct pg_finding *other = first_of(&result->others, certain[i]);
        if (!first || (result->findings.count == 0 && other && size_of(other) > size_of(first)))
            first = other;
        count += count_of(&result->others, certain[i]);
    }
    if (first)
        return say_first_of(w, first, count, "change");
    return result->verdict == PG_VERDICT_INCONCLUSIVE ? say_doubt(w) : "no significant change";
}

static const char *say_show_headline(const struct pg_wording *w)
{
    const struct pg_aligned_side *side = &w->result->alignment.sides[0];
    size_t functions = w->result->alignment.function_count;
    return pg_phrase(w->arena, "%s: %s, %zu run%s, %zu %s%s", pg_say_name(w, side->label),
                     side->runs[0].profile->format, side->run_count, pg_plural(side->run_count), functions,
                     pg_row_noun(w->result), pg_plural(functions));
}

const char *pg_say_headline(const struct pg_wording *w)
{
    if (w->result->task == PG_TASK_SHOW)
        return say_show_headline(w);
    return w->result->task == PG_TASK_GATE ? say_gate_headline(w) : say_diff_headline(w);
}

static const char *say_whole(const struct pg_wording *w)
{
    return pg_results_in(&w->result->alignment) ? "Geometric mean of" : "Total";
}

static const char *say_shown_total(const struct pg_wording *w, const struct pg_figures *figures)
{
    const struct pg_metric *metric = &figures->metric;
    size_t runs = w->result->alignment.sides[0].run_count;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < runs; i++) {
        least = fmin(least, figures->sides[0].run_totals[i]);
        most = fmax(most, figures->sides[0].run_totals[i]);
    }
    const char *range = runs < 2 ? ""
                                 : pg_phrase(w->arena, " a run, from %s to %s", pg_short_amount(metric, least).text,
                                             pg_short_amount(metric, most).text);
    return pg_phrase(w->arena, "%s %s: %s%s (%s).", say_whole(w), pg_say_name(w, metric->name),
                     pg_short_amount(metric, figures->sides[0].total).text, range, pg_noise_name(metric->noise));
}

static const char *say_other_metrics(const struct pg_wording *w)
{
    const struct pg_profile *profile = w->result->alignment.sides[0].runs[0].profile;
    const char *list = NULL;
    for (size_t i = 0; i < profile->metric_count; i++) {
        bool shown = false;
        for (size_t m = 0; m < w->result->judged_count; m++)
            shown |= strcmp(w->result->metrics[m].figures.metric.name, profile->metrics[i].name) == 0;
        if (shown)
            continue;
        const char *name = i < METRICS_LISTED ? pg_say_name(w, profile->metrics[i].name) : "and more";
        list = list ? pg_phrase(w->arena, "%s, %s", list, name) : name;
        if (i >= METRICS_LISTED)
            break;
    }
    return list ? pg_phrase(w->arena, "Other metrics, for --metric: %s.", list) : NULL;
}

static const char *say_counts(const struct pg_wording *w, size_t base, size_t head, const char *noun)
{
    if (base == head)
        return pg_phrase(w->arena, "%zu %s%s a side", base, noun, pg_plural(base));
    return pg_phrase(w->arena, "%zu and %zu %ss", base, head, noun);
}

static size_t count_invocations(const struct pg_aligned_side *side)
{
    size_t count = 1;
    for (size_t r = 1; r < side->run_count; r++)
        count += !pg_is_one_invocation(side->runs[r - 1].profile, side->runs[r].profile);
    return count;
}

static const char *say_runs(const struct pg_wording *w, size_t side)
{
    const struct pg_aligned_side *base = &w->result->alignment.sides[0], *head = &w->result->alignment.sides[side];
    const char *runs = say_counts(w, base->run_count, head->run_count, "run");
    if (count_invocations(base) + count_invocations(head) == base->run_count + head->run_count)
        return runs;
    return pg_phrase(w->arena, "%s, in %s", runs,
                     say_counts(w, count_invocations(base), count_invocations(head), "invocation"));
}

const char *pg_say_levels(const struct pg_wording *w, const struct pg_metric *metric, const struct pg_delta *d)
{
    return pg_phrase(w->arena, "%s -> %s", pg_short_amount(metric, d->base).text,
                     pg_short_amount(metric, d->head).text);
}

const char *pg_say_growth(const struct pg_wording *w, const struct pg_delta *d)
{
    const char *interval = d->high > d->low && d->base > 0 && isfinite(d->high - d->low)
                               ? pg_phrase(w->arena, " (%s to %s)", pg_signed_percent(fmax(d->low / d->base, -1)).text,
                                           pg_signed_percent(d->high / d->base).text)
                               : "";
    return isfinite(d->ratio) ? pg_phrase(w->arena, "%s%s", pg_signed_percent(d->ratio).text, interval) : "";
}

static const char *say_total(const struct pg_wording *w, const struct pg_figures *figures,
                             const struct pg_comparison *c)
{
    const struct pg_metric *metric = &figures->metric;
    const char *side = w->result->side_count > 2 ? pg_phrase(w->arena, " in %s", pg_say_side(w, c->head)) : "";
    const char *growth = pg_say_growth(w, &c->total);
    return pg_phrase(w->arena, "%s %s%s: %s%s%s, from %s%s.", say_whole(w), pg_say_name(w, metric->name), side,
                     pg_say_levels(w, metric, &c->total), *growth ? ", " : "", growth, say_runs(w, c->head),
                     figures->rescaled ? ", rescaled" : "");
}

static const char *say_detectable(const struct pg_wording *w, const struct pg_metric *metric,
                                  const struct pg_comparison *c)
{
    if (metric->noise == PG_NOISE_EXACT)
        return "This metric is exact, so any increase would show.";
    if (!w->result->policy->gate.alpha.on)
        return "Judged by thresholds alone, with no test for noise (alpha = off).";
    bool total = isfinite(c->detectable_total), frame = isfinite(c->detectable_frame);
    if (!total && !frame)
        return "These runs are too few or too short to catch a regression.";
    const char *in_total = total ? pg_phrase(w->arena, "%s overall", pg_signed_percent(c->detectable_total).text) : "";
    const char *in_frame =
        frame
            ? pg_phrase(w->arena, "%s in %s", pg_signed_percent(c->detectable_frame / PG_TYPICAL_FRAME).text,
                        pg_results_in(&w->result->alignment) ? "any benchmark" : "a function with a tenth of the total")
            : "";
    return pg_phrase(w->arena, "Could have caught %s%s%s%s.", in_total, total && frame ? ", or " : "", in_frame,
                     c->spread_assumed ? ", if runs vary no more than [noise] assumes" : "");
}

static const char *say_speed(const struct pg_wording *w, const struct pg_comparison *c)
{
    if (!c->speed_corrected || fabs(c->speed - 1) < 0.05)
        return NULL;
    return pg_phrase(w->arena, "The head's machine seems %s %s; functions are tested at equal speed.",
                     pg_percent(fabs(c->speed - 1)).text, c->speed > 1 ? "slower" : "faster");
}

/* A function that is nearly the whole program cannot stand out from the rest, and may still be the cause. */
static const char *say_moved_together(const struct pg_wording *w, const struct pg_comparison *c)
{
    const char *suspects = "a change of build flags, runtime, workload or machine";
    if (c->trunk == PG_NONE)
        return pg_phrase(w->arena, "Everything moved together: look for %s.", suspects);
    return pg_phrase(w->arena, "Everything moved together, and nearly all of it is in %s: look there, or for %s.",
                     pg_say_name(w, w->result->alignment.functions[c->trunk].name), suspects);
}

static void add_comparisons(const struct pg_wording *w, const struct pg_metric_result *metric, struct pg_texts *lines)
{
    for (size_t side = 1; side < w->result->side_count; side++) {
        const struct pg_comparison *c = &metric->comparisons[side - 1];
        add_line(w, lines, say_total(w, &metric->figures, c));
        add_line(w, lines, say_detectable(w, &metric->figures.metric, c));
        add_line(w, lines, c->moved_together ? say_moved_together(w, c) : say_speed(w, c));
    }
}

static void add_metric(const struct pg_wording *w, const struct pg_metric_result *metric, struct pg_texts *lines)
{
    if (w->result->task == PG_TASK_SHOW || w->result->stand_in)
        add_line(w, lines, say_shown_total(w, &metric->figures));
    else
        add_comparisons(w, metric, lines);
}

struct pg_texts pg_say_metric(const struct pg_wording *w, size_t metric)
{
    struct pg_texts lines = {0};
    add_metric(w, &w->result->metrics[metric], &lines);
    return lines;
}

const char *pg_say_leniency(const struct pg_wording *w)
{
    const struct pg_result *result = w->result;
    bool lenient = result->task == PG_TASK_GATE && result->verdict == PG_VERDICT_INCONCLUSIVE &&
                   result->policy->gate.pass_inconclusive;
    return lenient ? "The policy lets this through (on_inconclusive = pass)." : NULL;
}

static void add_figures(const struct pg_wording *w, struct pg_texts *lines)
{
    const struct pg_result *result = w->result;
    for (size_t i = 0; i < result->judged_count; i++)
        add_metric(w, &result->metrics[i], lines);
    if (result->task == PG_TASK_SHOW)
        add_line(w, lines, say_other_metrics(w));
    if (result->alignment.estimated_paths)
        add_line(w, lines, PG_ESTIMATED_PATHS);
}

/* One of several: its verdict, and its figures in the same paragraph. */
static const char *say_benchmark_figures(const struct pg_wording *w)
{
    struct pg_texts sentences = {0};
    const char *verdict = pg_say_verdict(w);
    const char *text = pg_phrase(w->arena, "Benchmark %s:%s%s%s", pg_say_name(w, w->result->name), verdict ? " " : "",
                                 verdict ? verdict : "", verdict ? "." : "");
    add_figures(w, &sentences);
    for (size_t i = 0; i < sentences.count; i++)
        text = pg_phrase(w->arena, "%s %s", text, sentences.items[i]);
    return text;
}

struct pg_texts pg_say_overview(const struct pg_wording *w)
{
    const struct pg_result *result = w->result;
    struct pg_texts lines = {0};
    for (size_t side = 0; side < result->side_count && result->side_count > 2; side++)
        add_line(
            w, &lines,
            pg_phrase(w->arena, "%s: %s", pg_say_side(w, side), pg_say_name(w, result->alignment.sides[side].label)));
    if (pg_benchmark_count(result) == 1)
        add_figures(w, &lines);
    for (size_t b = 0; pg_benchmark_count(result) > 1 && b < result->benchmark_count; b++) {
        struct pg_wording part = pg_wording_for(w, b);
        add_line(w, &lines, say_benchmark_figures(&part));
    }
    add_line(w, &lines, pg_say_leniency(w));
    return lines;
}

const char *pg_say_refactoring(const struct pg_wording *w, const struct pg_metric *metric,
                               const struct pg_refactoring *refactoring)
{
    static const struct {
        const char *verb, *link;
    } forms[] = {
        [PG_REFACTOR_INLINED] = {"was inlined", "into"},
        [PG_REFACTOR_OUTLINED] = {"was split off", "from"},
        [PG_REFACTOR_WRAPPER] = {"is a new wrapper", "around"},
        [PG_REFACTOR_NEW] = {"is new", "under"},
        [PG_REFACTOR_REMOVED] = {"is gone", "from"},
    };
    const struct pg_function *functions = w->result->alignment.functions, *f = &functions[refactoring->function];
    const char *name = pg_say_name(w, f->name), *what;
    if (refactoring->kind == PG_REFACTOR_RENAMED)
        what = pg_phrase(w->arena, "%s was renamed to %s", pg_say_name(w, f->old_name ? f->old_name : "?"), name);
    else if (refactoring->kind == PG_REFACTOR_MOVED)
        what = pg_phrase(w->arena, "%s moved from %s to %s", name, pg_say_name(w, f->old_module ? f->old_module : "?"),
                         pg_say_name(w, f->module));
    else if (refactoring->other == PG_NONE)
        what = pg_phrase(w->arena, "%s %s", name, forms[refactoring->kind].verb);
    else
        what = pg_phrase(w->arena, "%s %s %s %s", name, forms[refactoring->kind].verb, forms[refactoring->kind].link,
                         pg_say_name(w, functions[refactoring->other].name));
    return isfinite(refactoring->cost) ? pg_phrase(w->arena, "%s (%s)", what, pg_amount(metric, refactoring->cost).text)
                                       : what;
}

static void add_group(const struct pg_wording *w, struct pg_sections *groups, struct pg_section group, size_t count)
{
    if (count > group.lines.count)
        add_line(w, &group.lines, pg_phrase(w->arena, "and %zu more", count - group.lines.count));
    if (count > 0)
        groups->items[groups->count++] = group;
}

static void add_changes(const struct pg_wording *w, struct pg_sections *groups, enum pg_change_kind kind,
                        struct pg_section group, size_t limit)
{
    const struct pg_findings *others = &w->result->others;
    size_t count = 0;
    for (size_t i = 0; i < others->count; i++)
        if (others->items[i].kind == kind && count++ < limit)
            add_line(w, &group.lines, pg_say_brief(w, &others->items[i]));
    group.changes = first_of(others, kind); /* those of a kind stand together */
    group.change_count = group.lines.count;
    add_group(w, groups, group, count);
}

static void add_refactorings(const struct pg_wording *w, struct pg_sections *groups, size_t limit)
{
    struct pg_section group = {.title = "Changes to the code's structure"};
    size_t count = 0;
    for (size_t b = 0; b < pg_benchmark_count(w->result); b++) {
        struct pg_wording part = pg_wording_for(w, b);
        const struct pg_metric_result *metric = &part.result->metrics[0];
        for (size_t side = 1; side < w->result->side_count; side++) {
            const struct pg_comparison *c = &metric->comparisons[side - 1];
            const char *head = w->result->side_count > 2 ? pg_phrase(w->arena, "%s: ", pg_say_side(w, side)) : "";
            for (size_t i = 0; i < c->refactoring_count && count + i < limit; i++)
                add_line(w, &group.lines,
                         pg_phrase(w->arena, "%s%s%s", head,
                                   pg_say_refactoring(&part, &metric->figures.metric, &c->refactorings[i]),
                                   pg_say_benchmark(w, part.result, " in ", "")));
            count += c->refactoring_count;
        }
    }
    add_group(w, groups, group, count);
}

struct pg_sections pg_say_groups(const struct pg_wording *w, size_t limit)
{
    static const struct {
        enum pg_change_kind kind;
        struct pg_section group;
    } kinds[] = {
        {PG_CHANGE_DOUBTFUL, {"Too large to pass, too noisy to confirm", .urgent = true}},
        {PG_CHANGE_CONTRIBUTOR, {"Where the total grew most", .urgent = true}},
        {PG_CHANGE_ACCEPTED, {.title = "Accepted"}},
        {PG_CHANGE_SLOWER, {.title = "Higher, but within limits"}},
        {PG_CHANGE_FASTER, {.title = "Improved"}},
        {PG_CHANGE_UNCONFIRMED, {.title = "Unconfirmed, and may well be noise"}},
    };
    struct pg_sections groups = {0};
    size_t most = limit > 0 ? limit : SIZE_MAX, few = limit > FEW ? FEW : most;
    /* A result's doubts already tell of each doubtful change, though not on which of several heads it is. */
    bool doubts_told = w->result->doubts.count > 0 && w->result->side_count == 2;
    for (size_t i = 0; i < PG_COUNT(kinds); i++)
        if (kinds[i].kind != PG_CHANGE_DOUBTFUL || !doubts_told)
            add_changes(w, &groups, kinds[i].kind, kinds[i].group, kinds[i].kind == PG_CHANGE_UNCONFIRMED ? few : most);
    add_refactorings(w, &groups, most);
    return groups;
}

const char *pg_say_next_step(const struct pg_wording *w, bool with_block)
{
    const struct pg_result *result = w->result;
    if (result->task != PG_TASK_GATE || result->verdict != PG_VERDICT_FAIL)
        return NULL;
    const char *file = pg_say_name(w, result->policy->file ? result->policy->file : PG_POLICY_FILE);
    bool budget = first_of(&result->findings, PG_CHANGE_OVER_BUDGET);
    if (!first_of(&result->findings, PG_CHANGE_OVER_LIMIT))
        return pg_phrase(w->arena, "Fix it or, if the cost is intended, raise max_value in %s.", file);
    return pg_phrase(w->arena, "Fix it or, if the cost is intended, %sadd %s to %s%s",
                     budget ? "raise max_value and " : "", with_block ? "this" : "[accept] sections", file,
                     with_block ? ":" : "; --format markdown writes them for you.");
}
