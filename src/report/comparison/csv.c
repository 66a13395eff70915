/* One row for each benchmark, metric and function, and no other kind of row, so that columns can be summed and sorted.
 * What concerns the whole result stands in the last columns of the first row. */
#include "report/common/escape.h"
#include "report/common/units.h"
#include "report/layout/paths.h"
#include "report/report.h"
#include "report/wording/terms.h"
#include "report/wording/wording.h"
#include "write/csv_cell.h"

enum {
    NAME_COLUMNS = 200,
    SENTENCE_COLUMNS = 600,
    LIST_BYTES = 20000 /* a spreadsheet's cell holds 32,767 characters */
};

struct report {
    struct pg_wording w;
    struct pg_output *out;
    bool show, past_first_row;
    size_t cells_in_row;

    const struct pg_result *benchmark;
    const struct pg_metric_result *metric;
    struct pg_values_by_side values;
    const struct pg_finding **changes; /* [function * side_count + side], in the current metric */
};

static const char *const kinds[] = {"self", "inclusive"};
static const char *const statistics[] = {"", "_delta", "_delta_share", "_corrected", "_low", "_high", "_p_adjusted"};

static void start_cell(struct report *r)
{
    if (r->cells_in_row++ > 0)
        pg_putc(r->out, ',');
}

static void end_row(struct report *r)
{
    pg_putc(r->out, '\n');
    r->cells_in_row = 0;
}

static void put_text(struct report *r, const char *text)
{
    start_cell(r);
    if (text && *text)
        pg_put_csv_cell(r->out, pg_str_of(pg_plain(r->w.arena, text)));
}

static void put_number(struct report *r, double value)
{
    char digits[PG_NUMBER_BYTES];
    start_cell(r);
    if (isfinite(value))
        pg_put(r->out, pg_number_text(digits, value));
}

/* Returns the number of columns, less that of the benchmark. */
static size_t put_header(struct report *r)
{
    const struct pg_result *result = r->w.result;
    struct pg_arena *arena = r->w.arena;
    put_text(r, "name");
    put_text(r, "module");
    for (size_t side = 0; side < result->side_count; side++) {
        const char *prefix = r->show                  ? ""
                             : side == 0              ? "base_"
                             : result->side_count > 2 ? pg_phrase(arena, "head%zu_", side)
                                                      : "head_";
        for (size_t kind = 0; kind < PG_COUNT(kinds); kind++)
            for (size_t i = 0; i < (side == 0 ? 1 : PG_COUNT(statistics)); i++)
                put_text(r, pg_phrase(arena, "%s%s%s", prefix, kinds[kind], statistics[i]));
        if (side > 0) {
            put_text(r, pg_phrase(arena, "%schange", prefix));
            put_text(r, pg_phrase(arena, "%srule", prefix));
        }
    }
    const char *rest = r->show ? "metric unit file line summary warnings notes"
                               : "status old_name metric unit file line verdict findings doubts summary warnings notes";
    for (struct pg_str words = pg_str_of(rest); words.len > 0;) {
        start_cell(r);
        pg_put(r->out, pg_str_take_word(&words));
    }
    size_t count = r->cells_in_row;
    if (result->benchmarks)
        put_text(r, "benchmark");
    end_row(r);
    return count;
}

static void put_statistics(struct report *r, const double *const *sides, size_t side, uint32_t id,
                           const struct pg_delta *test)
{
    double head = pg_value_at(sides[side], id), delta = head - pg_value_at(sides[0], id);
    put_number(r, head);
    put_number(r, delta);
    put_number(r, delta / r->metric->figures.sides[0].total);
    put_number(r, test ? test->delta : NAN);
    put_number(r, test ? test->low : NAN);
    put_number(r, test ? test->high : NAN);
    put_number(r, test ? test->p_adjusted : NAN);
}

static void put_function(struct report *r, uint32_t id)
{
    const struct pg_result *result = r->benchmark;
    const struct pg_function *function = &result->alignment.functions[id];
    put_text(r, function->name);
    put_text(r, function->module);
    put_number(r, pg_value_at(r->values.self[0], id));
    put_number(r, pg_value_at(r->values.inclusive[0], id));
    for (size_t side = 1; side < result->side_count; side++) {
        const struct pg_comparison *comparison = &r->metric->comparisons[side - 1];
        const struct pg_finding *change = r->changes[id * result->side_count + side];
        put_statistics(r, r->values.self, side, id, pg_self_delta(comparison, id));
        put_statistics(r, r->values.inclusive, side, id, pg_inclusive_delta(comparison, id));
        put_text(r, change ? pg_change_term(change->kind) : NULL);
        put_text(r, change ? change->rule : NULL);
    }
    if (!r->show) {
        enum pg_status status = pg_function_status(&r->metric->figures, id);
        put_text(r, pg_status_name(status));
        put_text(r, status == PG_RENAMED ? function->old_name : NULL);
    }
    put_text(r, r->metric->figures.metric.name);
    put_text(r, r->metric->figures.metric.unit);
    put_text(r, function->file);
    put_number(r, function->line > 0 ? (double)function->line : NAN);
}

/* As a JSON array, which keeps the row on one line and the items apart. Empty if there are none. */
static void put_list(struct report *r, const struct pg_texts *texts)
{
    struct pg_output list;
    pg_output_to_memory(&list, r->w.arena);
    for (size_t i = 0; i < texts->count; i++) {
        bool full = list.buffer.count > LIST_BYTES;
        pg_puts(&list, i == 0 ? "[" : ", ");
        pg_put_json_string(&list, full ? pg_phrase(r->w.arena, "and %zu more", texts->count - i)
                                       : pg_plain_within(r->w.arena, texts->items[i], SENTENCE_COLUMNS));
        if (full)
            break;
    }
    pg_puts(&list, texts->count > 0 ? "]" : "");
    struct pg_str text;
    put_text(r, pg_output_text(&list, &text) ? text.ptr : NULL);
}

static void add_phrase(const struct pg_wording *w, struct pg_texts *texts, const char *phrase)
{
    (void)PG_PUSH(w->arena, texts, pg_phrase_text(w->arena, phrase));
}

static struct pg_texts findings_of(const struct pg_wording *w)
{
    struct pg_texts texts = {0};
    for (size_t i = 0; i < w->result->findings.count; i++) {
        const struct pg_finding *f = &w->result->findings.items[i];
        add_phrase(w, &texts, pg_phrase(w->arena, "%s; [%s]", pg_say_summary(w, f), f->rule));
    }
    return texts;
}

static struct pg_texts summary_of(const struct pg_wording *w)
{
    struct pg_texts texts = {0}, overview = pg_say_overview(w);
    add_phrase(w, &texts, pg_say_headline(w));
    for (size_t i = 0; i < overview.count; i++)
        add_phrase(w, &texts, overview.items[i]);
    return texts;
}

enum { SHOW_LISTS = 3, COMPARISON_LISTS = 5 };

static void finish_row(struct report *r)
{
    const struct pg_result *result = r->w.result;
    if (!r->show)
        put_text(r, result->task == PG_TASK_GATE ? pg_verdict_name(result->verdict) : NULL);
    struct pg_texts findings = {0}, summary = {0};
    if (!r->past_first_row) {
        findings = findings_of(&r->w);
        summary = summary_of(&r->w);
    }
    const struct pg_texts *lists[COMPARISON_LISTS] = {&findings, &result->doubts, &summary, &result->warnings,
                                                      &result->notes};
    for (size_t i = r->show ? COMPARISON_LISTS - SHOW_LISTS : 0; i < COMPARISON_LISTS; i++) {
        if (r->past_first_row)
            start_cell(r);
        else
            put_list(r, lists[i]);
    }
    if (result->benchmarks)
        put_text(r, r->benchmark->name);
    end_row(r);
    r->past_first_row = true;
}

static void index_changes(struct report *r, const struct pg_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct pg_finding *f = &findings->items[i];
        if (f->function_id == PG_NONE || strcmp(f->metric->name, r->metric->figures.metric.name) != 0)
            continue;
        const struct pg_finding **slot = &r->changes[f->function_id * r->w.result->side_count + f->side];
        if (!*slot)
            *slot = f;
    }
}

static void put_metric(struct report *r, const struct pg_metric_result *metric)
{
    const struct pg_result *result = r->benchmark;
    r->metric = metric;
    r->changes = PG_NEW(r->w.arena, const struct pg_finding *, result->alignment.function_count * result->side_count);
    if (!pg_function_values(r->w.arena, result, &metric->figures, &r->values))
        return;
    index_changes(r, &result->findings);
    index_changes(r, &result->others);
    for (size_t i = 0; i < result->alignment.function_count; i++) {
        put_function(r, metric->ranking[i]);
        finish_row(r);
    }
}

void pg_render_csv(struct pg_arena *scratch, const struct pg_result *result, const struct pg_report_options *options,
                   struct pg_output *out)
{
    struct report r = {
        .w = {scratch, result, NAME_COLUMNS, options->source_root}, .out = out, .show = result->task == PG_TASK_SHOW};
    size_t columns = put_header(&r);
    for (size_t b = 0; b < pg_benchmark_count(result); b++) {
        r.benchmark = pg_benchmark_at(result, b);
        for (size_t i = 0; i < r.benchmark->judged_count; i++)
            put_metric(&r, &r.benchmark->metrics[i]);
    }
    if (!r.past_first_row) { /* an empty profile still has its warning to give */
        while (r.cells_in_row < columns - (r.show ? SHOW_LISTS : 1 + COMPARISON_LISTS))
            start_cell(&r);
        finish_row(&r);
    }
    if (scratch->failed)
        pg_output_fail_memory(out);
}
