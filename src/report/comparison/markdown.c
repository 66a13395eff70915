/* The report for a comment on a pull request, or a job summary. */
#include "report/common/escape.h"
#include "report/common/markdown_escape.h"
#include "report/layout/terminal.h"
#include "report/report.h"

enum {
    MOST_BYTES = 60000, /* GitHub takes 65,536 characters; the rest is for whoever posts it */
    MOST_ITEMS = 256,
    NAME_COLUMNS = 120,
    SENTENCE_COLUMNS = 600,
    TREE_WIDTH = 120,
    OPEN_FINDINGS = 3,
};

struct report {
    struct pg_wording w;
    struct pg_output *out;
    size_t limit; /* the most items in any list */
    size_t top;   /* the most rows in a table; never 0 */
    bool tree;
};

static void put_between(const struct report *r, const char *before, const char *phrase, const char *after)
{
    pg_puts(r->out, before);
    pg_put_markdown(r->out, phrase);
    pg_puts(r->out, after);
}

static void open_fold(const struct report *r, const char *title)
{
    pg_printf(r->out, "\n<details><summary>%s</summary>\n", title);
}

static void close_fold(const struct report *r)
{
    pg_puts(r->out, "\n</details>\n");
}

static void put_rest(const struct report *r, size_t count)
{
    if (count > r->limit)
        pg_printf(r->out, "- and %zu more, which `--format json` lists\n", count - r->limit);
}

static void put_list(const struct report *r, const struct pg_texts *phrases)
{
    pg_putc(r->out, '\n');
    for (size_t i = 0; i < phrases->count && i < r->limit; i++)
        put_between(r, "- ", phrases->items[i], "\n");
    put_rest(r, phrases->count);
}

static void put_sentences(const struct report *r, const char *label, const struct pg_texts *texts)
{
    for (size_t i = 0; i < texts->count && i < r->limit; i++)
        put_between(r, label, pg_plain_within(r->w.arena, texts->items[i], SENTENCE_COLUMNS), "\n");
    put_rest(r, texts->count);
}

static void put_headline(const struct report *r)
{
    static const char *const signs[] = {[PG_VERDICT_PASS] = "\xE2\x9C\x85",
                                        [PG_VERDICT_FAIL] = "\xE2\x9D\x8C",
                                        [PG_VERDICT_INCONCLUSIVE] = "\xE2\x9D\x93"};
    const char *verdict = pg_say_verdict(&r->w);
    if (verdict)
        pg_printf(r->out, "### %s profgate %s: ", signs[r->w.result->verdict], verdict);
    else
        pg_puts(r->out, "### profgate: ");
    put_between(r, "", pg_say_headline(&r->w), "\n");
}

static void put_finding(const struct report *r, const struct pg_finding *finding)
{
    put_between(r, "\n**", pg_say_summary(&r->w, finding), "**\n\n");
    struct pg_details details = pg_say_details(&r->w, finding);
    for (size_t i = 0; i < details.count; i++) {
        pg_printf(r->out, "- %s: ", details.items[i].label);
        pg_put_markdown(r->out, details.items[i].phrase);
        if (details.items[i].code)
            put_between(r, ": ", pg_phrase_code(r->w.arena, details.items[i].code, PG_CODE_COLUMNS), "");
        pg_putc(r->out, '\n');
    }
}

static void put_findings(const struct report *r)
{
    const struct pg_findings *findings = &r->w.result->findings;
    size_t count = findings->count, open = count > OPEN_FINDINGS + 1 ? OPEN_FINDINGS : count;
    for (size_t i = 0; i < count && i < r->limit; i++) {
        if (i == open)
            open_fold(r, pg_phrase(r->w.arena, "%zu more findings", count - open));
        put_finding(r, &findings->items[i]);
    }
    if (count > r->limit)
        pg_printf(r->out, "\n%zu more findings did not fit; `--format json` lists all.\n", count - r->limit);
    if (count > open && r->limit > open)
        close_fold(r);
    if (count > 0)
        pg_puts(r->out, "\n**Overall**\n");
}

static void put_groups(const struct report *r, const struct pg_sections *groups, bool urgent)
{
    for (size_t i = 0; i < groups->count; i++) {
        const struct pg_section *group = &groups->items[i];
        if (group->urgent != urgent)
            continue;
        if (urgent)
            pg_printf(r->out, "\n**%s**\n\n", group->title);
        else
            open_fold(r, group->title);
        pg_puts(r->out, urgent ? "" : "\n");
        for (size_t line = 0; line < group->lines.count; line++)
            put_between(r, "- ", group->lines.items[line], "\n");
        if (!urgent)
            close_fold(r);
    }
}

static void put_next_step(const struct report *r)
{
    const char *block = pg_accept_block(&r->w, r->limit), *step = pg_say_next_step(&r->w, block != NULL);
    if (!step)
        return;
    bool folded = block && r->w.result->findings.count > OPEN_FINDINGS + 1;
    if (folded)
        open_fold(r, "If the cost is intended");
    put_between(r, "\n", step, block ? "\n\n" : "\n");
    if (block)
        pg_put_markdown_block(r->out, "ini", pg_str_of(block));
    if (folded)
        close_fold(r);
}

static void put_table(const struct report *r, const struct pg_table *table)
{
    pg_puts(r->out, "\n| ");
    pg_put_markdown_cell(r->out, table->title);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct pg_column *column = &table->columns.items[i];
        pg_printf(r->out, " | %s%s%s", column->group, *column->group ? " " : "", column->title);
    }
    pg_puts(r->out, " |\n|:--|");
    for (size_t i = 0; i < table->columns.count; i++)
        pg_puts(r->out, "--:|");
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct pg_row *row = &table->rows.items[i];
        pg_puts(r->out, "\n| ");
        pg_put_markdown_cell(r->out, pg_say_name(&r->w, row->name));
        for (const struct pg_cell *cell = row->cells; cell < row->cells + table->columns.count; cell++)
            pg_printf(r->out, " | %s%s%s", cell->trend ? "**" : "", cell->text, cell->trend ? "**\\*" : "");
        pg_puts(r->out, " |");
    }
    pg_putc(r->out, '\n');
    if (table->footnote)
        put_between(r, "\n", table->footnote, "\n");
}

static void put_tree(const struct report *r, const struct pg_metric_result *metric)
{
    struct pg_output text;
    pg_output_to_memory(&text, r->w.arena);
    struct pg_table table = pg_tree_table(&r->w, metric, r->top);
    pg_terminal_table(&(struct pg_terminal){.arena = r->w.arena, .out = &text, .width = TREE_WIDTH}, &table);
    struct pg_str lines;
    if (!pg_output_text(&text, &lines) || lines.len == 0)
        return;
    open_fold(r, "Call paths");
    pg_putc(r->out, '\n');
    pg_put_markdown_block(r->out, "text", lines);
    close_fold(r);
}

static void put_tables(const struct report *r, const struct pg_metric_result *metric)
{
    struct pg_table table = pg_function_table(&r->w, metric, r->top);
    bool folded = r->w.result->task == PG_TASK_GATE;
    if (table.rows.count > 0) {
        if (folded)
            open_fold(r, pg_results_in(&r->w.result->alignment) ? "Benchmarks" : "Functions");
        put_table(r, &table);
        if (folded)
            close_fold(r);
    }
    if (r->tree)
        put_tree(r, metric);
}

static void put_report(const struct report *r)
{
    const struct pg_result *result = r->w.result;
    put_headline(r);
    put_findings(r);
    struct pg_texts overview = pg_say_overview(&r->w);
    put_list(r, &overview);
    put_sentences(r, "- **Doubt:** ", &result->doubts);
    put_sentences(r, "- **Warning:** ", &result->warnings);
    put_sentences(r, "- Note: ", &result->notes);
    struct pg_sections groups = pg_say_groups(&r->w, r->top);
    put_groups(r, &groups, true);
    put_next_step(r);
    put_groups(r, &groups, false);
    for (size_t b = 0; b < pg_benchmark_count(result) && r->limit > 1 && !result->stand_in; b++) {
        struct report part = *r;
        part.w = pg_wording_for(&r->w, b);
        if (!pg_deserves_tables(result, b))
            continue;
        if (pg_benchmark_count(result) > 1)
            put_between(r, "\n**", pg_say_benchmark(&r->w, part.w.result, "Functions of ", ""), "**\n");
        for (size_t i = 0; i < part.w.result->judged_count; i++)
            put_tables(&part, &part.w.result->metrics[i]);
    }
}

/* Tries ever shorter lists until the report fits. With one item in each, and no tables, it always does. */
void pg_render_markdown(struct pg_arena *scratch, const struct pg_result *result,
                        const struct pg_report_options *options, struct pg_output *out)
{
    (void)scratch;
    for (size_t limit = MOST_ITEMS;; limit /= 2) {
        struct pg_arena arena = {0};
        struct pg_output draft;
        pg_output_to_memory(&draft, &arena);
        size_t top = options->top > 0 && options->top < limit ? options->top : limit;
        put_report(
            &(struct report){{&arena, result, NAME_COLUMNS, options->source_root}, &draft, limit, top, options->tree});
        struct pg_str text;
        bool ok = pg_output_text(&draft, &text) && !arena.failed, done = !ok || text.len <= MOST_BYTES || limit == 1;
        if (!ok)
            pg_output_fail_memory(out);
        else if (done)
            pg_put(out, text);
        pg_arena_release(&arena);
        if (done)
            return;
    }
}
