/* One row for each series and commit, which is the shape that pivot tables and plotting libraries want.
 * A change stands in the row of its commit, a drift in that of its last, and the warnings in the first row. */
#include "diff/history/history.h"
#include "report/common/escape.h"
#include "report/common/units.h"
#include "report/report.h"
#include "report/wording/history.h"
#include "write/csv_cell.h"

#include <math.h>

static void put_text(struct pg_output *out, const char *text)
{
    if (*text)
        pg_put_csv_cell(out, pg_str_of(text));
    pg_putc(out, ',');
}

static void put_number(struct pg_output *out, double value)
{
    char digits[PG_NUMBER_BYTES];
    if (isfinite(value))
        pg_put(out, pg_number_text(digits, value));
    pg_putc(out, ',');
}

/* Cells that many rows repeat are quoted once. "" when memory runs out. */
static const char *cells_of(struct pg_arena *arena, const char *const *texts, size_t count)
{
    struct pg_output cells;
    struct pg_str text;
    pg_output_to_memory(&cells, arena);
    for (size_t i = 0; i < count; i++)
        put_text(&cells, pg_plain(arena, texts[i]));
    return pg_output_text(&cells, &text) ? text.ptr : "";
}

static const char *series_cells(struct pg_arena *arena, const struct pg_history *h,
                                const struct pg_history_series *series)
{
    const char *texts[] = {"", "", "total", h->metric.name, h->metric.unit};
    if (series->function != PG_NONE) {
        texts[0] = h->functions[series->function].name;
        texts[1] = h->functions[series->function].module;
        texts[2] = series->self_only ? "self" : "inclusive";
    }
    return cells_of(arena, texts, PG_COUNT(texts));
}

struct event {
    const struct pg_history_move *move;
    const char *kind;
    size_t since;
};

static void find_events(const struct pg_history *h, size_t series, struct event *events)
{
    memset(events, 0, h->record_count * sizeof *events);
    for (const struct pg_history_drift *d = h->drifts; d < h->drifts + h->drift_count; d++)
        if (d->move.series == series)
            events[d->last] = (struct event){&d->move, "drift", d->first};
    for (const struct pg_history_change *c = h->changes; c < h->changes + h->change_count; c++)
        if (c->move.series == series)
            events[c->record] = (struct event){&c->move, "step", c->record - 1};
}

static void put_event(struct pg_arena *arena, const struct pg_history *h, struct event event, struct pg_output *out)
{
    if (!event.move) {
        pg_puts(out, ",,,,,,,");
        return;
    }
    put_text(out, event.kind);
    put_text(out, pg_plain(arena, h->records[event.since].commit));
    const double numbers[] = {event.move->before, event.move->after, event.move->low, event.move->high,
                              event.move->p_adjusted};
    for (size_t i = 0; i < PG_COUNT(numbers); i++)
        put_number(out, numbers[i]);
}

static void put_warnings(struct pg_arena *arena, const struct pg_history *h, struct pg_output *out)
{
    struct pg_output list;
    struct pg_str text;
    struct pg_texts warnings = pg_history_warnings(arena, h);
    pg_output_to_memory(&list, arena);
    for (size_t i = 0; i < warnings.count; i++) {
        pg_puts(&list, i == 0 ? "[" : ", ");
        pg_put_json_string(&list, pg_plain(arena, warnings.items[i]));
    }
    pg_putc(&list, ']');
    if (warnings.count > 0 && pg_output_text(&list, &text))
        pg_put_csv_cell(out, text);
}

static void put_rows(struct pg_arena *scratch, const struct pg_history *history, bool first, struct pg_output *out)
{
    const char *benchmark = pg_plain(scratch, history->benchmark ? history->benchmark : "");
    const char **records = PG_NEW(scratch, const char *, history->record_count);
    struct event *events = PG_NEW(scratch, struct event, history->record_count);
    for (size_t i = 0; !scratch->failed && i < history->record_count; i++) {
        const struct pg_history_record *record = &history->records[i];
        records[i] = cells_of(scratch, (const char *[]){record->commit, record->time, record->branch}, 3);
    }
    for (size_t s = 0; !scratch->failed && s < history->series_count; s++) {
        const struct pg_history_series *series = &history->series[s];
        const char *cells = series_cells(scratch, history, series);
        find_events(history, s, events);
        for (size_t i = 0; i < history->record_count; i++) {
            pg_puts(out, records[i]);
            pg_puts(out, cells);
            put_number(out, (double)history->records[i].run_count);
            put_number(out, series->values.raw[i]);
            put_number(out, series->values.corrected[i]);
            put_event(scratch, history, events[i], out);
            if (first && s == 0 && i == 0)
                put_warnings(scratch, history, out);
            pg_putc(out, ',');
            if (*benchmark)
                pg_put_csv_cell(out, pg_str_of(benchmark));
            pg_putc(out, '\n');
        }
    }
}

void pg_render_history_csv(struct pg_arena *scratch, const struct pg_history *history,
                           const struct pg_report_options *options, struct pg_output *out)
{
    (void)options;
    pg_puts(out, "commit,time,branch,function,module,value,metric,unit,runs,raw,corrected,"
                 "change,since,before,after,low,high,p_adjusted,warnings,benchmark\n");
    for (const struct pg_history *h = history; h; h = h->next)
        put_rows(scratch, h, h == history, out);
    if (scratch->failed)
        pg_output_fail_memory(out);
}
