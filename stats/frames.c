/* All variances here are of the square root of a count. */
#include "stats/frames.h"

#include "base/arena.h"
#include "stats/sample.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static double unit_of(const struct pg_setup *setup)
{
    return setup->exact ? 1 : setup->quantum;
}

static double root_of(const struct pg_setup *setup, double value)
{
    return sqrt((value > 0 ? value : 0) / unit_of(setup) + (setup->exact ? 0 : PG_ANSCOMBE));
}

static struct pg_samples samples_of(const struct pg_frame_model *model, const double *row)
{
    return pg_samples_of(model->setup, row, model->factors, root_of, model->setup->pairing == PG_PAIRED);
}

static double run_df(const struct pg_frame_model *model)
{
    struct pg_design d = model->setup->design;
    return model->setup->pairing == PG_PAIRED ? (double)d.base - 1 : (double)(d.base + d.head) - 2;
}

/* The variance of the difference of the sides' means, if that of one run is 1. */
static double leverage(const struct pg_frame_model *model)
{
    return 1 / (double)model->setup->design.base + 1 / (double)model->setup->design.head;
}

/* What a relative spread of the value comes to in its root. */
static double variance_from(double spread, double root)
{
    return spread * spread * root * root / 4;
}

bool pg_frame_model_assumes(const struct pg_frame_model *model)
{
    return !model->setup->exact && run_df(model) < 2 && model->setup->design.days < PG_LEAST_DAYS;
}

static double least_variance(const struct pg_frame_model *model, double root)
{
    if (model->setup->counted)
        return PG_POISSON * PG_LEAST_DISPERSION;
    return model->setup->exact ? 0 : PG_RESOLUTION * root * root;
}

/* A frame far noisier than its peers, such as one that a JIT compiles in two ways, keeps its own variance. */
static struct pg_spread moderate(const struct pg_frame_model *model, const struct pg_prior *prior, double root,
                                 double squares, double df)
{
    struct pg_spread own = {fmax(squares / df, least_variance(model, root)), df};
    if (prior->df == 0)
        return own;
    double size = log(root), ratio = own.variance / pg_prior_variance(prior, size);
    if (ratio > 1 && gsl_cdf_fdist_Q(ratio, df, prior->df) < PG_INTERVAL_TAIL)
        return own;
    return (struct pg_spread){pg_moderated_variance(prior, size, own.variance, df), df + prior->df};
}

/* The spread of the difference between the sides' mean roots, from `squares` on `df` degrees of freedom. */
static struct pg_spread spread_of(const struct pg_frame_model *model, double root, double squares, double df,
                                  const struct pg_sample *days)
{
    const struct pg_setup *setup = model->setup;
    if (setup->exact)
        return (struct pg_spread){df > 0 ? squares / df * leverage(model) : 0, df > 0 ? df : INFINITY};
    double assumed = (setup->counted ? model->dispersion : 1) * PG_POISSON + variance_from(model->spread, root);
    struct pg_spread within = df >= 2 ? moderate(model, &model->runs, root, squares, df)
                                      : (struct pg_spread){fmax(assumed, squares), INFINITY};
    within.variance = within.variance * leverage(model) + variance_from(sqrt(model->uneven), root);
    if (setup->pairing != PG_STORED)
        return within;
    if (days->n < PG_LEAST_DAYS) /* part of a corrected frame's spread is there between runs already */
        return pg_spread_across_days(
            within, NULL,
            variance_from(model->spread == setup->frame_spread ? model->spread / 2 : model->spread, root));
    struct pg_spread day = moderate(model, &model->days, days->level, days->squares, days->n - 1);
    return pg_spread_across_days(within, &day, 0);
}

/* Code that got dearer often got more variable too, and that spread must not excuse it. So if every run of one side
 * lies above every run of the other, the gap between them is also held against the spread of the lower side alone.
 * Noise leaves such a gap far more rarely than it moves the means by as much. */
static struct pg_test test_gap(const struct pg_frame_model *model, const struct pg_samples *s)
{
    bool rose = s->head.level > s->base.level;
    const struct pg_sample *lower = rose ? &s->base : &s->head, *upper = rose ? &s->head : &s->base;
    if (model->setup->exact || fmin(lower->n, upper->n) < PG_LEAST_DAYS || upper->least <= lower->most)
        return (struct pg_test){.df = 1};
    struct pg_spread spread = spread_of(model, lower->level, lower->squares, lower->n - 1, &s->days);
    return (struct pg_test){.df = spread.df,
                            .t = (upper->least - lower->most) / sqrt(spread.variance) * (rose ? 1 : -1)};
}

struct pg_test pg_frame_test(const struct pg_frame_model *model, const double *row)
{
    struct pg_samples s = samples_of(model, row);
    struct pg_spread spread = spread_of(model, (s.base.level + s.head.level) / 2, s.squares, s.df, &s.days);
    double difference = pg_is_rounding(model->setup, &s) ? 0 : s.head.level - s.base.level, se = sqrt(spread.variance);
    /* Borrowing is right on average over frames, but an interval is read for one: it never claims less spread than
     * the frame's own runs show. */
    double own = s.df > 0 ? s.squares / s.df * leverage(model) : 0;
    struct pg_test test = {.base = s.base.mean,
                           .head = s.head.mean,
                           .se = fmax(se, sqrt(own)) * (s.base.level + s.head.level) * unit_of(model->setup),
                           .df = spread.df,
                           .t = difference / (se > 0 ? se : PG_ROUNDING)}; /* exact differences rank above all others */
    struct pg_test gap = test_gap(model, &s);
    if (fabs(gap.t) > fabs(test.t) && pg_t_tail(fabs(gap.t), gap.df) < pg_test_p(&test)) {
        test.t = gap.t;
        test.df = gap.df;
    }
    return test;
}

static struct pg_prior fit_prior(double *sizes, double *variances, size_t count, double df)
{
    if (count < PG_LEAST_PEERS) /* worth nothing in a test, but it says what is typical */
        return (struct pg_prior){.terms = {count > 0 ? log(gsl_stats_mean(variances, 1, count)) : 0}};
    size_t terms = count / PG_LEAST_PEERS < PG_MOST_TREND_TERMS ? 2 : PG_MOST_TREND_TERMS;
    struct pg_prior prior = pg_prior_fit(sizes, variances, count, df, terms);
    /* The trend comes from the same runs, so it is worth no more than twice what they say of the frame itself. */
    prior.df = fmin(prior.df, fmin(PG_MOST_PRIOR_DF, df * fmin((double)count / PG_LEAST_PEERS, 2)));
    return prior;
}

/* `sizes` has room for two values a row. */
static struct pg_prior fit_trend(const struct pg_frame_model *model, const double *const *rows, size_t count, bool days,
                                 double *sizes)
{
    double df = days ? (double)model->setup->design.days - 1 : run_df(model), *variances = sizes + count;
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        struct pg_samples s = samples_of(model, rows[i]);
        if (days ? s.days.mean <= 0 || s.days.n <= df : s.base.mean <= 0 || s.head.mean <= 0)
            continue;
        double root = days ? s.days.level : (s.base.level + s.head.level) / 2;
        sizes[used] = log(root);
        variances[used++] = fmax((days ? s.days.squares : s.squares) / df, least_variance(model, root));
    }
    return fit_prior(sizes, variances, used, df);
}

/* With no repeats, the sides still differ by noise in most frames. Noise goes both ways and a change mostly one, so
 * the nearer of the two quartiles shows how much there is. */
static double fit_dispersion(const struct pg_frame_model *model, const double *const *rows, size_t count, double *z)
{
    if (count / 2 < PG_LEAST_PEERS || !model->setup->counted)
        return PG_USUAL_DISPERSION;
    for (size_t i = 0; i < count; i++) {
        struct pg_samples s = samples_of(model, rows[i]);
        double difference = s.head.level - s.base.level, root = (s.base.level + s.head.level) / 2;
        double variance = difference * difference / leverage(model) / PG_MEDIAN_OF_SQUARED_NORMAL;
        z[i] = copysign(fmax(variance - variance_from(model->spread, root), 0) / PG_POISSON, difference);
    }
    gsl_sort(z, 1, count);
    return fmax(PG_USUAL_DISPERSION, fmin(-z[count / 4], z[count - 1 - count / 4]));
}

/* What the runs' own spread of speeds does not cover of PG_RESPONSE_SPREAD is added to every frame. */
static double unevenness(const struct pg_frame_model *model)
{
    struct pg_design d = model->setup->design;
    double means[2] = {0, 0}, squares = 0;
    for (size_t j = 0; j < d.base + d.head; j++)
        means[j >= d.base] += log(model->factors[j]) / (double)(j < d.base ? d.base : d.head);
    for (size_t j = 0; j < d.base + d.head; j++)
        squares += pow(log(model->factors[j]) - means[j >= d.base], 2);
    double covered = squares / fmax(run_df(model), 1) * leverage(model);
    return PG_RESPONSE_SPREAD * PG_RESPONSE_SPREAD * fmax(pow(means[1] - means[0], 2) - covered, 0);
}

bool pg_frame_model_fit(struct pg_frame_model *model, const double *const *rows, size_t count)
{
    model->runs = model->days = (struct pg_prior){0};
    model->dispersion = PG_USUAL_DISPERSION;
    model->uneven = unevenness(model);
    if (model->setup->exact)
        return true;
    struct pg_arena scratch = {0};
    double *room = PG_NEW(&scratch, double, 2 * count);
    if (!room)
        return false;
    if (run_df(model) >= 2)
        model->runs = fit_trend(model, rows, count, false, room);
    else
        model->dispersion = fit_dispersion(model, rows, count, room);
    if (model->setup->design.days >= PG_LEAST_DAYS)
        model->days = fit_trend(model, rows, count, true, room);
    pg_arena_release(&scratch);
    return true;
}

double pg_frame_detectable(const struct pg_frame_model *model, double size, double level)
{
    double root = root_of(model->setup, size), grown = root, df = run_df(model);
    struct pg_sample days = {.n = (double)model->setup->design.days, .level = root};
    days.squares = pg_prior_variance(&model->days, log(root)) * (days.n - 1);
    for (int round = 0; round < 3; round++) { /* the noise grows with the frame, and so with the answer */
        double middle = (root + grown) / 2, variance = pg_prior_variance(&model->runs, log(middle));
        struct pg_spread spread = spread_of(model, middle, df >= 2 ? variance * df : 0, df, &days);
        /* The trend also holds sums of many functions, which are steadier than any one of them. */
        grown = root + pg_t_detectable(level, spread.df) * sqrt(spread.variance) * (df >= 2 ? PG_USUAL_DISPERSION : 1);
    }
    return (grown * grown - root * root) * unit_of(model->setup);
}

double pg_counting_z(const struct pg_setup *setup, const struct pg_test *test)
{
    double delta = test->head - test->base;
    if (!setup->counted)
        return delta == 0 ? 0 : copysign(INFINITY, delta);
    double variance = test->base / (double)setup->design.base + test->head / (double)setup->design.head;
    return delta == 0 ? 0 : delta / sqrt(PG_HIGH_DISPERSION * setup->quantum * variance);
}

double pg_counting_reach(const struct pg_setup *setup, double base, double z)
{
    double scale = setup->counted ? z * z * PG_HIGH_DISPERSION * setup->quantum : 0;
    double half = scale / (double)setup->design.head / 2;
    return half + sqrt(half * half + scale * base * (1 / (double)setup->design.base + 1 / (double)setup->design.head));
}
