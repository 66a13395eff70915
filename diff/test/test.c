#include "diff/test/test.h"

#include "stats/mean.h"
#include "stats/total.h"

#include <math.h>

static const struct pg_quantity *quantity_of(const struct pg_tests *t, uint32_t quantity)
{
    return &t->measure->quantities.items[quantity];
}

static double size_of(const struct pg_quantity *q)
{
    return (q->measured.base + q->measured.head) / 2;
}

static double weight_at(const struct pg_tests *t, double size)
{
    return fmin(size / t->measure->tree->total, PG_FULL_WEIGHT_SHARE);
}

static bool is_edited(const struct pg_tests *t, const struct pg_quantity *q)
{
    return t->edited && q->function != PG_NONE && t->edited[q->function];
}

/* What the user singled out counts as large. */
static double weight_of(const struct pg_tests *t, const struct pg_quantity *q)
{
    return (q->tag != 0 ? PG_FULL_WEIGHT_SHARE : weight_at(t, size_of(q))) * (is_edited(t, q) ? t->edited_factor : 1);
}

static bool is_raw(const struct pg_tests *t, uint32_t quantity)
{
    return quantity == PG_TOTAL || (t->speed->corrected && quantity_of(t, quantity)->broad);
}

/* Quantities that nearly repeat one another, like a chain of single calls, pay for little more than one test. Edited
 * functions are the likeliest to be slower, and together get no less than all the others. */
static void share_alpha(struct pg_tests *t, const struct pg_tags *tags, const struct pg_test_options *options)
{
    const struct pg_measure *m = t->measure;
    double sums[2] = {0, 0};
    for (const struct pg_quantity *q = m->quantities.items; q < m->quantities.items + m->quantities.count; q++)
        if (q->testable && 2 * size_of(q) >= tags->least_share[q->tag] * m->tree->total)
            sums[is_edited(t, q)] += weight_of(t, q) * q->novelty;
    t->edited_factor = sums[1] > 0 ? fmax(sums[0] / sums[1], 1) : 1;
    double weights = sums[0] + sums[1] * t->edited_factor;
    t->total_share = options->alpha_share * PG_TOTAL_ALPHA;
    t->frames_share =
        (options->alpha_share - (options->total_judged ? t->total_share : 0)) / fmax(weights, PG_FULL_WEIGHT_SHARE);
}

/* Each link of a chain of single calls would teach the same lesson again. */
static bool learn_noise(struct pg_tests *t)
{
    const struct pg_measure *m = t->measure;
    struct pg_arena scratch = {0};
    const double **rows = PG_NEW(&scratch, const double *, m->quantities.count);
    size_t count = 0;
    for (uint32_t q = 0; rows && q < m->quantities.count; q++)
        if (quantity_of(t, q)->testable && 2 * quantity_of(t, q)->novelty > 1 && !is_raw(t, q))
            rows[count++] = pg_row_of(m, q);
    bool ok = rows && pg_frame_model_fit(&t->model, rows, count);
    pg_arena_release(&scratch);
    return ok;
}

bool pg_test_all(struct pg_arena *arena, const struct pg_measure *measure, const struct pg_speed *speed,
                 const struct pg_setup *setup, const struct pg_tags *tags, const struct pg_test_options *options,
                 struct pg_tests *t)
{
    struct pg_test *tests = PG_NEW(arena, struct pg_test, measure->quantities.count);
    bool evened = speed->corrected || setup->pairing == PG_PAIRED;
    *t = (struct pg_tests){
        .measure = measure,
        .speed = speed,
        .setup = setup,
        .model = {setup, speed->factors, .spread = evened ? setup->frame_spread : setup->total_spread},
        .alpha = options->alpha,
        .edited = options->edited,
        .edited_factor = 1,
        .of = tests};
    if (!tests || !learn_noise(t))
        return false;
    share_alpha(t, tags, options);
    for (uint32_t q = 0; q < measure->quantities.count; q++) {
        if (q == PG_TOTAL || quantity_of(t, q)->testable)
            tests[q] = pg_test_row(t, q, pg_row_of(measure, q));
        t->count += quantity_of(t, q)->testable;
    }
    return true;
}

struct pg_test pg_test_row(const struct pg_tests *t, uint32_t quantity, const double *row)
{
    return is_raw(t, quantity) ? pg_total_test(t->setup, row) : pg_frame_test(&t->model, row);
}

double pg_share_of(const struct pg_tests *t, uint32_t quantity)
{
    return quantity == PG_TOTAL ? t->total_share : t->frames_share * weight_of(t, quantity_of(t, quantity));
}

double pg_share_at(const struct pg_tests *t, double size)
{
    return t->frames_share * weight_at(t, size);
}

bool pg_is_significant(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test)
{
    if (t->alpha == 0 || test->se == 0)
        return test->t * pg_growth(test) > 0;
    return test->t * pg_growth(test) > 0 && fabs(test->t) > 1 && pg_test_p(test) <= t->alpha * pg_share_of(t, quantity);
}

double pg_borrowed(const struct pg_tests *t, uint32_t quantity)
{
    const double *row = pg_row_of(t->measure, quantity);
    struct pg_cost measured = quantity_of(t, quantity)->measured;
    struct pg_design d = t->setup->design;
    double base = pg_mean(row, d.base) - measured.base;
    double head = (pg_mean(row + d.base, d.head) - measured.head) / t->speed->ratio;
    return fabs(fmin(base, head)) > PG_RESOLUTION * measured.base ? fmin(base, head) : 0;
}

double pg_base_of(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test)
{
    double base = test->base - pg_borrowed(t, quantity);
    return base > PG_ROUNDING * test->base ? base : 0;
}

bool pg_exceeds(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test, double ratio, double share)
{
    double growth = pg_growth(test), slack = 1 + sqrt(PG_ROUNDING * PG_RESOLUTION); /* exactly 10% is not over 10% */
    return isfinite(ratio) && growth > 0 && growth * slack >= share * t->measure->base_total &&
           growth > ratio * pg_base_of(t, quantity, &t->of[quantity]) * slack;
}

struct pg_delta pg_delta_of(const struct pg_tests *t, uint32_t quantity, const struct pg_test *test, const double *row)
{
    struct pg_design d = t->setup->design;
    double delta = pg_growth(test), margin = pg_test_margin(test), base = pg_base_of(t, quantity, test);
    double p = test->t * delta > 0 ? pg_test_p(test) / pg_share_of(t, quantity) : 1, extra = pg_borrowed(t, quantity);
    return (struct pg_delta){.base = fmax(pg_mean(row, d.base) - extra, 0),
                             .head = fmax(pg_mean(row + d.base, d.head) - extra * t->speed->ratio, 0),
                             .delta = delta,
                             .ratio = base > 0 ? delta / base : NAN,
                             .low = delta - margin,
                             .high = delta + margin,
                             .p_adjusted = p < 1 ? p : 1,
                             .significant = t->alpha == 0 ? delta != 0 : p <= t->alpha};
}

struct pg_cost pg_means_of(const struct pg_tests *t, const double *row)
{
    struct pg_design d = t->setup->design;
    double sums[2] = {0, 0};
    for (size_t j = 0; j < d.base + d.head; j++)
        sums[j >= d.base] += row[j] / t->speed->factors[j];
    return (struct pg_cost){sums[0] / (double)d.base, sums[1] / (double)d.head};
}
