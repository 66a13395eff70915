/* The HTML page of `history`. Like the report, it is written again with tighter limits while it is too large. */
#include "report/wording/history.h"
#include "base/minmax.h"
#include "model/results.h"
#include "report/common/escape.h"
#include "report/common/units.h"
#include "report/html/page.h"
#include "report/report.h"

#include <math.h>

enum { MOVES_IN_SIGHT = 5, MOVES_LISTED = 100, PATH_FRAMES = 6, LABEL_COLUMNS = 200 };
enum { MOST_VALUES = 700000, FEW_SERIES = 12 };

/* One history's part of the page. */
struct page {
    struct pg_arena *arena;
    const struct pg_history *history;
    struct pg_output *out;
    struct pg_history_wording w;
    struct pg_json *json;
    size_t index, count;               /* among all parts */
    size_t series_count, first_record; /* what is charted */
    bool with_runs;
};

static const char *say_name(const struct page *p, const char *name)
{
    return pg_phrase_name(p->arena, name, PG_HTML_NAME_COLUMNS);
}

static struct pg_figure size_of(const struct page *p, const struct pg_history_move *move, double delta)
{
    return move->before > 0 ? pg_signed_percent(delta / move->before)
                            : pg_short_signed_amount(&p->history->metric, delta);
}

static const char *say_change(const struct page *p, const struct pg_history_change *change)
{
    const struct pg_history_move *move = &change->move;
    return pg_phrase(p->arena, "%s %s at %s", pg_say_followed(&p->w, move->function),
                     move->after > move->before ? "rose" : "fell", pg_say_commit(&p->w, change->record));
}

static const char *say_drift(const struct page *p, const struct pg_history_drift *drift)
{
    const struct pg_history_move *move = &drift->move;
    return pg_phrase(p->arena, "%s drifted %s from %s to %s", pg_say_followed(&p->w, move->function),
                     move->after > move->before ? "up" : "down", pg_say_commit(&p->w, drift->first),
                     pg_say_commit(&p->w, drift->last));
}

static const char *say_headline(const struct page *p)
{
    size_t commits = 0;
    for (const struct pg_history *h = p->history; h; h = h->next)
        commits = pg_max(commits, h->record_count);
    return pg_phrase(p->arena, "%s in %zu commit%s", pg_say_moves(&p->w, true), commits, pg_plural(commits));
}

static size_t first_on_path(const struct pg_history_move *move)
{
    return move->path.length > PATH_FRAMES ? move->path.length - PATH_FRAMES : 0;
}

static const char *say_path(const struct page *p, const struct pg_history_move *move)
{
    size_t first = first_on_path(move);
    const char *text = first > 0 ? pg_phrase(p->arena, "(%zu more)", first) : "";
    for (size_t i = first; i < move->path.length; i++)
        text = pg_phrase(p->arena, "%s%s%s", text, i > 0 ? " > " : "", pg_say_followed(&p->w, move->path.functions[i]));
    return *text && p->history->estimated_paths ? pg_phrase(p->arena, "%s (estimated)", text) : text;
}

static const char *say_cause(const struct page *p, const struct pg_history_move *move)
{
    if (move->moved_together)
        return pg_say_together(&p->w, move);
    if (move->function != PG_NONE && move->deepest != move->function)
        return pg_phrase(p->arena, "here or below, down to %s", pg_say_followed(&p->w, move->deepest));
    return move->self_only ? "its own code" : "";
}

static const char *say_certainty(const struct page *p, const struct pg_history_move *move)
{
    if (p->history->metric.noise == PG_NOISE_EXACT)
        return "exact, as this metric has no noise";
    if (!isfinite(move->high - move->low) || !isfinite(move->p_adjusted))
        return "not tested; judged by its size alone";
    return pg_phrase(p->arena, "%s to %s (95%% interval), %s", size_of(p, move, move->low).text,
                     size_of(p, move, move->high).text, pg_p_value(move->p_adjusted, p->history->alpha).text);
}

/* Leaves its list of details open. */
static void open_move(const struct page *p, const struct pg_history_move *move, size_t record, const char *claim)
{
    const struct pg_metric *metric = &p->history->metric;
    bool charted = move->series < p->series_count && record >= p->first_record;
    pg_printf(p->out, "<article class=\"finding\"><p class=\"size%s\">%s</p><div><h2>",
              (move->after < move->before) != pg_higher_is_better(metric) ? " better" : "",
              size_of(p, move, move->after - move->before).text);
    if (charted)
        pg_printf(p->out, "<a href=\"#charts\" data-series=\"%zu\" data-record=\"%zu\" data-timeline=\"%zu\">",
                  move->series, record - p->first_record, p->index);
    pg_html_phrase(p->arena,
                   pg_phrase(p->arena, "%s: %s -> %s", claim, pg_short_amount(metric, move->before).text,
                             pg_amount(metric, move->after).text),
                   p->out);
    pg_puts(p->out, charted ? "</a></h2><dl>\n" : "</h2><dl>\n");
    pg_html_detail(p->arena, "in", p->count > 1 ? pg_say_measured(&p->w) : "", p->out);
    pg_html_detail(p->arena, "how sure", say_certainty(p, move), p->out);
    pg_html_detail(p->arena, "path", say_path(p, move), p->out);
    pg_html_detail(p->arena, "cause", say_cause(p, move), p->out);
    pg_html_detail(p->arena, "also", pg_say_collector(&p->w, move), p->out);
}

static void put_change(const struct page *p, const struct pg_history_change *change)
{
    const struct pg_history_record *record = &p->history->records[change->record];
    open_move(p, &change->move, change->record, say_change(p, change));
    const char *when = pg_plain_within(p->arena, record->time, LABEL_COLUMNS);
    struct pg_caveats caveats = pg_say_caveats(&p->w, change);
    for (size_t i = 0; i < caveats.count; i++)
        when = pg_phrase(p->arena, "%s; %s", when, caveats.items[i]);
    pg_html_detail(p->arena, "when", when, p->out);
}

/* Changes from the newest commit back, the largest of a commit first. */
static const struct pg_history_change *newest_change(const struct pg_history *h, size_t place)
{
    size_t index = h->change_count - 1 - place, first = index, last = index;
    while (first > 0 && h->changes[first - 1].record == h->changes[index].record)
        first--;
    while (last + 1 < h->change_count && h->changes[last + 1].record == h->changes[index].record)
        last++;
    return &h->changes[first + last - index];
}

static void put_listed(const struct page *p, size_t index)
{
    const struct pg_history *h = p->history;
    if (index < h->change_count) {
        put_change(p, newest_change(h, index));
    } else {
        const struct pg_history_drift *drift = &h->drifts[index - h->change_count];
        open_move(p, &drift->move, drift->last, say_drift(p, drift));
    }
    pg_puts(p->out, "</dl></div></article>\n");
}

static size_t count_moves(const struct page *p)
{
    return p->history->change_count + p->history->drift_count;
}

/* The parts take turns, so that none hides the news of another. */
static void put_moves(const struct page *parts)
{
    const struct page *end = parts + parts->count;
    size_t count = 0;
    for (const struct page *p = parts; p < end; p++)
        count += count_moves(p);
    if (count == 0)
        return;
    pg_puts(parts->out, "<div class=\"panel findings\"><section aria-label=\"Changes\">\n");
    for (size_t turn = 0, listed = 0; listed < pg_min(count, MOVES_LISTED); turn++) {
        for (const struct page *p = parts; p < end && listed < MOVES_LISTED; p++) {
            if (turn >= count_moves(p))
                continue;
            if (listed++ == MOVES_IN_SIGHT)
                pg_printf(p->out, "<details><summary>%zu more</summary>\n", count - MOVES_IN_SIGHT);
            put_listed(p, turn);
        }
    }
    if (count > MOVES_LISTED)
        pg_printf(parts->out, "<p>--format json lists the other %zu.</p>\n", count - MOVES_LISTED);
    pg_printf(parts->out, "%s</section></div>\n", count > MOVES_IN_SIGHT ? "</details>" : "");
}

static void put_omissions(const struct page *parts)
{
    size_t charts = 0, charted = 0, oldest = 0, count = 0;
    bool with_runs = true;
    for (const struct page *p = parts; p < parts + parts->count; p++) {
        charts += p->history->series_count;
        charted += p->series_count;
        oldest = pg_max(oldest, p->first_record);
        with_runs &= p->with_runs;
    }
    const char *omitted[3];
    if (!with_runs)
        omitted[count++] = "the dots of single runs";
    if (charted < charts)
        omitted[count++] = pg_phrase(parts->arena, "%zu of %zu charts", charts - charted, charts);
    if (oldest > 0)
        omitted[count++] = pg_phrase(parts->arena, "the oldest %zu commits", oldest);
    pg_html_folded(omitted, count, parts->out);
}

/* The script shows that of the part that the reader chose. */
static void put_overview(const struct page *p)
{
    const struct pg_history *h = p->history;
    pg_printf(p->out, "<p class=\"overview\" data-timeline=\"%zu\"%s>", p->index, p->index > 0 ? " hidden" : "");
    pg_html_phrase(p->arena,
                   pg_phrase(p->arena, "%s from %s to %s, in %zu run%s.%s%s", say_name(p, pg_say_measured(&p->w)),
                             pg_say_commit(&p->w, 0), pg_say_commit(&p->w, h->record_count - 1), h->run_count,
                             pg_plural(h->run_count),
                             h->lined_up          ? " Values are relative to the reference."
                             : h->speed_corrected ? " Functions are corrected for machine speed; the total is not."
                                                  : "",
                             p->count > 1 ? " The charts also offer the other metrics and benchmarks." : ""),
                   p->out);
    pg_puts(p->out, "</p>\n");
}

/* `p` is the first of the parts. */
static void put_summary(const struct page *p)
{
    const struct pg_history *h = p->history;
    pg_puts(p->out, "<header class=\"masthead\"><b>profgate history</b><span>");
    pg_html_phrase(p->arena, pg_phrase(p->arena, "suite %s", say_name(p, h->suite ? h->suite : "default")), p->out);
    pg_printf(p->out, "</span></header>\n<section class=\"panel verdict\"><h1>%s</h1>\n", say_headline(p));
    for (size_t i = 0; i < p->count; i++)
        put_overview(&p[i]);
    pg_puts(p->out, "</section>\n");
    put_moves(p);
    struct pg_texts warnings = pg_history_warnings(p->arena, h);
    pg_html_remarks(p->arena, "Warnings", true, warnings.items, warnings.count, p->out);
    put_omissions(p);
}

static void put_label(struct page *p, const char *key, const char *text)
{
    pg_json_string(p->json, key, pg_plain_within(p->arena, text, LABEL_COLUMNS));
}

static void put_records(struct page *p)
{
    pg_json_array(p->json, "records");
    for (size_t i = p->first_record; i < p->history->record_count; i++) {
        const struct pg_history_record *record = &p->history->records[i];
        pg_json_object(p->json, NULL);
        pg_json_string(p->json, "commit", pg_short_commit(&p->w, i));
        put_label(p, "branch", record->branch);
        put_label(p, "time", record->time);
        put_label(p, "cpu", record->cpu);
        pg_json_count(p->json, "runs", record->run_count);
        pg_json_bool(p->json, "newMachine", record->new_machine);
        pg_json_end_object(p->json);
    }
    pg_json_end_array(p->json);
}

static void put_values(struct page *p, const char *key, const double *means, const double *runs)
{
    pg_json_array(p->json, key);
    for (size_t i = p->first_record; i < p->history->record_count; i++) {
        const struct pg_history_record *record = &p->history->records[i];
        pg_json_array(p->json, NULL);
        pg_html_number(p->json, NULL, means[i]);
        for (size_t run = 0; p->with_runs && record->run_count > 1 && run < record->run_count; run++)
            pg_html_number(p->json, NULL, runs[record->first_run + run]);
        pg_json_end_array(p->json);
    }
    pg_json_end_array(p->json);
}

static void put_series(struct page *p, const struct pg_history_series *series)
{
    bool total = series->function == PG_NONE;
    pg_json_object(p->json, NULL);
    put_label(p, "name", total ? "total" : p->history->functions[series->function].name);
    put_label(p, "module", total ? "" : p->history->functions[series->function].module);
    pg_json_string(p->json, "measure", total ? "total" : series->self_only ? "self" : "inclusive");
    put_values(p, "raw", series->values.raw, series->values.run_raw);
    if (p->history->speed_corrected && !total)
        put_values(p, "corrected", series->values.corrected, series->values.run_corrected);
    pg_json_end_object(p->json);
}

/* The other functions that the summary names for it, which may have no chart of their own. */
static void put_named(struct page *p, const struct pg_history_move *move)
{
    const struct pg_function *functions = p->history->functions;
    pg_json_array(p->json, "named");
    if (move->function != PG_NONE && move->deepest != move->function)
        put_label(p, NULL, functions[move->deepest].name);
    for (size_t i = first_on_path(move); i + 1 < move->path.length; i++)
        put_label(p, NULL, functions[move->path.functions[i]].name);
    pg_json_end_array(p->json);
}

/* `records` are numbered from the first that is charted, and so may be negative. */
static void put_move(struct page *p, const struct pg_history_move *move, const size_t *records, size_t count)
{
    if (move->series >= p->series_count || records[count - 1] < p->first_record)
        return;
    pg_json_object(p->json, NULL);
    pg_json_count(p->json, "series", move->series);
    pg_html_number(p->json, "before", move->before);
    pg_html_number(p->json, "after", move->after);
    put_named(p, move);
    pg_json_array(p->json, "records");
    for (size_t i = 0; i < count; i++)
        pg_json_number(p->json, NULL, (double)records[i] - (double)p->first_record);
    pg_json_end_array(p->json);
    pg_json_end_object(p->json);
}

static void put_timeline(struct page *p)
{
    const struct pg_history *h = p->history;
    put_label(p, "title", pg_say_measured(&p->w));
    put_label(p, "unit", h->metric.unit);
    pg_json_bool(p->json, "higherIsBetter", pg_higher_is_better(&h->metric));
    put_records(p);
    pg_json_array(p->json, "series");
    for (size_t i = 0; i < p->series_count; i++)
        put_series(p, &h->series[i]);
    pg_json_end_array(p->json);
    pg_json_array(p->json, "changes");
    for (const struct pg_history_change *c = h->changes; c && c < h->changes + h->change_count; c++)
        put_move(p, &c->move, (size_t[]){c->first, c->earliest, c->record, c->latest, c->end}, 5);
    pg_json_end_array(p->json);
    pg_json_array(p->json, "drifts");
    for (const struct pg_history_drift *d = h->drifts; d && d < h->drifts + h->drift_count; d++)
        put_move(p, &d->move, (size_t[]){d->first, d->last}, 2);
    pg_json_end_array(p->json);
}

static void put_data(struct page *parts)
{
    pg_json_array(parts->json, NULL);
    for (struct page *p = parts; p < parts + parts->count; p++) {
        pg_json_object(p->json, NULL);
        put_timeline(p);
        pg_json_end_object(p->json);
    }
    pg_json_end_array(parts->json);
}

/* Gives up single runs first, then the lesser charts, then old commits. False if nothing is left to give up. */
static bool tighten(struct page *p)
{
    size_t records = p->history->record_count - p->first_record;
    if (p->with_runs && p->history->run_count > p->history->record_count)
        p->with_runs = false;
    else if (p->series_count > FEW_SERIES)
        p->series_count -= p->series_count / 3;
    else if (records > 1)
        p->first_record += records / 2;
    else
        return false;
    return true;
}

static bool is_surely_too_large(const struct page *p)
{
    size_t values = p->history->record_count - p->first_record + (p->with_runs ? p->history->run_count : 0);
    return p->series_count > 0 && values > MOST_VALUES / p->count / p->series_count;
}

static bool tighten_all(struct page *parts)
{
    bool any = false;
    for (struct page *p = parts; p < parts + parts->count; p++)
        any |= tighten(p);
    return any;
}

void pg_render_history_html(struct pg_arena *scratch, const struct pg_history *history,
                            const struct pg_report_options *options, struct pg_output *out)
{
    (void)options;
    struct pg_arena attempt = {0};
    struct pg_output memory;
    struct pg_json json;
    size_t count = 1;
    for (const struct pg_history *h = history->next; h; h = h->next)
        count++;
    struct page *parts = PG_NEW(scratch, struct page, count);
    if (!parts) {
        pg_output_fail_memory(out);
        return;
    }
    for (size_t i = 0; history; i++, history = history->next) {
        parts[i] = (struct page){&attempt,
                                 history,
                                 &memory,
                                 {&attempt, history, PG_HTML_NAME_COLUMNS},
                                 &json,
                                 i,
                                 count,
                                 .series_count = history->series_count,
                                 .with_runs = true};
        while (is_surely_too_large(&parts[i]) && tighten(&parts[i]))
            continue;
    }
    for (bool again = true; again; pg_arena_release(&attempt)) {
        pg_output_to_memory(&memory, &attempt);
        json = (struct pg_json){.out = &memory};
        pg_html_start(&attempt, &pg_html_history_page, pg_phrase(&attempt, "profgate: %s", say_headline(parts)),
                      &memory);
        put_summary(parts);
        pg_puts(&memory, pg_html_history_page.before_data);
        put_data(parts);
        pg_puts(&memory, pg_html_history_page.after_data);

        struct pg_str text;
        bool ok = pg_output_text(&memory, &text) && !attempt.failed;
        again = ok && text.len > PG_HTML_MAX_BYTES && tighten_all(parts);
        if (!ok)
            pg_output_fail_memory(out);
        else if (!again)
            pg_put(out, text);
    }
}
