/* The report for a terminal or a CI log. */
#include "report/common/escape.h"
#include "report/comparison/findings.h"
#include "report/report.h"

enum {
    LEAST_WIDTH = 40,
    USUAL_WIDTH = 80,
    MOST_NAME_COLUMNS = 200,
    INDENT = 2,
    LABEL_COLUMNS = 12,
    CODE_GUTTER = 3,
    LEAST_CODE_COLUMNS = 32,
    FULL_FINDINGS = 5, /* any more get a line each, unless all rows were asked for */
    ACCEPTS_SHOWN = 3,
};

struct report {
    struct pg_terminal t;
    struct pg_wording w;
    size_t top;
};

/* A paragraph whose further lines are indented, so that the next one stands out. */
static void put_line(struct pg_terminal *t, size_t indent, enum pg_style style, const char *phrase)
{
    pg_terminal_indent(t, indent);
    t->indent += INDENT;
    pg_terminal_write(t, style, phrase);
    pg_terminal_end_line(t);
}

static void put_labelled(struct pg_terminal *t, enum pg_style style, const char *label, const char *phrase)
{
    pg_terminal_write(t, style, label);
    pg_terminal_indent(t, t->column + 1);
    pg_terminal_write(t, PG_STYLE_PLAIN, phrase);
    pg_terminal_end_line(t);
}

static void put_headline(struct report *r)
{
    static const enum pg_style styles[] = {[PG_VERDICT_PASS] = PG_STYLE_GOOD,
                                           [PG_VERDICT_FAIL] = PG_STYLE_BAD,
                                           [PG_VERDICT_INCONCLUSIVE] = PG_STYLE_CAUTION};
    const char *verdict = pg_say_verdict(&r->w);
    if (verdict) {
        pg_terminal_write(&r->t, styles[r->w.result->verdict], pg_phrase(r->w.arena, "%s:", verdict));
        pg_terminal_indent(&r->t, r->t.column + 1);
    }
    pg_terminal_write(&r->t, PG_STYLE_BOLD, pg_say_headline(&r->w));
    pg_terminal_end_line(&r->t);
}

/* Cut to what is left of the line, or on a line of its own if that is little. */
static void put_code(struct pg_terminal *t, const char *code)
{
    size_t column = t->column + CODE_GUTTER;
    if (column + LEAST_CODE_COLUMNS > t->width) {
        pg_terminal_end_line(t);
        column = LABEL_COLUMNS + INDENT;
    }
    pg_terminal_skip_to(t, column);
    pg_terminal_write(t, PG_STYLE_BOLD, pg_phrase_code(t->arena, code, t->width - column));
}

static void put_finding(struct report *r, const struct pg_finding *finding)
{
    pg_terminal_gap(&r->t);
    put_line(&r->t, 0, PG_STYLE_BOLD, pg_say_summary(&r->w, finding));
    struct pg_details details = pg_say_details(&r->w, finding);
    for (size_t i = 0; i < details.count; i++) {
        pg_terminal_indent(&r->t, INDENT);
        pg_terminal_write(&r->t, PG_STYLE_DIM, details.items[i].label);
        pg_terminal_indent(&r->t, LABEL_COLUMNS);
        pg_terminal_write(&r->t, PG_STYLE_PLAIN, details.items[i].phrase);
        if (details.items[i].code)
            put_code(&r->t, details.items[i].code);
        pg_terminal_end_line(&r->t);
    }
    pg_terminal_gap(&r->t);
}

static void put_findings(struct report *r)
{
    const struct pg_findings *findings = &r->w.result->findings;
    size_t full = r->top > 0 && findings->count > FULL_FINDINGS + 1 ? FULL_FINDINGS : findings->count, left_out = 0;
    for (size_t i = 0; i < full; i++)
        put_finding(r, &findings->items[i]);
    if (full == findings->count)
        return;
    put_line(&r->t, 0, PG_STYLE_BOLD, "Also over their limits:");
    for (size_t i = full; i < findings->count; i++) {
        if (i - full < r->top || !findings->items[i].function)
            put_line(&r->t, INDENT, PG_STYLE_PLAIN, pg_say_summary(&r->w, &findings->items[i]));
        else
            left_out++;
    }
    if (left_out > 0)
        put_line(&r->t, INDENT, PG_STYLE_PLAIN, pg_phrase(r->w.arena, "and %zu more; --top 0 shows all", left_out));
    pg_terminal_gap(&r->t);
}

static void put_sentences(struct report *r, enum pg_style style, const char *label, const struct pg_texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        put_labelled(&r->t, style, label, pg_plain(r->w.arena, texts->items[i]));
}

static void put_groups(struct report *r)
{
    struct pg_sections groups = pg_say_groups(&r->w, r->top);
    for (size_t i = 0; i < groups.count; i++) {
        const struct pg_section *group = &groups.items[i];
        pg_terminal_gap(&r->t);
        put_line(&r->t, 0, group->urgent ? PG_STYLE_BOLD : PG_STYLE_PLAIN, pg_phrase(r->w.arena, "%s:", group->title));
        for (size_t line = 0; line < group->lines.count; line++)
            put_line(&r->t, INDENT, PG_STYLE_PLAIN, group->lines.items[line]);
    }
}

static void put_tables(struct report *r, size_t benchmark, bool tree)
{
    struct pg_wording w = pg_wording_for(&r->w, benchmark);
    if (!pg_deserves_tables(r->w.result, benchmark))
        return;
    if (pg_benchmark_count(r->w.result) > 1) {
        pg_terminal_gap(&r->t);
        put_line(&r->t, 0, PG_STYLE_BOLD, pg_say_benchmark(&r->w, w.result, "Functions of ", ":"));
    }
    for (size_t i = 0; i < w.result->judged_count; i++) {
        struct pg_table table = pg_function_table(&w, &w.result->metrics[i], r->top);
        pg_terminal_table(&r->t, &table);
        if (tree) {
            table = pg_tree_table(&w, &w.result->metrics[i], r->top);
            pg_terminal_table(&r->t, &table);
        }
    }
}

/* The block is for pasting, so it cannot be wrapped. NULL if it is long or does not fit. */
static const char *short_accept_block(const struct report *r)
{
    const char *block = r->w.result->findings.count <= ACCEPTS_SHOWN + 1 ? pg_accept_block(&r->w, 0) : NULL;
    for (struct pg_str rest = pg_str_of(block ? block : ""), line; pg_str_take_line(&rest, &line);)
        if (INDENT + line.len > r->t.width)
            return NULL;
    return block;
}

static void put_next_step(struct report *r)
{
    const char *block = short_accept_block(r), *step = pg_say_next_step(&r->w, block != NULL);
    if (!step)
        return;
    pg_terminal_gap(&r->t);
    pg_terminal_write(&r->t, PG_STYLE_PLAIN, step);
    pg_terminal_end_line(&r->t);
    for (struct pg_str rest = pg_str_of(block ? block : ""), line; pg_str_take_line(&rest, &line);)
        pg_printf(r->t.out, "%*s%.*s\n", line.len > 0 ? INDENT : 0, "", (int)line.len, line.ptr);
}

static size_t name_columns(size_t width)
{
    return width - 18 < MOST_NAME_COLUMNS ? width - 18 : MOST_NAME_COLUMNS;
}

void pg_put_findings_text(struct pg_terminal *t, const struct pg_result *result)
{
    struct report r = {.t = *t, .w = {t->arena, result, name_columns(t->width), NULL}};
    put_findings(&r);
    *t = r.t;
}

void pg_render_text(struct pg_arena *scratch, const struct pg_result *result, const struct pg_report_options *options,
                    struct pg_output *out)
{
    size_t width = options->width == 0 ? USUAL_WIDTH : options->width < LEAST_WIDTH ? LEAST_WIDTH : options->width;
    struct report r = {
        .t = {.arena = scratch, .out = out, .width = width, .colour = options->colour},
        .w = {scratch, result, name_columns(width), options->source_root},
        .top = options->top,
    };
    put_headline(&r);
    put_findings(&r);
    struct pg_texts overview = pg_say_overview(&r.w);
    for (size_t i = 0; i < overview.count; i++)
        put_line(&r.t, 0, PG_STYLE_PLAIN, overview.items[i]);
    put_sentences(&r, PG_STYLE_CAUTION, "doubt:", &result->doubts);
    put_sentences(&r, PG_STYLE_CAUTION, "warning:", &result->warnings);
    put_sentences(&r, PG_STYLE_DIM, "note:", &result->notes);
    put_groups(&r);
    for (size_t b = 0; b < pg_benchmark_count(result) && !result->stand_in; b++)
        put_tables(&r, b, options->tree);
    put_next_step(&r);
    if (scratch->failed)
        pg_output_fail_memory(out);
}
