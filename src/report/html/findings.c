#include "report/html/findings.h"

#include "lines/lines.h"
#include "report/common/escape.h"
#include "report/common/units.h"
#include "report/html/excerpts.h"
#include "report/html/page.h"

#include <math.h>

enum { FINDINGS_IN_FULL = 3, FINDINGS_LISTED = 50 };

/* Once the page is this long, findings go without their lines. */
enum { BYTES_FOR_LINES = PG_HTML_MAX_BYTES / 4 };

/* A frame of the flame graph. */
struct target {
    size_t part, metric, side;
    uint32_t node; /* PG_NONE if the page has no such frame */
};

/* A drift, the wall time and the peak memory are judged on other runs than those in the page. */
static struct target target_in(const struct pg_html_summary *s, const struct pg_html_part *part,
                               const struct pg_finding *finding)
{
    for (size_t i = 0; part && !finding->pin && !part->result.stand_in && i < part->result.judged_count; i++)
        if (finding->metric == &part->result.metrics[i].figures.metric)
            return (struct target){(size_t)(part - s->parts->items), i, finding->side,
                                   part->fold.node_ids[finding->node == PG_NONE ? PG_ROOT : finding->node]};
    return (struct target){.node = PG_NONE};
}

static struct target target_of(const struct pg_html_summary *s, const struct pg_finding *finding)
{
    return target_in(s, finding ? pg_html_part_of(s->parts, finding) : NULL, finding);
}

static void put_target(const struct pg_html_summary *s, struct target target)
{
    pg_printf(s->out, " data-benchmark=\"%zu\" data-metric=\"%zu\" data-side=\"%zu\" data-node=\"%u\"", target.part,
              target.metric, target.side, (unsigned)target.node);
}

static void put_link(const struct pg_html_summary *s, struct target target, const char *phrase)
{
    if (target.node == PG_NONE) {
        pg_html_phrase(s->arena, phrase, s->out);
        return;
    }
    pg_puts(s->out, "<a href=\"#explorer\"");
    put_target(s, target);
    pg_putc(s->out, '>');
    pg_html_phrase(s->arena, phrase, s->out);
    pg_puts(s->out, "</a>");
}

void pg_html_put_linked(const struct pg_html_summary *s, const struct pg_finding *finding, const char *phrase)
{
    put_link(s, target_of(s, finding), phrase);
}

void pg_html_put_part_link(const struct pg_html_summary *s, size_t index, const char *phrase)
{
    const struct pg_html_part *part = &s->parts->items[index];
    const struct pg_findings *findings = &part->result.findings;
    struct target target = target_in(s, findings->count > 0 ? part : NULL, findings->items);
    put_link(s, target.node != PG_NONE ? target : (struct target){index, 0, part->result.side_count - 1, 0}, phrase);
}

static const char *say_evidence(const struct pg_html_summary *s, const struct pg_finding *finding, bool lines,
                                bool runs)
{
    const char *plot = pg_html_rounds_of(pg_result_of(s->wording->result, finding)) ? "rounds" : "runs";
    if (!lines)
        return pg_phrase(s->arena, "Show the %s", plot);
    return pg_phrase(s->arena, "Show the %s%s%s", finding->lines->changed.line.file ? "changed lines" : "cost by line",
                     runs ? " and the " : "", runs ? plot : "");
}

void pg_html_put_evidence(const struct pg_html_summary *s, const struct pg_finding *finding)
{
    struct target target = target_of(s, finding);
    bool lines = finding->lines && finding->lines->excerpts.count > 0 && s->out->buffer.count < BYTES_FOR_LINES;
    bool runs = target.node != PG_NONE && s->parts->items[target.part].limits.runs > 1;
    if (!lines && !runs)
        return;
    pg_printf(s->out, "<details class=\"evidence\"%s><summary>%s</summary><div>\n", lines ? "" : " hidden",
              say_evidence(s, finding, lines, runs));
    if (lines)
        pg_html_put_excerpts(s->wording, finding, s->out);
    if (runs) {
        pg_printf(s->out, "<section data-scope=\"%s\"",
                  finding->one_path    ? "path"
                  : finding->self_only ? "self"
                                       : "inclusive");
        put_target(s, target);
        pg_puts(s->out, "></section>");
    }
    pg_puts(s->out, "</div></details>\n");
}

static void put_size(const struct pg_html_summary *s, const struct pg_finding *f)
{
    const struct pg_delta *d = &f->amount;
    struct pg_figure size = f->kind == PG_CHANGE_OVER_BUDGET   ? pg_short_amount(f->metric, d->head)
                            : isfinite(d->ratio) && !f->is_new ? pg_signed_percent(d->ratio)
                                                               : pg_short_signed_amount(f->metric, d->delta);
    pg_printf(s->out, "<p class=\"size\">%s</p>\n", size.text);
}

static void put_finding(const struct pg_html_summary *s, const struct pg_finding *finding)
{
    pg_puts(s->out, "<article class=\"finding\">\n");
    put_size(s, finding);
    pg_puts(s->out, "<div><h2>");
    pg_html_put_linked(s, finding, pg_say_summary(s->wording, finding));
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
    pg_puts(s->out, "</dl></div>\n");
    pg_html_put_evidence(s, finding);
    pg_puts(s->out, "</article>\n");
}

static void put_next_step(const struct pg_html_summary *s)
{
    const char *block = pg_accept_block(s->wording, FINDINGS_LISTED);
    const char *step = pg_say_next_step(s->wording, block != NULL);
    if (!step)
        return;
    pg_puts(s->out, "<section class=\"next\"><h2>What to do</h2>\n");
    pg_html_element(s->arena, "p", step, s->out);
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

void pg_html_put_findings(const struct pg_html_summary *s)
{
    const struct pg_findings *findings = &s->wording->result->findings;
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
