/* A history for a terminal: what changed, then a sparkline for each series. */
#include "base/minmax.h"
#include "report/common/escape.h"
#include "report/common/unicode.h"
#include "report/common/units.h"
#include "report/layout/terminal.h"
#include "report/report.h"
#include "report/wording/history.h"

#include <math.h>

enum {
    LEAST_WIDTH = 40,
    USUAL_WIDTH = 80,
    INDENT = 2,
    GAP = 2,
    MOST_NAME_COLUMNS = 200,
    LEAST_NAME_COLUMNS = 12,
    MOST_FRAMES = 8
};

/* A sparkline spans at least this much of its highest value, so that noise does not look like news. */
static const double LEAST_SPAN = 0.4;

struct report {
    struct pg_terminal t;
    struct pg_arena *arena;
    const struct pg_history *h;
    size_t top;
    struct pg_history_wording w;
};

static const char *say_move(const struct report *r, const struct pg_history_move *move)
{
    const char *subject = pg_say_followed(&r->w, move->function);
    struct pg_figure ratio = pg_signed_percent(move->after / move->before - 1);
    return pg_phrase(r->arena, "%s%s %s: %s -> %s", subject, move->self_only ? " (own code)" : "",
                     move->before <= 0  ? "is new"
                     : move->after <= 0 ? "is gone"
                                        : ratio.text,
                     pg_short_amount(&r->h->metric, move->before).text, pg_amount(&r->h->metric, move->after).text);
}

static void put_line(struct report *r, size_t indent, enum pg_style style, const char *phrase)
{
    pg_terminal_indent(&r->t, indent);
    r->t.indent += INDENT;
    pg_terminal_write(&r->t, style, phrase);
    pg_terminal_end_line(&r->t);
}

static void put_detail(struct report *r, const char *phrase)
{
    if (*phrase)
        put_line(r, INDENT, PG_STYLE_PLAIN, phrase);
}

static void put_path(struct report *r, const struct pg_history_move *move)
{
    const char *path = "";
    for (size_t i = 0; i < move->path.length; i++) {
        bool shown = i < 2 || i + MOST_FRAMES - 2 >= move->path.length;
        if (shown || i == 2)
            path = pg_phrase(r->arena, "%s%s%s", path, i ? " > " : "",
                             shown ? pg_say_followed(&r->w, move->path.functions[i]) : "...");
    }
    if (move->deepest != move->function)
        path = pg_phrase(r->arena, "%s, and below it mostly in %s", path, pg_say_followed(&r->w, move->deepest));
    if (move->path.length > 0)
        put_detail(r, pg_phrase(r->arena, "%s: %s", r->h->estimated_paths ? "estimated path" : "path", path));
}

static void put_move(struct report *r, const char *when, const struct pg_history_move *move)
{
    const struct pg_metric *metric = &r->h->metric;
    pg_terminal_gap(&r->t);
    put_line(r, 0, move->after > move->before ? PG_STYLE_BAD : PG_STYLE_GOOD,
             pg_phrase(r->arena, "%s: %s", when, say_move(r, move)));
    put_path(r, move);
    if (move->high > move->low)
        put_detail(r, pg_phrase(r->arena, "95%% interval %s to %s, %s", pg_short_signed_amount(metric, move->low).text,
                                pg_signed_amount(metric, move->high).text,
                                pg_p_value(move->p_adjusted, r->h->alpha).text));
    put_detail(r, pg_say_collector(&r->w, move));
    put_detail(r, pg_say_together(&r->w, move));
}

static void put_change(struct report *r, const struct pg_history_change *change)
{
    const struct pg_history_record *record = &r->h->records[change->record];
    put_move(r, pg_phrase(r->arena, "At %s (%.10s)", pg_say_commit(&r->w, change->record), record->time),
             &change->move);
    struct pg_caveats caveats = pg_say_caveats(&r->w, change);
    for (size_t i = 0; i < caveats.count; i++)
        put_detail(r, caveats.items[i]);
}

static void put_headline(struct report *r)
{
    const struct pg_history *h = r->h;
    put_line(r, 0, PG_STYLE_BOLD,
             pg_phrase(r->arena, "%s in %s over %zu commit%s (%zu run%s)", pg_say_moves(&r->w, false),
                       pg_say_measured(&r->w), h->record_count, pg_plural(h->record_count), h->run_count,
                       pg_plural(h->run_count)));
}

/* Which of `cells` columns a record falls into. */
static size_t cell_of(const struct pg_history *h, size_t record, size_t cells)
{
    return record * cells / h->record_count;
}

static void put_sparkline(struct report *r, const double *values, size_t cells, double *means)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t heights = PG_COUNT(bars);
    double low = INFINITY, high = 0;
    for (size_t cell = 0, i = 0; cell < cells; cell++) {
        double sum = 0, count = 0;
        for (; i < r->h->record_count && cell_of(r->h, i, cells) == cell; i++, count++)
            sum += values[i];
        means[cell] = sum / count;
        low = fmin(low, means[cell]);
        high = fmax(high, means[cell]);
    }
    double span = fmax(high - low, LEAST_SPAN * high), floor = (high + low - span) / 2;
    for (size_t cell = 0; cell < cells; cell++) {
        double height = span > 0 ? (means[cell] - floor) / span * (double)heights : 0;
        pg_puts(r->t.out, isnan(means[cell]) ? "?" : bars[(size_t)fmin(fmax(height, 0), (double)heights - 1)]);
    }
}

static const double *shown_values(const struct pg_history_series *series)
{
    return series->function == PG_NONE ? series->values.raw : series->values.corrected;
}

static const char *label_of(const struct report *r, const struct pg_history_series *series, size_t columns)
{
    if (series->function == PG_NONE)
        return r->h->of_results ? "geometric mean" : "total";
    const char *mark = series->self_only ? " (own)" : "";
    const char *name = r->h->functions[series->function].name;
    return pg_phrase(r->arena, "%s%s", pg_plain_within(r->arena, name, columns - strlen(mark)), mark);
}

struct layout {
    size_t rows;
    size_t names, cells, amounts; /* widths */
};

/* Long names and a long history share the room; either takes what the other leaves. */
static struct layout lay_out(const struct report *r)
{
    const struct pg_history *h = r->h;
    struct layout l = {.rows = r->top ? pg_min(r->top + 1, h->series_count) : h->series_count,
                       .amounts = strlen("newest")};
    for (const struct pg_history_series *series = h->series; series < h->series + l.rows; series++) {
        l.names = pg_max(l.names, pg_columns(pg_str_of(label_of(r, series, MOST_NAME_COLUMNS))));
        l.amounts = pg_max(l.amounts, strlen(pg_short_amount(&h->metric, shown_values(series)[0]).text));
        l.amounts =
            pg_max(l.amounts, strlen(pg_short_amount(&h->metric, shown_values(series)[h->record_count - 1]).text));
    }
    size_t room = pg_max(r->t.width - pg_min(r->t.width, 2 * l.amounts + 3 * GAP), LEAST_NAME_COLUMNS + 1);
    l.names = pg_max(pg_min(l.names, room - pg_min(h->record_count, room / 2)), LEAST_NAME_COLUMNS);
    l.cells = pg_min(h->record_count, room - l.names);
    return l;
}

static void put_marks(struct report *r, const struct layout *l)
{
    size_t column = 0;
    for (size_t i = 0; i < r->h->change_count; i++) {
        size_t next = l->names + l->amounts + 2 * GAP + cell_of(r->h, r->h->changes[i].record, l->cells) + 1;
        if (next > column)
            pg_printf(r->t.out, "%*s", (int)(next - column), "^");
        column = next;
    }
    pg_puts(r->t.out, column > 0 ? "\n" : "");
}

static void put_table(struct report *r)
{
    const struct pg_history *h = r->h;
    struct layout l = lay_out(r);
    double *means = PG_NEW(r->arena, double, l.cells);
    int amounts = (int)l.amounts + GAP;
    pg_terminal_gap(&r->t);
    put_line(r, 0, PG_STYLE_DIM,
             pg_phrase(r->arena, "From %s (%.10s) to %s (%.10s), per run%s:", pg_say_commit(&r->w, 0),
                       h->records[0].time, pg_say_commit(&r->w, h->record_count - 1),
                       h->records[h->record_count - 1].time,
                       h->lined_up          ? ", relative to the reference"
                       : h->speed_corrected ? "; functions are corrected for machine speed"
                                            : ""));
    pg_printf(r->t.out, "%*s%*s\n", (int)l.names + amounts, "oldest", (int)l.cells + GAP + amounts, "newest");
    for (const struct pg_history_series *series = h->series; means && series < h->series + l.rows; series++) {
        const char *label = label_of(r, series, l.names);
        const double *values = shown_values(series);
        pg_printf(r->t.out, "%s%*s%*s", label, (int)(l.names - pg_columns(pg_str_of(label))) + amounts,
                  pg_short_amount(&h->metric, values[0]).text, GAP, "");
        put_sparkline(r, values, l.cells, means);
        pg_printf(r->t.out, "%*s\n", amounts, pg_short_amount(&h->metric, values[h->record_count - 1]).text);
    }
    put_marks(r, &l);
    if (l.rows < h->series_count)
        put_line(r, 0, PG_STYLE_DIM, pg_phrase(r->arena, "and %zu more; --top 0 shows all", h->series_count - l.rows));
}

/* The warnings follow the last history. */
static void put_history(struct pg_arena *scratch, const struct pg_history *history, const struct pg_texts *warnings,
                        const struct pg_report_options *options, struct pg_output *out)
{
    size_t width = options->width ? pg_max(options->width, LEAST_WIDTH) : USUAL_WIDTH;
    struct report r = {{.arena = scratch, .out = out, .width = width, .colour = options->colour},
                       scratch,
                       history,
                       options->top,
                       {scratch, history, pg_min(width - 2 * INDENT - 1, MOST_NAME_COLUMNS)}};
    put_headline(&r);
    for (size_t i = 0; i < history->change_count; i++)
        put_change(&r, &history->changes[i]);
    for (const struct pg_history_drift *d = history->drifts; d < history->drifts + history->drift_count; d++)
        put_move(&r,
                 pg_phrase(scratch, "Drift from %s to %s", pg_say_commit(&r.w, d->first), pg_say_commit(&r.w, d->last)),
                 &d->move);
    put_table(&r);
    pg_terminal_gap(&r.t);
    for (size_t i = 0; !history->next && i < warnings->count; i++)
        put_line(&r, 0, PG_STYLE_CAUTION, pg_phrase(scratch, "warning: %s", pg_plain(scratch, warnings->items[i])));
}

void pg_render_history_text(struct pg_arena *scratch, const struct pg_history *history,
                            const struct pg_report_options *options, struct pg_output *out)
{
    struct pg_texts warnings = pg_history_warnings(scratch, history);
    for (const struct pg_history *h = history; h; h = h->next) {
        pg_puts(out, h == history ? "" : "\n");
        put_history(scratch, h, &warnings, options, out);
    }
    if (scratch->failed)
        pg_output_fail_memory(out);
}
