#include "report/calibration/calibration.h"

#include "report/common/escape.h"
#include "report/common/phrase.h"
#include "report/common/units.h"
#include "report/layout/terminal.h"

enum { SHOWN_FUNCTIONS = 5, SHOWN_OUTLIERS = 5, LABEL_COLUMNS = 10 };

struct report {
    struct pg_terminal t;
    struct pg_arena *arena;
    const struct pg_calibration *c;
};

static void put_paragraph(struct report *r, enum pg_style style, const char *phrase)
{
    pg_terminal_write(&r->t, style, phrase);
    pg_terminal_end_line(&r->t);
}

static void put_fact(struct report *r, const char *label, const char *phrase)
{
    pg_terminal_write(&r->t, PG_STYLE_DIM, label);
    pg_terminal_indent(&r->t, LABEL_COLUMNS);
    put_paragraph(r, PG_STYLE_PLAIN, phrase);
}

static void put_outliers(struct report *r)
{
    const struct pg_noise_survey *noise = &r->c->noise;
    for (size_t i = 0; i < noise->outliers.count && i < SHOWN_OUTLIERS; i++) {
        const struct pg_outlier *run = &noise->outliers.items[i];
        const char *name = pg_phrase_name(r->arena, run->source, 0);
        put_fact(r, "outlier",
                 run->by_total ? pg_phrase(r->arena, "%s: its total is %s from the median", name,
                                           pg_signed_percent(run->total).text)
                               : pg_phrase(r->arena, "%s: %s of its cost is in other functions than usual", name,
                                           pg_percent(run->shape).text));
    }
    if (noise->outliers.count > SHOWN_OUTLIERS)
        put_fact(r, "", pg_phrase(r->arena, "and %zu more", noise->outliers.count - SHOWN_OUTLIERS));
}

static void put_noise(struct report *r)
{
    const struct pg_calibration *c = r->c;
    const struct pg_noise_survey *noise = &c->noise;
    bool counted = !isnan(noise->samples);
    put_paragraph(r, PG_STYLE_BOLD,
                  pg_phrase(r->arena, "Noise of %s in %zu runs of %s", pg_plain(r->arena, c->metric.name), c->run_count,
                            pg_phrase_name(r->arena, c->label, 0)));
    if (!isnan(noise->total))
        put_fact(r, "total",
                 pg_phrase(r->arena, "%s a run, with a relative standard deviation (RSD) of %s",
                           pg_plain(r->arena, pg_amount(&c->metric, noise->total).text),
                           pg_percent(noise->total_spread).text));
    if (counted && strcmp(c->metric.unit, "samples") != 0)
        put_fact(r, "samples", pg_phrase(r->arena, "%s a run", pg_count(noise->samples).text));
    const char *beyond = counted && noise->speed_corrected ? ", beyond counting noise and machine speed"
                         : counted                         ? ", beyond counting noise"
                         : noise->speed_corrected          ? ", beyond machine speed"
                                                           : "";
    put_fact(r, "frames",
             isnan(noise->frame_spread)
                 ? "none is large enough to show how it varies"
                 : pg_phrase(r->arena, "an RSD of %s in the median frame and %s in the noisiest tenth%s",
                             pg_percent(noise->frame_spread).text, pg_percent(noise->high_frame_spread).text, beyond));
    put_outliers(r);
}

/* A value that is NAN is left blank. */
static bool add_row(struct report *r, struct pg_table *table, const char *name, const double *fractions,
                    size_t first_signed)
{
    struct pg_cell *cells = PG_NEW(r->arena, struct pg_cell, table->columns.count);
    for (size_t i = 0; cells && i < table->columns.count; i++) {
        struct pg_figure figure = i >= first_signed ? pg_signed_percent(fractions[i]) : pg_percent(fractions[i]);
        cells[i].text = isnan(fractions[i]) ? "-" : pg_phrase(r->arena, "%s", figure.text);
    }
    return cells && PG_PUSH(r->arena, &table->rows, (struct pg_row){.name = name, .cells = cells});
}

static void put_functions(struct report *r)
{
    struct pg_column columns[] = {{"", "share"}, {"", "RSD"}, {"", "by counting"}, {"", "beyond that"}};
    struct pg_table table = {"noisiest functions", .columns = {columns, PG_COUNT(columns), 0}};
    for (size_t i = 0; i < r->c->noise.functions.count && i < SHOWN_FUNCTIONS; i++) {
        const struct pg_noisy_function *f = &r->c->noise.functions.items[i];
        const double values[] = {f->share, f->spread, f->counting, f->beyond};
        if (f->beyond > 0 && !add_row(r, &table, f->function->name, values, PG_COUNT(values)))
            return;
    }
    pg_terminal_table(&r->t, &table);
}

static const char *say_footnote(struct report *r)
{
    const struct pg_calibration *c = r->c;
    size_t least = c->splits[0].count;
    for (size_t i = 0; i < PG_SPLIT_SIZES; i++)
        least = c->splits[i].count > 0 ? c->splits[i].count : least;
    return pg_phrase(r->arena,
                     "Rates are from %zu%s random splits a row, which share runs.%s An increase is caught if it is "
                     "significant four times in five, and the frame is a typical one with a tenth of the total. The "
                     "policy's limits apply as well.",
                     least, least < c->splits[0].count ? " or more" : "",
                     c->splits[PG_SPLIT_SIZES - 1].count == 0 ? " Rows without rates are extrapolated." : "");
}

static void put_gates(struct report *r)
{
    struct pg_column columns[] = {{"unchanged code", "fails"},
                                  {"unchanged code", "inconclusive"},
                                  {"could catch", "total"},
                                  {"could catch", "frame"}};
    struct pg_table table = {"runs a side", .columns = {columns, PG_COUNT(columns), 0}, .footnote = say_footnote(r)};
    for (const struct pg_splits *s = r->c->splits; s < r->c->splits + PG_SPLIT_SIZES; s++) {
        const double values[] = {pg_split_rate(s, s->failed), pg_split_rate(s, s->inconclusive), s->detectable_total,
                                 s->detectable_frame};
        if (!add_row(r, &table, pg_phrase(r->arena, "%zu", s->runs), values, 2))
            return;
    }
    pg_terminal_table(&r->t, &table);
}

static void put_advice(struct report *r)
{
    const struct pg_calibration *c = r->c;
    pg_terminal_gap(&r->t);
    if (!c->ini[0]) {
        put_paragraph(r, PG_STYLE_PLAIN, "These runs call for no change to the policy.");
        return;
    }
    for (size_t i = 0; i < PG_SPLIT_SIZES; i++) {
        const struct pg_splits *s = &c->as_advised[i];
        if (s->failed != c->splits[i].failed || s->inconclusive != c->splits[i].inconclusive)
            put_paragraph(r, PG_STYLE_PLAIN,
                          pg_phrase(r->arena,
                                    "With the lines below and %zu run%s a side, %s fail and %s are inconclusive.",
                                    s->runs, pg_plural(s->runs), pg_percent(pg_split_rate(s, s->failed)).text,
                                    pg_percent(pg_split_rate(s, s->inconclusive)).text));
    }
    put_paragraph(r, PG_STYLE_BOLD, "For " PG_POLICY_FILE ", in place of any such lines:");
    pg_printf(r->t.out, "\n%s", c->ini);
}

void pg_render_calibration_text(struct pg_arena *scratch, const struct pg_calibration *calibration,
                                const struct pg_report_options *options, struct pg_output *out)
{
    struct report r = {
        {.arena = scratch, .out = out, .width = options->width, .colour = options->colour}, scratch, calibration};
    put_noise(&r);
    for (size_t i = 0; i < calibration->warnings.count; i++)
        put_fact(&r, "warning:", pg_plain(scratch, calibration->warnings.items[i]));
    put_functions(&r);
    put_gates(&r);
    put_advice(&r);
    if (scratch->failed)
        pg_output_fail_memory(out);
}
