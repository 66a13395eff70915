#include "git/git.h"
#include "report/bisection/bisection.h"
#include "report/common/escape.h"
#include "report/comparison/findings.h"

enum { INDENT = 2, MOST_LISTED = 10 };

static void put_labelled(struct pg_terminal *t, enum pg_style style, const char *label, const char *text)
{
    pg_terminal_write(t, style, label);
    pg_terminal_indent(t, t->column + 1);
    pg_terminal_write(t, PG_STYLE_PLAIN, pg_plain(t->arena, text));
    pg_terminal_end_line(t);
}

static void put_commit(struct pg_terminal *t, const struct pg_commit *commit)
{
    pg_terminal_indent(t, INDENT);
    put_labelled(t, PG_STYLE_BOLD, pg_phrase(t->arena, "%.*s", PG_SHORT_COMMIT(commit->hash)), commit->subject);
}

static void put_step(struct pg_terminal *t, const struct pg_bisect_step *step, bool first)
{
    const char *title = step->commit_count > 1
                            ? pg_phrase(t->arena, "%s one of these %zu commits; all but the last do not build or run:",
                                        first ? "It is" : "And", step->commit_count)
                        : first ? "This commit made it slower:"
                                : "So did this one:";
    pg_terminal_gap(t);
    pg_terminal_write(t, step->commit_count > 1 ? PG_STYLE_CAUTION : PG_STYLE_BAD, title);
    pg_terminal_end_line(t);
    for (size_t i = 0; i < step->commit_count; i++) {
        if (i < MOST_LISTED || i + 1 == step->commit_count) {
            put_commit(t, &step->commits[i]);
        } else if (i == MOST_LISTED) {
            pg_terminal_indent(t, INDENT);
            put_labelled(t, PG_STYLE_DIM, "...", "");
        }
    }
    if (step->merge) {
        pg_terminal_indent(t, INDENT);
        put_labelled(t, PG_STYLE_DIM, "merged in", pg_phrase(t->arena, "%.*s", PG_SHORT_COMMIT(step->merge)));
    }
    if (step->result.name) {
        pg_terminal_indent(t, INDENT);
        put_labelled(t, PG_STYLE_DIM, "benchmark", step->result.name);
    }
    pg_put_findings_text(t, &step->result);
}

void pg_render_bisection_text(struct pg_arena *scratch, const struct pg_bisection *bisection,
                              const struct pg_report_options *options, struct pg_output *out)
{
    struct pg_terminal t = {.arena = scratch, .out = out, .width = options->width, .colour = options->colour};
    if (bisection->steps.count == 0)
        put_labelled(&t, PG_STYLE_CAUTION, "No commit is named:", bisection->why_none);
    for (size_t i = 0; i < bisection->steps.count; i++)
        put_step(&t, &bisection->steps.items[i], i == 0);
    for (size_t i = 0; i < bisection->warnings.count; i++)
        put_labelled(&t, PG_STYLE_CAUTION, "warning:", bisection->warnings.items[i]);
    if (scratch->failed)
        pg_output_fail_memory(out);
}
