#include "diff/trial.h"

#include "stats/total.h"

#include <math.h>

static const double BROAD_SHARE = 0.9;
static const double TOTAL_ALPHA_SHARE = 0.4;
/* A frame's weight grows with its share of the total up to this, which is also that of any frame that a rule names. */
static const double FULL_WEIGHT_SHARE = 0.15;

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static struct pg_setup setup_for(const struct pg_figures *figures, size_t head,
                                 const struct pg_compare_options *options)
{
    const struct pg_alignment *alignment = figures->alignment;
    struct pg_design d = {alignment->sides[0].run_count, alignment->sides[head].run_count,
                          options->other_day ? alignment->day_count : 0};
    double base = mean_of(figures->sides[0].run_quanta, d.base),
           other = mean_of(figures->sides[head].run_quanta, d.head);
    struct pg_setup setup = {.design = d,
                             .exact = figures->metric.noise == PG_NOISE_EXACT,
                             .counted = figures->metric.noise == PG_NOISE_SAMPLED && base > 0 && other > 0,
                             .quantum = fmax(base, other),
                             .total_spread = figures->rescaled ? options->frame_spread : options->total_spread,
                             .frame_spread = options->frame_spread,
                             .other_day = options->other_day,
                             .paired = options->paired};
    if (setup.counted) /* as each side's noise enters the difference */
        setup.quantum = (base * (double)d.head + other * (double)d.base) / (double)(d.base + d.head);
    else if (!setup.exact)
        setup.quantum = fmax(setup.quantum, fmax(figures->sides[0].total * 1e-6, 1e-15));
    return setup;
}

static double weight_at(const struct pg_trial *t, double size)
{
    double total = t->view.columns.items[pg_inclusive_column(&t->view, 0)].size;
    return fmin(size / total, FULL_WEIGHT_SHARE);
}

/* Alpha is shared out by size: a regression is likelier, and matters more, in a large frame. */
static double weight_of(const struct pg_trial *t, uint32_t column)
{
    return pg_label_of(t, column)->limit > 0 ? FULL_WEIGHT_SHARE : weight_at(t, t->view.columns.items[column].size);
}

static void share_alpha(struct pg_trial *t)
{
    double weights = 0, total = t->view.columns.items[pg_inclusive_column(&t->view, 0)].size;
    for (uint32_t c = 0; c < t->view.columns.count; c++) {
        const struct pg_view_column *column = &t->view.columns.items[c];
        if (column->testable && column->size >= t->options->limits[pg_label_of(t, c)->limit].share / 2 * total)
            weights += weight_of(t, c) * column->novelty;
    }
    bool total_judged = isfinite(t->options->total.ratio) && !isnan(t->figures->sides[0].total);
    t->total_share = t->options->alpha_share * TOTAL_ALPHA_SHARE;
    if (t->setup.paired)
        t->total_share *= PG_PAIRED_SHARE;
    t->frames_share = (t->options->alpha_share - (total_judged ? t->options->alpha_share * TOTAL_ALPHA_SHARE : 0)) /
                      fmax(weights, weight_at(t, total));
}

static void find_broad_columns(struct pg_trial *t)
{
    const double *totals = pg_row(t, t->full, pg_inclusive_column(&t->view, 0));
    double least[2];
    for (size_t side = 0; side < 2; side++)
        least[side] = BROAD_SHARE * (t->view.entries.count > 0 ? pg_trial_mean(t, totals, side, false) : t->base_total);
    for (uint32_t c = 0; c < t->view.columns.count; c++)
        t->broad[c] = pg_trial_mean(t, pg_row(t, t->full, c), 0, false) >= least[0] &&
                      pg_trial_mean(t, pg_row(t, t->full, c), 1, false) >= least[1];
}

bool pg_trial_start(struct pg_trial *t)
{
    t->setup = setup_for(t->figures, t->head, t->options);
    if (!pg_view_build(t->scratch, t->figures, t->head, t->options, &t->setup, &t->view))
        return false;
    size_t columns = t->view.columns.count, width = t->view.width;
    t->factors = PG_NEW(t->scratch, double, width);
    t->full = PG_NEW(t->scratch, double, columns *width);
    t->rest = PG_NEW(t->scratch, double, columns *width);
    t->overlap = PG_NEW(t->scratch, double, columns *width);
    t->gone = PG_NEW(t->scratch, bool, t->view.entries.count);
    t->chosen = PG_NEW(t->scratch, bool, t->view.entries.count);
    t->tests = PG_NEW(t->scratch, struct pg_test, columns);
    t->moved = PG_NEW(t->scratch, bool, columns);
    t->broad = PG_NEW(t->scratch, bool, columns);
    t->partners = PG_NEW(t->scratch, uint32_t, t->view.labels.count);
    t->partner_changes = PG_NEW(t->scratch, double, t->view.labels.count);
    t->row = PG_NEW(t->scratch, double, 2 * width);
    t->work = PG_NEW(t->scratch, double, 2 * (t->view.labels.count + t->figures->alignment->function_count + 1));
    t->forgiven = PG_NEW(t->scratch, double, columns);
    if (t->scratch->failed)
        return false;
    pg_view_sum(&t->view, NULL, t->full);
    double *inclusive = pg_row(t, t->full, pg_inclusive_column(&t->view, 0));
    for (size_t i = 0; t->view.stated && i < t->view.labels.count * width; i++)
        inclusive[i] += t->view.stated[i];
    t->base_total = t->figures->sides[0].total;
    if (isnan(t->base_total) || isnan(t->figures->sides[t->head].total))
        t->base_total = t->view.columns.items[pg_inclusive_column(&t->view, 0)].size;
    t->model = (struct pg_frame_model){.setup = &t->setup, .factors = t->factors};
    find_broad_columns(t);
    share_alpha(t);
    pg_trial_reset(t);
    return true;
}

void pg_trial_reset(struct pg_trial *t)
{
    memcpy(t->rest, t->full, t->view.columns.count * t->view.width * sizeof *t->rest);
    memset(t->gone, 0, t->view.entries.count * sizeof *t->gone);
    memset(t->moved, 0, t->view.columns.count * sizeof *t->moved);
}

void pg_trial_choose(struct pg_trial *t, uint32_t column)
{
    pg_view_choose(&t->view, column, t->gone, t->chosen);
    pg_view_sum(&t->view, t->chosen, t->overlap);
}

void pg_trial_sum_without_loners(struct pg_trial *t)
{
    for (size_t e = 0; e < t->view.entries.count; e++)
        t->chosen[e] &= t->view.frames[t->view.entries.items[e].frame].crown == PG_NONE;
    pg_view_sum(&t->view, t->chosen, t->overlap);
}

void pg_trial_take(struct pg_trial *t)
{
    for (size_t e = 0; e < t->view.entries.count; e++)
        t->gone[e] |= t->chosen[e];
    for (uint32_t c = 0; c < t->view.columns.count; c++) {
        double *rest = pg_row(t, t->rest, c);
        const double *taken = pg_row(t, t->overlap, c), *full = pg_row(t, t->full, c);
        bool changed = false;
        for (size_t j = 0; j < t->view.width; j++) {
            changed |= taken[j] != 0;
            rest[j] = rest[j] - taken[j] > 1e-12 * full[j] ? rest[j] - taken[j] : 0;
        }
        if (changed && t->view.columns.items[c].testable)
            t->tests[c] = pg_trial_test(t, c, rest);
    }
}

bool pg_trial_fit(struct pg_trial *t)
{
    const double **rows = pg_arena_resize(t->scratch, NULL, t->view.columns.count, sizeof *rows);
    if (!rows)
        return false;
    size_t count = 0;
    for (uint32_t c = 0; c < t->view.columns.count; c++) {
        const struct pg_view_column *column = &t->view.columns.items[c];
        if (column->testable && pg_is_distinct(column) && !(t->corrected && t->broad[c]))
            rows[count++] = pg_row(t, t->rest, c);
    }
    t->model.spread = t->corrected ? t->setup.frame_spread : t->setup.total_spread;
    bool ok = pg_frame_model_fit(&t->model, rows, count);
    pg_arena_free(t->scratch, (void *)rows);
    for (uint32_t c = 0; ok && c < t->view.columns.count; c++)
        if (t->view.columns.items[c].testable)
            t->tests[c] = pg_trial_test(t, c, pg_row(t, t->rest, c));
    return ok;
}

struct pg_test pg_trial_test(const struct pg_trial *t, uint32_t column, const double *row)
{
    bool raw = column == pg_inclusive_column(&t->view, 0) || (t->corrected && t->broad[column]);
    return raw ? pg_total_test(&t->setup, row) : pg_frame_test(&t->model, row);
}

double pg_trial_share(const struct pg_trial *t, uint32_t column)
{
    return column == pg_inclusive_column(&t->view, 0) ? t->total_share : t->frames_share * weight_of(t, column);
}

double pg_trial_share_at(const struct pg_trial *t, double size)
{
    return t->frames_share * weight_at(t, size);
}

double pg_trial_mean(const struct pg_trial *t, const double *row, size_t side, bool corrected)
{
    size_t first = side == 0 ? 0 : t->setup.design.base,
           count = side == 0 ? t->setup.design.base : t->setup.design.head;
    double sum = 0;
    for (size_t j = first; j < first + count; j++)
        sum += corrected ? row[j] / t->factors[j] : row[j];
    return sum / (double)count;
}

struct pg_delta pg_trial_delta(const struct pg_trial *t, const struct pg_test *test, double share, const double *row)
{
    double delta = pg_growth(test), margin = pg_test_margin(test), alpha = t->options->alpha;
    double p = test->t * delta > 0 ? pg_test_p(test) / share : 1;
    return (struct pg_delta){.base = pg_trial_mean(t, row, 0, false),
                             .head = pg_trial_mean(t, row, 1, false),
                             .delta = delta,
                             .ratio = test->base > 0 ? delta / test->base : NAN,
                             .low = delta - margin,
                             .high = delta + margin,
                             .p_adjusted = p < 1 ? p : 1,
                             .significant = alpha == 0 ? delta != 0 : p <= alpha};
}
