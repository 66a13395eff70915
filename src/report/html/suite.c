#include "report/html/suite.h"

#include "report/common/units.h"
#include "report/html/findings.h"
#include "report/html/page.h"

/* The first metric's total on each head. */
static void put_totals(const struct pg_wording *w, struct pg_output *out)
{
    const struct pg_metric_result *first = w->result->metrics;
    const struct pg_metric *metric = &first->figures.metric;
    pg_puts(out, "<td>");
    if (w->result->side_count == 1)
        pg_html_phrase(w->arena, pg_amount(metric, first->figures.sides[0].total).text, out);
    for (size_t side = 1; side < w->result->side_count; side++) {
        const struct pg_delta *total = &first->comparisons[side - 1].total;
        const char *head = w->result->side_count > 2 ? pg_phrase(w->arena, " in %s", pg_say_side(w, side)) : "";
        const char *growth = pg_say_growth(w, total);
        pg_html_element(w->arena, "p",
                        pg_phrase(w->arena, "%s%s: %s%s%s", pg_say_name(w, metric->name), head,
                                  pg_say_levels(w, metric, total), *growth ? ", " : "", growth),
                        out);
    }
    pg_puts(out, "</td>");
}

static void put_benchmark(const struct pg_html_summary *s, size_t index)
{
    struct pg_wording own = *s->wording;
    own.result = &s->parts->items[index].result;
    const char *verdict = pg_say_verdict(&own);
    pg_puts(s->out, "<tr><th scope=\"row\">");
    pg_html_put_part_link(s, index, pg_say_name(&own, own.result->name));
    pg_puts(s->out, "</th><td>");
    if (verdict)
        pg_printf(s->out, "<span class=\"badge %s\">%s</span> ", pg_verdict_name(own.result->verdict), verdict);
    pg_html_phrase(s->arena, pg_say_headline(&own), s->out);
    pg_puts(s->out, "</td>");
    put_totals(&own, s->out);
    pg_puts(s->out, "</tr>\n");
}

void pg_html_put_suite(const struct pg_html_summary *s)
{
    pg_puts(s->out, "<div class=\"panel suite\"><table id=\"suite\"><thead><tr><th>Benchmark</th><th>Result, the worst "
                    "first</th><th>Total (95% interval)</th></tr></thead><tbody>\n");
    for (size_t i = 0; i < s->parts->count; i++)
        put_benchmark(s, i);
    pg_puts(s->out, "</tbody></table></div>\n");
}
