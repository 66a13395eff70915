#include "report/html/excerpts.h"

#include "lines/lines.h"
#include "report/common/escape.h"
#include "report/common/units.h"
#include "report/html/page.h"

#include <math.h>

enum { SHADES = 4, LINE_COLUMNS = 240 };

struct listing {
    const struct pg_wording *wording;
    const struct pg_metric *metric;
    struct pg_output *out;
    double most; /* of any line on either side */
};

static void put_cost(const struct listing *l, double cost, bool has_line)
{
    if (cost > 0)
        pg_printf(l->out, "<td class=\"cost shade%.0f\">%s</td>", ceil(SHADES * cost / l->most),
                  pg_short_amount(l->metric, cost).text);
    else
        pg_printf(l->out, "<td class=\"cost\">%s</td>", has_line && isnan(cost) ? "?" : "");
}

static size_t indentation_of(const char *text)
{
    return strspn(text, " \t");
}

/* What all of its lines are indented by. */
static size_t margin_of(const struct pg_excerpt *excerpt)
{
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < excerpt->rows.count; i++) {
        const char *text = excerpt->rows.items[i].text;
        if (text && *text && indentation_of(text) < least)
            least = indentation_of(text);
    }
    return least;
}

static void put_code(const struct listing *l, const char *text, size_t margin)
{
    struct pg_arena *arena = l->wording->arena;
    struct pg_output spaced;
    struct pg_str line;
    pg_output_to_memory(&spaced, arena);
    for (const char *c = text && *text ? text + margin : ""; *c; c++)
        pg_put(&spaced, *c == '\t' ? PG_STR("    ") : (struct pg_str){c, 1});
    if (pg_output_text(&spaced, &line) && line.len > 0)
        pg_html_phrase(arena, pg_phrase_code(arena, line.ptr, LINE_COLUMNS), l->out);
}

static void put_row(const struct listing *l, const struct pg_excerpt_row *row, size_t margin)
{
    bool removed = row->head_line == 0, added = row->edited && !removed;
    pg_printf(l->out, "<tr class=\"%s%s\">", removed ? "removed" : added ? "added" : "kept", row->grew ? " grew" : "");
    put_cost(l, row->base, !added);
    put_cost(l, row->head, !removed);
    pg_printf(l->out, "<td class=\"number\">%s%u</td><td class=\"code\">",
              removed ? "&minus;"
              : added ? "+"
                      : "",
              (unsigned)(removed ? row->base_line : row->head_line));
    put_code(l, row->text, margin);
    pg_puts(l->out, "</td></tr>\n");
}

static void put_heading(const struct listing *l, const struct pg_excerpt *excerpt)
{
    const struct pg_wording *w = l->wording;
    const char *file = pg_source_file(w, &(struct pg_function){.file = excerpt->file});
    pg_puts(l->out, "<tr><th scope=\"rowgroup\" colspan=\"4\">");
    pg_html_phrase(w->arena,
                   pg_phrase(w->arena, "%s: the cost of %s, %s", pg_say_name(w, file ? file : "?"),
                             pg_say_name(w, excerpt->function),
                             excerpt->self_only ? "without what it calls" : "with what it calls"),
                   l->out);
    pg_puts(l->out, "</th></tr>\n");
}

void pg_html_put_excerpts(const struct pg_wording *w, const struct pg_finding *finding, struct pg_output *out)
{
    const struct pg_excerpt *first = finding->lines->excerpts.items;
    size_t count = finding->lines->excerpts.count;
    struct listing l = {w, finding->metric, out, 0};
    for (size_t e = 0; e < count; e++)
        for (size_t i = 0; i < first[e].rows.count; i++)
            l.most = fmax(l.most, fmax(first[e].rows.items[i].base, first[e].rows.items[i].head));
    pg_printf(out,
              "<table class=\"lines\"><thead><tr><th>base</th><th>%s</th><th>line</th><th class=\"code\">as measured, "
              "per run</th></tr></thead>\n",
              pg_say_side(w, finding->side));
    for (size_t e = 0; e < count; e++) {
        const struct pg_excerpt *excerpt = &first[e];
        size_t margin = margin_of(excerpt);
        pg_puts(out, "<tbody>");
        if (e == 0 || excerpt->function != excerpt[-1].function || strcmp(excerpt->file, excerpt[-1].file) != 0)
            put_heading(&l, excerpt);
        for (size_t i = 0; i < excerpt->rows.count; i++)
            put_row(&l, &excerpt->rows.items[i], margin);
        pg_puts(out, "</tbody>\n");
    }
    pg_puts(out, "</table>\n");
}
