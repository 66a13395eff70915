#include "diff/trial.h"

#include "stats/mean.h"
#include "stats/total.h"

#include <math.h>

static const double BROAD_SHARE = 0.9;
static const double TOTAL_ALPHA_SHARE = 0.4;
/* A frame's weight grows with its share of the total up to this, which is also that of any frame that a rule names. */
static const double FULL_WEIGHT_SHARE = 0.15;
/* The search may take as many steps as this many passes over the whole view, and about a second's worth more. */
static const size_t MOST_PASSES = 500, FREE_STEPS = 100000000;

static struct pg_setup setup_for(const struct pg_figures *figures, size_t head,
                                 const struct pg_compare_options *options)
{
    const struct pg_alignment *alignment = figures->alignment;
    struct pg_design d = {alignment->sides[0].run_count, alignment->sides[head].run_count,
                          options->other_day ? alignment->day_count : 0};
    double base = pg_mean(figures->sides[0].run_quanta, d.base),
           other = pg_mean(figures->sides[head].run_quanta, d.head);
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

/* They are asked only about functions on one side only, and estimated paths have none. */
static bool needs_places(const struct pg_trial *t)
{
    bool any_alone = false;
    for (size_t l = 1; l < t->view.labels.count; l++)
        any_alone |= t->view.labels.items[l].alone;
    return any_alone && !t->figures->alignment->estimated_paths;
}

static bool allocate(struct pg_trial *t)
{
    struct pg_arena *arena = t->scratch;
    size_t columns = t->view.columns.count, labels = t->view.labels.count, width = t->view.width;
    t->factors = PG_NEW(arena, double, width);
    t->full = PG_NEW(arena, double, width *columns);
    t->rest = PG_NEW(arena, double, width *columns);
    t->overlap = PG_NEW(arena, double, width *columns);
    t->own = PG_NEW(arena, double, width *labels);
    t->gone = PG_NEW(arena, bool, t->view.entries.count);
    t->tests = PG_NEW(arena, struct pg_test, columns);
    t->moved = PG_NEW(arena, bool, columns);
    t->broad = PG_NEW(arena, bool, columns);
    t->partners = PG_NEW(arena, uint32_t, labels);
    t->partner_changes = PG_NEW(arena, double, labels);
    t->frame_growth = PG_NEW(arena, double, t->view.tree.nodes.count);
    t->row = PG_NEW(arena, double, 2 * width);
    t->work = PG_NEW(arena, double, labels);
    t->caller_losses = PG_NEW(arena, struct pg_caller_loss, 2 * labels);
    t->forgiven = PG_NEW(arena, double, columns);
    return !arena->failed && pg_set_init(arena, &t->chosen, t->view.entries.count) &&
           pg_set_init(arena, &t->overlapping, columns) && pg_set_init(arena, &t->labels, labels) &&
           pg_ledger_of(arena, &t->view, PG_BY_LEAF, &t->ledgers[PG_BY_LEAF]) &&
           (!needs_places(t) || pg_ledger_of(arena, &t->view, PG_BY_PLACE, &t->ledgers[PG_BY_PLACE]));
}

bool pg_trial_start(struct pg_trial *t)
{
    t->setup = setup_for(t->figures, t->head, t->options);
    if (!pg_view_build(t->scratch, t->figures, t->head, t->options, &t->setup, &t->view) || !allocate(t))
        return false;
    size_t width = t->view.width;
    t->steps_allowed =
        FREE_STEPS + MOST_PASSES * (t->view.entries.count + t->view.tree.nodes.count + width * t->view.columns.count);
    pg_view_sum_all(&t->view, t->full);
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

/* The entry's place in t->own, or NULL. */
static double *own_place(const struct pg_trial *t, const struct pg_entry *entry)
{
    bool is_own = entry->part % 2 == 0 && t->view.frames[entry->frame].crown == PG_NONE;
    return is_own ? pg_row(t, t->own, entry->part / 2) + entry->run : NULL;
}

void pg_trial_reset_own(struct pg_trial *t)
{
    memset(t->own, 0, t->view.labels.count * t->view.width * sizeof *t->own);
    for (size_t e = 0; e < t->view.entries.count; e++) {
        double *own = own_place(t, &t->view.entries.items[e]);
        if (own)
            *own += t->view.entries.items[e].value;
    }
}

void pg_trial_reset(struct pg_trial *t)
{
    memcpy(t->rest, t->full, t->view.columns.count * t->view.width * sizeof *t->rest);
    memset(t->gone, 0, t->view.entries.count * sizeof *t->gone);
    memset(t->moved, 0, t->view.columns.count * sizeof *t->moved);
    for (size_t by = 0; by < PG_LEDGER_KEYS; by++)
        pg_ledger_reset(&t->ledgers[by]);
    pg_trial_reset_own(t);
    t->round++;
}

void pg_trial_choose(struct pg_trial *t, uint32_t column)
{
    t->steps += pg_view_choose(&t->view, column, t->gone, &t->chosen);
    t->steps += pg_view_sum(&t->view, &t->chosen, t->overlap, &t->overlapping);
}

void pg_trial_drop_loners(struct pg_trial *t)
{
    bool any = false;
    PG_FOR_SET (e, &t->chosen) {
        if (t->view.frames[t->view.entries.items[e].frame].crown != PG_NONE) {
            pg_set_remove(&t->chosen, e);
            any = true;
        }
    }
    if (any)
        t->steps += pg_view_sum(&t->view, &t->chosen, t->overlap, &t->overlapping);
}

static void take_entry(struct pg_trial *t, uint32_t e)
{
    const struct pg_entry *entry = &t->view.entries.items[e];
    double *own = own_place(t, entry);
    t->gone[e] = true;
    for (size_t by = 0; by < PG_LEDGER_KEYS; by++)
        pg_ledger_take(&t->ledgers[by], e, entry->value);
    if (own)
        *own = pg_less(*own, entry->value, pg_row(t, t->full, entry->part)[entry->run]);
}

void pg_trial_take(struct pg_trial *t)
{
    PG_FOR_SET (e, &t->chosen)
        take_entry(t, e);
    PG_FOR_SET (c, &t->overlapping) {
        double *rest = pg_row(t, t->rest, c);
        const double *taken = pg_row(t, t->overlap, c), *full = pg_row(t, t->full, c);
        for (size_t j = 0; j < t->view.width; j++)
            rest[j] = pg_less(rest[j], taken[j], full[j]);
        if (t->view.columns.items[c].testable)
            t->tests[c] = pg_trial_test(t, c, rest);
    }
    t->round++;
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
    t->frame_growth_holds = false;
    t->round++;
    for (uint32_t c = 0; ok && c < t->view.columns.count; c++)
        if (t->view.columns.items[c].testable)
            t->tests[c] = pg_trial_test(t, c, pg_row(t, t->rest, c));
    return ok;
}

const double *pg_trial_frame_growth(struct pg_trial *t)
{
    const struct pg_view *view = &t->view;
    struct pg_design d = t->setup.design;
    if (t->frame_growth_holds)
        return t->frame_growth;
    double *growth = memset(t->frame_growth, 0, view->tree.nodes.count * sizeof *growth);
    for (size_t e = 0; e < view->entries.count && view->entries.items[e].run < d.base + d.head; e++)
        growth[view->entries.items[e].frame] +=
            view->entries.items[e].value * pg_trial_weight(t, view->entries.items[e].run);
    for (size_t f = view->tree.nodes.count; f-- > 1;)
        growth[view->tree.nodes.items[f].parent] += growth[f];
    t->frame_growth_holds = true;
    return growth;
}

void pg_trial_tally(struct pg_trial *t, uint32_t label, double amount)
{
    t->work[label] = amount + (pg_set_has(&t->labels, label) ? t->work[label] : 0);
    pg_set_add(&t->labels, label);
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
