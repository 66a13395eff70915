/* The HTML report. It is written to memory, and again with tighter limits for as long as it is too large. */
#include "base/minmax.h"
#include "report/html/data.h"
#include "report/html/page.h"
#include "report/html/summary.h"
#include "report/report.h"

/* What the first attempt aims to spend. A column is one metric on one side. */
enum {
    NODE_BUDGET = 1900000,
    FUNCTION_BUDGET = 2200000,
    RUN_BUDGET = 600000,
    BYTES_PER_NODE = 12,
    BYTES_PER_FUNCTION = 50,
    BYTES_PER_VALUE = 5,
    MOST_COLUMNS = 64,
    MOST_RUNS = 200,
    LONGEST_NAME = 1000,
    READABLE_NAME = 125,
    SHORTEST_NAME = 30,
};

/* The parts share the budgets evenly. */
static struct pg_html_limits first_limits(const struct pg_html_part *part, size_t parts)
{
    const struct pg_result *result = &part->result;
    size_t metrics = pg_min(result->metric_count, MOST_COLUMNS / result->side_count);
    if (metrics < result->judged_count)
        metrics = result->judged_count;
    size_t runs = 1;
    for (size_t side = 0; side < result->side_count; side++)
        if (result->alignment.sides[side].run_count > runs)
            runs = pg_min(result->alignment.sides[side].run_count, MOST_RUNS);

    size_t value_bytes = metrics * result->side_count * BYTES_PER_VALUE;
    return (struct pg_html_limits){
        .metrics = metrics,
        .nodes = pg_min(part->ranking.count, NODE_BUDGET / parts / (BYTES_PER_NODE + 2 * value_bytes)),
        .functions =
            pg_min(result->alignment.function_count, FUNCTION_BUDGET / parts / (BYTES_PER_FUNCTION + 2 * value_bytes)),
        .name_columns = LONGEST_NAME,
        .runs = runs,
        .with_runs = RUN_BUDGET / parts / (3 * runs * value_bytes) + 1,
    };
}

static size_t part_of(size_t count, double part)
{
    return (size_t)((double)count * part);
}

/* False if there is nothing left to give up. */
static bool tighten(struct pg_html_limits *limits, size_t bytes, size_t name_bytes)
{
    bool little_left = limits->nodes + limits->functions + limits->with_runs == 0;
    if (little_left ? limits->name_columns > SHORTEST_NAME
                    : limits->name_columns > READABLE_NAME && name_bytes > bytes / 2) {
        limits->name_columns /= 2;
        return true;
    }
    if (little_left) {
        bool had_runs = limits->runs > 1;
        limits->runs = (limits->runs + 1) / 2;
        return had_runs;
    }
    double part = 0.9 * PG_HTML_MAX_BYTES / (double)bytes;
    limits->nodes = part_of(limits->nodes, part);
    limits->functions = part_of(limits->functions, part);
    limits->with_runs = part_of(limits->with_runs, part);
    return true;
}

/* False when memory runs out. */
static bool write_page(const struct pg_wording *w, struct pg_html_parts *parts, struct pg_str *text, size_t *name_bytes)
{
    for (struct pg_html_part *part = parts->items; part < parts->items + parts->count; part++)
        if (!pg_html_fold(w->arena, &part->result, &part->ranking, part->limits, &part->fold))
            return false;
    const struct pg_html_page *page = &pg_html_report_page;
    const char *verdict = pg_say_verdict(w);
    struct pg_output out;
    pg_output_to_memory(&out, w->arena);
    pg_html_start(w->arena, page, pg_phrase(w->arena, "%s: %s", verdict ? verdict : "profgate", pg_say_headline(w)),
                  &out);
    pg_html_put_summary(w, parts, &out);
    pg_puts(&out, page->before_data);
    *name_bytes = pg_html_put_data(w, parts, &out);
    pg_puts(&out, page->after_data);
    return pg_output_text(&out, text) && !w->arena->failed;
}

static bool tighten_all(struct pg_html_parts *parts, size_t bytes, size_t name_bytes)
{
    bool any = false;
    for (size_t i = 0; i < parts->count; i++)
        any |= tighten(&parts->items[i].limits, bytes, name_bytes);
    return any;
}

void pg_render_html(struct pg_arena *scratch, const struct pg_result *result, const struct pg_report_options *options,
                    struct pg_output *out)
{
    struct pg_result shown = pg_html_shown(result);
    struct pg_html_parts parts;
    if (!pg_html_parts_of(scratch, result, &parts)) {
        pg_output_fail_memory(out);
        return;
    }
    for (size_t i = 0; i < parts.count; i++)
        parts.items[i].limits = first_limits(&parts.items[i], parts.count);
    for (bool again = true; again;) {
        struct pg_arena attempt = {0};
        struct pg_wording wording = {&attempt, &shown, PG_HTML_NAME_COLUMNS, options->source_root};
        struct pg_str text;
        size_t name_bytes;
        bool ok = write_page(&wording, &parts, &text, &name_bytes);
        again = ok && text.len > PG_HTML_MAX_BYTES && tighten_all(&parts, text.len, name_bytes);
        if (!ok)
            pg_output_fail_memory(out);
        else if (!again)
            pg_put(out, text);
        pg_arena_release(&attempt);
    }
}
