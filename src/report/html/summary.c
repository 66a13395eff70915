#include "report/html/summary.h"

#include "report/common/escape.h"
#include "report/common/units.h"
#include "report/html/page.h"
#include "report/wording/terms.h"

#include <math.h>

enum { FINDINGS_IN_FULL = 3, FINDINGS_LISTED = 50, CHANGES_LISTED = 20, OVERVIEW_LINES = 40, SIDES_NAMED = 2 };

struct summary {
    const struct pg_wording *wording;
    const struct pg_result *result;
    const struct pg_html_fold *fold;
    struct pg_arena *arena;
    struct pg_output *out;
};

static void put_element(const struct summary *s, const char *tag, const char *phrase)
{
    pg_printf(s->out, "<%s>", tag);
    pg_html_phrase(s->arena, phrase, s->out);
    pg_printf(s->out, "</%s>\n", tag);
}

static size_t metric_index(const struct pg_result *result, const struct pg_metric *metric)
{
    for (size_t i = 0; i < result->judged_count; i++)
        if (strcmp(result->metrics[i].figures.metric.name, metric->name) == 0)
            return i;
    return 0;
}

/* The phrase, as a link into the flame graph if the finding has a frame there. */
static void put_linked(const struct summary *s, const struct pg_finding *finding, const char *phrase)
{
    uint32_t node = PG_NONE;
    if (finding && !finding->pin && !s->result->stand_in && pg_is_aligned_with(s->result, finding))
        node = s->fold->node_ids[finding->node == PG_NONE ? PG_ROOT : finding->node];
    if (node != PG_NONE)
        pg_printf(s->out, "<a href=\"#explorer\" data-metric=\"%zu\" data-side=\"%zu\" data-node=\"%u\">",
                  metric_index(s->result, finding->metric), finding->side, (unsigned)node);
    pg_html_phrase(s->arena, phrase, s->out);
    if (node != PG_NONE)
        pg_puts(s->out, "</a>");
}

static void put_masthead(const struct summary *s)
{
    pg_printf(s->out, "<header class=\"masthead\"><b>profgate %s</b>\n", pg_task_term(s->result->task));
    for (size_t side = 0; s->result->side_count == SIDES_NAMED && side < SIDES_NAMED; side++)
        put_element(s, "span",
                    pg_phrase(s->arena, "%s %s", pg_say_side(s->wording, side),
                              pg_say_name(s->wording, s->result->alignment.sides[side].label)));
    pg_puts(s->out, "</header>\n");
}

static bool starts_kind(const struct pg_findings *findings, size_t i)
{
    return i == 0 || findings->items[i].kind != findings->items[i - 1].kind;
}

/* The change that the headline tells of, or NULL. It is always the first of its kind. */
static const struct pg_finding *subject_of(const struct summary *s, const char *headline)
{
    const struct pg_findings *others = &s->result->others;
    if (s->result->findings.count > 0)
        return s->result->findings.items;
    for (size_t i = 0; i < others->count; i++)
        if (starts_kind(others, i) && pg_str_starts(pg_str_of(headline), pg_say_claim(s->wording, &others->items[i])))
            return &others->items[i];
    return NULL;
}

static void put_verdict(const struct summary *s)
{
    const char *verdict = pg_say_verdict(s->wording), *headline = pg_say_headline(s->wording);
    pg_printf(s->out, "<section class=\"panel verdict %s\"><h1>", verdict ? pg_verdict_name(s->result->verdict) : "");
    if (verdict)
        pg_printf(s->out, "<span class=\"badge\">%s</span> ", verdict);
    put_linked(s, subject_of(s, headline), headline);
    pg_puts(s->out, "</h1>\n<div class=\"overview\">\n");
    struct pg_texts lines = pg_say_overview(s->wording);
    for (size_t i = 0; i < lines.count && i < OVERVIEW_LINES; i++)
        put_element(s, "p", lines.items[i]);
    if (lines.count > OVERVIEW_LINES)
        put_element(s, "p", pg_phrase(s->arena, "And %zu more lines.", lines.count - OVERVIEW_LINES));
    if (pg_benchmark_count(s->result) > 1)
        put_element(s, "p", pg_say_benchmark(s->wording, s->result, "The flame graph and the table are of ", "."));
    pg_puts(s->out, "</div></section>\n");
}

static void put_size(const struct summary *s, const struct pg_finding *f)
{
    const struct pg_delta *d = &f->amount;
    struct pg_figure size = f->kind == PG_CHANGE_OVER_BUDGET   ? pg_short_amount(f->metric, d->head)
                            : isfinite(d->ratio) && !f->is_new ? pg_signed_percent(d->ratio)
                                                               : pg_short_signed_amount(f->metric, d->delta);
    pg_printf(s->out, "<p class=\"size\">%s</p>\n", size.text);
}

static void put_finding(const struct summary *s, const struct pg_finding *finding)
{
    pg_puts(s->out, "<article class=\"finding\">\n");
    put_size(s, finding);
    pg_puts(s->out, "<div><h2>");
    put_linked(s, finding, pg_say_summary(s->wording, finding));
    pg_puts(s->out, "</h2>\n<dl>\n");
    struct pg_details details = pg_say_details(s->wording, finding);
    for (const struct pg_detail *detail = details.items; detail < details.items + details.count; detail++) {
        pg_html_detail(s->arena, detail->label, detail->phrase, s->out);
        if (!detail->code)
            continue;
        pg_puts(s->out, "<dd class=\"source\">");
        pg_html_phrase(s->arena, pg_phrase_code(s->arena, detail->code, PG_CODE_COLUMNS), s->out);
        pg_puts(s->out, "</dd>\n");
    }
    pg_puts(s->out, "</dl></div></article>\n");
}

static void put_next_step(const struct summary *s)
{
    const char *block = pg_accept_block(s->wording, FINDINGS_LISTED);
    const char *step = pg_say_next_step(s->wording, block != NULL);
    if (!step)
        return;
    pg_puts(s->out, "<section class=\"next\"><h2>What to do</h2>\n");
    put_element(s, "p", step);
    if (block) {
        pg_puts(s->out, "<pre tabindex=\"0\">");
        for (struct pg_str rest = pg_str_of(block), line; pg_str_take_line(&rest, &line);) {
            pg_put_xml(s->out, pg_phrase(s->arena, "%.*s", (int)line.len, line.ptr));
            pg_putc(s->out, '\n');
        }
        pg_puts(s->out, "</pre>");
    }
    pg_puts(s->out, "</section>\n");
}

static void put_findings(const struct summary *s)
{
    const struct pg_findings *findings = &s->result->findings;
    if (findings->count == 0)
        return;
    pg_puts(s->out, "<div class=\"panel findings\"><section aria-label=\"Findings\">\n");
    for (size_t i = 0; i < findings->count && i < FINDINGS_LISTED; i++) {
        if (i == FINDINGS_IN_FULL)
            pg_printf(s->out, "<details><summary>%zu more</summary>\n", findings->count - i);
        put_finding(s, &findings->items[i]);
    }
    if (findings->count > FINDINGS_LISTED)
        pg_printf(s->out, "<p>The other %zu are marked in the flame graph and the table.</p>\n",
                  findings->count - FINDINGS_LISTED);
    pg_puts(s->out, findings->count > FINDINGS_IN_FULL ? "</details></section>\n" : "</section>\n");
    put_next_step(s);
    pg_puts(s->out, "</div>\n");
}

static void put_groups(const struct summary *s, const struct pg_sections *groups, bool urgent)
{
    for (const struct pg_section *group = groups->items; group < groups->items + groups->count; group++) {
        if (group->urgent != urgent || group->lines.count == 0)
            continue;
        /* With no verdict to give, a diff is read for its significant changes. */
        bool open = urgent || (s->result->task == PG_TASK_DIFF && group->changes && group->changes->amount.significant);
        pg_html_open_remarks(group->title, urgent, open, s->out);
        for (size_t i = 0; i < group->lines.count; i++) {
            pg_puts(s->out, "<li>");
            put_linked(s, i < group->change_count ? &group->changes[i] : NULL, group->lines.items[i]);
            pg_puts(s->out, "</li>\n");
        }
        pg_html_close_remarks(s->out);
    }
}

static void put_folded(const struct summary *s)
{
    const struct pg_html_fold *fold = s->fold;
    const struct pg_alignment *alignment = &s->result->alignment;
    size_t runs = 0;
    bool long_names = false;
    for (size_t side = 0; side < s->result->side_count; side++)
        runs = alignment->sides[side].run_count > runs ? alignment->sides[side].run_count : runs;
    for (size_t i = 0; i < fold->functions.count; i++)
        long_names |= strlen(alignment->functions[fold->functions.items[i]].name) > fold->limits.name_columns;

    const char *parts[6];
    size_t count = 0;
    if (fold->folded_nodes > 0)
        parts[count++] = pg_phrase(s->arena, "the smallest %s of %s call paths, whose cost stays in their callers",
                                   pg_count((double)fold->folded_nodes).text,
                                   pg_count((double)(fold->folded_nodes + fold->kept_nodes - 1)).text);
    if (fold->functions.count < alignment->function_count)
        parts[count++] = pg_phrase(s->arena, "the least important %zu of %zu functions",
                                   alignment->function_count - fold->functions.count, alignment->function_count);
    if (fold->limits.metrics < s->result->metric_count)
        parts[count++] = pg_phrase(s->arena, "%zu of %zu metrics", s->result->metric_count - fold->limits.metrics,
                                   s->result->metric_count);
    if (long_names)
        parts[count++] = pg_phrase(s->arena, "the middle of names over %zu characters", fold->limits.name_columns);
    if (runs > fold->limits.runs)
        parts[count++] = pg_phrase(s->arena, "the dots of all but %zu runs a side", fold->limits.runs);
    if (runs > 1 && (fold->limits.with_runs < fold->kept_nodes || fold->limits.with_runs < fold->functions.count))
        parts[count++] =
            pg_phrase(s->arena, "the dots of all but the first %zu functions and paths", fold->limits.with_runs);
    pg_html_folded(parts, count, s->out);
}

void pg_html_put_summary(const struct pg_wording *w, const struct pg_html_fold *fold, struct pg_output *out)
{
    const struct pg_result *result = w->result;
    struct summary s = {.wording = w, .result = result, .fold = fold, .arena = w->arena, .out = out};
    struct pg_sections groups = pg_say_groups(w, CHANGES_LISTED);
    put_masthead(&s);
    put_verdict(&s);
    put_findings(&s);
    put_groups(&s, &groups, true);
    pg_html_remarks(w->arena, "Doubts", true, result->doubts.items, result->doubts.count, out);
    pg_html_remarks(w->arena, "Warnings", true, result->warnings.items, result->warnings.count, out);
    pg_puts(out, "<div class=\"asides\">");
    put_groups(&s, &groups, false);
    pg_html_remarks(w->arena, "Notes", false, result->notes.items, result->notes.count, out);
    pg_puts(out, "</div>\n");
    put_folded(&s);
}
