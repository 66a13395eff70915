#include "report/html/summary.h"

#include "base/minmax.h"
#include "report/common/units.h"
#include "report/html/findings.h"
#include "report/html/page.h"
#include "report/html/suite.h"
#include "report/wording/terms.h"

enum { CHANGES_LISTED = 20, OVERVIEW_LINES = 40, SIDES_NAMED = 20 };

/* Benchmarks that profgate recorded each have folders of their own. */
static bool share_sides(const struct pg_html_parts *parts)
{
    return strcmp(parts->items[0].result.alignment.sides[0].label,
                  parts->items[parts->count - 1].result.alignment.sides[0].label) == 0;
}

static void put_masthead(const struct pg_html_summary *s)
{
    const struct pg_result *result = s->wording->result;
    pg_puts(s->out, "<header class=\"masthead\"><b>profgate</b>\n");
    if (s->parts->count > 1)
        pg_printf(s->out, "<span>%zu benchmarks</span>\n", pg_benchmark_count(result));
    size_t named = result->side_count > 1 && share_sides(s->parts) ? pg_min(result->side_count, SIDES_NAMED) : 0;
    for (size_t side = 0; side < named; side++)
        pg_html_element(s->arena, "span",
                        pg_phrase(s->arena, "%s %s", pg_say_side(s->wording, side),
                                  pg_say_name(s->wording, result->alignment.sides[side].label)),
                        s->out);
    pg_puts(s->out, "</header>\n");
}

static bool starts_kind(const struct pg_findings *findings, size_t i)
{
    return i == 0 || findings->items[i].kind != findings->items[i - 1].kind;
}

/* The change that the headline tells of, or NULL. It is always the first of its kind. */
static const struct pg_finding *subject_of(const struct pg_html_summary *s, const char *headline)
{
    const struct pg_findings *others = &s->wording->result->others;
    if (s->wording->result->findings.count > 0)
        return s->wording->result->findings.items;
    for (size_t i = 0; i < others->count; i++)
        if (starts_kind(others, i) && pg_str_starts(pg_str_of(headline), pg_say_claim(s->wording, &others->items[i])))
            return &others->items[i];
    return NULL;
}

/* The script shows the figures of the benchmark and the metric that the reader chose. Those of a comparison's judged
 * metrics explain its verdict, and so stay for any metric. */
static void put_figures(const struct pg_html_summary *s, size_t index, size_t metric)
{
    const struct pg_result *result = &s->parts->items[index].result;
    struct pg_wording own = *s->wording;
    own.result = result;
    bool judged = metric < result->judged_count, compared = result->task != PG_TASK_SHOW;
    pg_printf(s->out, "<div data-benchmark=\"%zu\"", index);
    if (!judged || !compared)
        pg_printf(s->out, " data-metric=\"%zu\"", metric);
    pg_puts(s->out, index == 0 && judged ? ">\n" : " hidden>\n");
    struct pg_texts lines = pg_say_metric(&own, metric);
    for (size_t i = 0; i < pg_min(lines.count, OVERVIEW_LINES); i++) {
        const char *benchmark = s->parts->count > 1 && i == 0 && (metric == 0 || !compared)
                                    ? pg_phrase(s->arena, "Benchmark %s: ", pg_say_name(&own, result->name))
                                    : "";
        const char *aside = i == 0 && !judged && result->task == PG_TASK_GATE ? " This metric is not gated." : "";
        pg_html_element(s->arena, "p", pg_phrase(s->arena, "%s%s%s", benchmark, lines.items[i], aside), s->out);
    }
    if (lines.count > OVERVIEW_LINES)
        pg_printf(s->out, "<p>And %zu more lines.</p>\n", lines.count - OVERVIEW_LINES);
    pg_puts(s->out, "</div>\n");
}

static void put_overview(const struct pg_html_summary *s)
{
    pg_puts(s->out, "<div class=\"overview\">\n");
    for (size_t i = 0; i < s->parts->count; i++) {
        for (size_t metric = 0; metric < s->parts->items[i].limits.metrics; metric++)
            put_figures(s, i, metric);
        if (s->parts->items[i].result.alignment.estimated_paths)
            pg_printf(s->out, "<p data-benchmark=\"%zu\"%s>%s</p>\n", i, i > 0 ? " hidden" : "", PG_ESTIMATED_PATHS);
    }
    if (pg_say_leniency(s->wording))
        pg_html_element(s->arena, "p", pg_say_leniency(s->wording), s->out);
    pg_puts(s->out, "</div>");
}

static void put_verdict(const struct pg_html_summary *s)
{
    const char *verdict = pg_say_verdict(s->wording), *headline = pg_say_headline(s->wording);
    const struct pg_finding *subject = subject_of(s, headline);
    pg_printf(s->out, "<section class=\"panel verdict %s\"><h1>",
              verdict ? pg_verdict_name(s->wording->result->verdict) : "");
    if (verdict)
        pg_printf(s->out, "<span class=\"badge\">%s</span> ", verdict);
    pg_html_put_linked(s, subject, headline);
    pg_puts(s->out, "</h1>\n");
    put_overview(s);
    if (subject && subject->kind == PG_CHANGE_DOUBTFUL)
        pg_html_put_evidence(s, subject);
    pg_puts(s->out, "</section>\n");
}

static void put_groups(const struct pg_html_summary *s, const struct pg_sections *groups, bool urgent)
{
    for (const struct pg_section *group = groups->items; group < groups->items + groups->count; group++) {
        if (group->urgent != urgent || group->lines.count == 0)
            continue;
        /* With no verdict to give, a diff is read for its significant changes. */
        bool open = urgent ||
                    (s->wording->result->task == PG_TASK_DIFF && group->changes && group->changes->amount.significant);
        pg_html_open_remarks(group->title, urgent, open, s->out);
        for (size_t i = 0; i < group->lines.count; i++) {
            pg_puts(s->out, "<li>");
            pg_html_put_linked(s, i < group->change_count ? &group->changes[i] : NULL, group->lines.items[i]);
            pg_puts(s->out, "</li>\n");
        }
        pg_html_close_remarks(s->out);
    }
}

/* What the parts leave out, together. */
struct omissions {
    size_t paths, folded_paths, functions, folded_functions, metrics, folded_metrics;
    size_t name_columns, runs, with_runs; /* the tightest limit that took effect, or SIZE_MAX */
};

static void add_omissions(const struct pg_html_part *part, struct omissions *o)
{
    const struct pg_html_fold *fold = &part->fold;
    const struct pg_alignment *alignment = &part->result.alignment;
    o->paths += fold->folded_nodes + fold->kept_nodes - 1;
    o->folded_paths += fold->folded_nodes;
    o->functions += alignment->function_count;
    o->folded_functions += alignment->function_count - fold->functions.count;
    o->metrics += part->result.metric_count;
    o->folded_metrics += part->result.metric_count - fold->limits.metrics;
    for (size_t i = 0; i < fold->functions.count; i++)
        if (strlen(alignment->functions[fold->functions.items[i]].name) > fold->limits.name_columns)
            o->name_columns = pg_min(o->name_columns, fold->limits.name_columns);
    for (size_t side = 0; side < part->result.side_count; side++) {
        size_t runs = alignment->sides[side].run_count;
        if (runs > fold->limits.runs)
            o->runs = pg_min(o->runs, fold->limits.runs);
        if (runs > 1 && fold->limits.with_runs < pg_max(fold->kept_nodes, fold->functions.count))
            o->with_runs = pg_min(o->with_runs, fold->limits.with_runs);
    }
}

static void put_folded(const struct pg_html_summary *s)
{
    struct omissions o = {.name_columns = SIZE_MAX, .runs = SIZE_MAX, .with_runs = SIZE_MAX};
    for (size_t i = 0; i < s->parts->count; i++)
        add_omissions(&s->parts->items[i], &o);
    const char *parts[7];
    size_t count = 0, benchmarks = pg_benchmark_count(s->wording->result);
    if (s->parts->count < benchmarks)
        parts[count++] =
            pg_phrase(s->arena, "the best %zu of %zu benchmarks", benchmarks - s->parts->count, benchmarks);
    if (o.folded_paths > 0)
        parts[count++] = pg_phrase(s->arena, "the smallest %s of %s call paths, whose cost stays in their callers",
                                   pg_count((double)o.folded_paths).text, pg_count((double)o.paths).text);
    if (o.folded_functions > 0)
        parts[count++] =
            pg_phrase(s->arena, "the least important %zu of %zu functions", o.folded_functions, o.functions);
    if (o.folded_metrics > 0)
        parts[count++] = pg_phrase(s->arena, "%zu of %zu metrics", o.folded_metrics, o.metrics);
    if (o.name_columns < SIZE_MAX)
        parts[count++] = pg_phrase(s->arena, "the middle of names over %zu characters", o.name_columns);
    if (o.runs < SIZE_MAX)
        parts[count++] = pg_phrase(s->arena, "the dots of all but %zu runs a side", o.runs);
    if (o.with_runs < SIZE_MAX)
        parts[count++] = pg_phrase(s->arena, "the dots of all but the first %zu functions and paths", o.with_runs);
    pg_html_folded(parts, count, s->out);
}

void pg_html_put_summary(const struct pg_wording *w, const struct pg_html_parts *parts, struct pg_output *out)
{
    const struct pg_result *result = w->result;
    struct pg_html_summary s = {.wording = w, .parts = parts, .arena = w->arena, .out = out};
    struct pg_sections groups = pg_say_groups(w, CHANGES_LISTED);
    put_masthead(&s);
    put_verdict(&s);
    if (parts->count > 1)
        pg_html_put_suite(&s);
    pg_html_put_findings(&s);
    put_groups(&s, &groups, true);
    pg_html_remarks(w->arena, "Doubts", true, result->doubts.items, result->doubts.count, out);
    pg_html_remarks(w->arena, "Warnings", true, result->warnings.items, result->warnings.count, out);
    pg_puts(out, "<div class=\"asides\">");
    put_groups(&s, &groups, false);
    pg_html_remarks(w->arena, "Notes", false, result->notes.items, result->notes.count, out);
    pg_puts(out, "</div>\n");
    put_folded(&s);
}
