#include "stats/frames.h"

#include "base/arena.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* All variances here are of the square root of a count, which for a Poisson count is 1/4 whatever its mean. */
static const double POISSON = 0.25;
static const double ANSCOMBE = 0.375; /* added to a count, so that this holds for small ones too */

/* The variance of a count over its mean. A timer that samples at a fixed rate gives less than 1, and bursts more. */
static const double LEAST_DISPERSION = 0.1, ASSUMED_BURSTINESS = 1.25, HIGH_BURSTINESS = 2;

/* The trend counts for at most this many times a frame's own runs, and this many degrees of freedom. */
static const double MOST_PRIOR_WEIGHT = 2, MOST_PRIOR_DF = 30;
/* A frame whose variance lies in this upper tail of what the trend allows is not pulled down to it. */
static const double OUTLYING = 0.025;
/* A frame's cost goes with machine speed to a power near 1; this is the spread of that power. */
static const double RESPONSE_SPREAD = 0.2;
/* One function strays by this much more than the trend, which also holds sums of many; from the simulation tests. */
static const double ONE_FUNCTION = 1.25;
static const double SURELY_SEEN = 10; /* samples */
enum { LEAST_ROWS_FOR_TREND = 8, ROWS_PER_TERM = 20 };

struct group {
    double mean;    /* of the corrected values */
    double root;    /* the mean of their square roots, as counts */
    double squares; /* of those roots about `root` */
    double n;
};

struct spread {
    double variance, df;
};

static double unit_of(const struct pg_setup *setup)
{
    return setup->exact ? 1 : setup->quantum;
}

static struct group group_of(const struct pg_frame_model *model, const double *row, size_t first, size_t count)
{
    double unit = unit_of(model->setup), offset = model->setup->exact ? 0 : ANSCOMBE;
    size_t runs = model->setup->design.base + model->setup->design.head;
    struct group g = {0};
    double moment = 0;
    for (size_t i = 0; i < count; i++) { /* Welford's update, which leaves equal values with no spread at all */
        double value = row[first + i] / model->factors[first + i];
        if (value <= 0 && first >= runs && row[0] >= SURELY_SEEN * unit)
            continue; /* a day before this frame existed says nothing of its noise */
        double root = sqrt((value > 0 ? value : 0) / unit + offset), step = root - g.root;
        g.mean += value;
        moment += root * g.n;
        g.root += step / ++g.n;
        g.squares += step * (root - g.root);
    }
    g.mean /= fmax(g.n, 1);
    if (first >= runs)
        g.squares = pg_squares_about_trend(g.squares, moment - g.root * g.n * (g.n - 1) / 2, g.n);
    return g;
}

static double run_df(const struct pg_frame_model *model)
{
    return (double)(model->setup->design.base + model->setup->design.head) - 2;
}

bool pg_frame_model_assumes(const struct pg_frame_model *model)
{
    return !model->setup->exact && run_df(model) < 2 && model->setup->design.days < PG_LEAST_DAYS;
}

/* Runs can agree by luck, or because they are copies. */
static double least_variance(const struct pg_frame_model *model, double root)
{
    if (model->setup->counted)
        return POISSON * LEAST_DISPERSION;
    return model->setup->exact ? 0 : 1e-8 * root * root;
}

static double assumed_variance(const struct pg_frame_model *model, double root, double spread)
{
    return (model->setup->counted ? model->burstiness * POISSON : POISSON) + spread * spread * root * root / 4;
}

/* A frame far noisier than its peers, such as one that a JIT compiles in two ways, keeps its own variance. */
static struct spread moderate(const struct pg_frame_model *model, const struct pg_prior *prior, double root,
                              struct spread own)
{
    own.variance = fmax(own.variance, least_variance(model, root));
    if (prior->df == 0)
        return own;
    double size = log(root), ratio = own.variance / pg_prior_variance(prior, size);
    if (ratio > 1 && gsl_cdf_fdist_Q(ratio, own.df, prior->df) < OUTLYING)
        return own;
    return (struct spread){pg_moderated_variance(prior, size, own.variance, own.df), own.df + prior->df};
}

/* The spread of the difference between the sides' mean roots. */
static struct spread spread_of(const struct pg_frame_model *model, double root, double squares, struct group days)
{
    const struct pg_setup *setup = model->setup;
    double df = run_df(model), both = 1 / (double)setup->design.base + 1 / (double)setup->design.head;
    if (setup->exact)
        return (struct spread){df > 0 ? squares / df * both : 0, df > 0 ? df : INFINITY};

    struct spread within = {fmax(assumed_variance(model, root, model->spread), squares), INFINITY};
    if (df >= 2)
        within = moderate(model, &model->runs, root, (struct spread){squares / df, df});
    within.variance = within.variance * both + model->uneven * root * root / 4;
    if (!setup->other_day)
        return within;
    if (days.n < PG_LEAST_DAYS) {
        double day_spread = model->spread == setup->frame_spread ? model->spread / 2 : model->spread;
        double variance = within.variance + (df >= 2 ? 2 * day_spread * day_spread * root * root / 4 : 0);
        return (struct spread){variance, within.df * pow(variance / within.variance, 2)}; /* Satterthwaite */
    }
    double day_df = days.n - 1;
    struct spread between = moderate(model, &model->days, days.root, (struct spread){days.squares / day_df, day_df});
    between.variance *= 2;
    return df < 2 || between.variance > within.variance ? between : within;
}

struct pg_test pg_frame_test(const struct pg_frame_model *model, const double *row)
{
    const struct pg_setup *setup = model->setup;
    struct pg_design d = setup->design;
    struct group base = group_of(model, row, 0, d.base), head = group_of(model, row, d.base, d.head);
    struct group days = group_of(model, row, d.base + d.head, d.days);
    struct spread spread = spread_of(model, (base.root + head.root) / 2, base.squares + head.squares, days);

    /* Borrowing is right on average over frames, but an interval is read for one: it never claims less spread than
     * the frame's own runs show. */
    double df = run_df(model), own = df > 0 ? (base.squares + head.squares) / df * (1 / base.n + 1 / head.n) : 0;
    double difference = head.root - base.root, se = sqrt(spread.variance);
    if (setup->exact && fabs(head.mean - base.mean) <= fmax(setup->quantum, 1e-12 * base.mean))
        difference = 0;
    const double exact_se = 1e-9; /* makes t rank exact differences too, above all others */
    return (struct pg_test){.base = base.mean,
                            .head = head.mean,
                            .se = fmax(se, sqrt(own)) * (base.root + head.root) * unit_of(setup),
                            .df = spread.df,
                            .t = difference / (se > 0 ? se : exact_se)};
}

static struct pg_prior fit_prior(double *sizes, double *variances, size_t count, double df)
{
    if (count < LEAST_ROWS_FOR_TREND) /* worth nothing in a test, but it says what is typical */
        return (struct pg_prior){.terms = {count > 0 ? log(gsl_stats_mean(variances, 1, count)) : 0}};
    size_t terms = count < ROWS_PER_TERM ? 2 : PG_MOST_TREND_TERMS;
    struct pg_prior prior = pg_prior_fit(sizes, variances, count, df, terms);
    /* The trend is itself estimated, from rows that overlap, so it is worth only so much. */
    prior.df = fmin(prior.df, fmin(MOST_PRIOR_DF, df * fmin((double)count / LEAST_ROWS_FOR_TREND, MOST_PRIOR_WEIGHT)));
    return prior;
}

static struct pg_prior fit_groups(const struct pg_frame_model *model, const double *const *rows, size_t count,
                                  bool days, double *sizes, double *variances)
{
    struct pg_design d = model->setup->design;
    double df = days ? (double)d.days - 1 : run_df(model);
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        struct group a = days ? group_of(model, rows[i], d.base + d.head, d.days) : group_of(model, rows[i], 0, d.base);
        struct group b = days ? (struct group){.root = a.root} : group_of(model, rows[i], d.base, d.head);
        if (a.mean <= 0 || (days ? a.n <= df : b.mean <= 0))
            continue;
        double root = (a.root + b.root) / 2;
        sizes[used] = log(root);
        variances[used++] = fmax((a.squares + b.squares) / df, least_variance(model, root));
    }
    return fit_prior(sizes, variances, used, df);
}

/* With no repeats, the sides still differ by noise in most frames. Noise goes both ways and a change mostly one, so
 * the nearer of the two quartiles shows how much there is. */
static double fit_burstiness(const struct pg_frame_model *model, const double *const *rows, size_t count, double *z)
{
    const double quartile_of_squared_normal = 0.455;
    struct pg_design d = model->setup->design;
    if (count < ROWS_PER_TERM || !model->setup->counted || model->provisional)
        return ASSUMED_BURSTINESS;
    for (size_t i = 0; i < count; i++) {
        struct group base = group_of(model, rows[i], 0, d.base), head = group_of(model, rows[i], d.base, d.head);
        double root = (base.root + head.root) / 2, both = 1 / (double)d.base + 1 / (double)d.head;
        double variance = pow(head.root - base.root, 2) / both / quartile_of_squared_normal;
        double counting = fmax(variance - model->spread * model->spread * root * root / 4, 0);
        z[i] = copysign(counting / POISSON, head.root - base.root);
    }
    gsl_sort(z, 1, count);
    return fmax(ASSUMED_BURSTINESS, fmin(-z[count / 4], z[count - 1 - count / 4]));
}

/* A machine that is half as fast is not half as fast at everything: memory, I/O and background threads each respond
 * in their own measure. What the runs' own spread of speeds does not cover of that is added to every frame. */
static double unevenness(const struct pg_frame_model *model)
{
    struct pg_design d = model->setup->design;
    double means[2] = {0, 0}, squares = 0;
    for (size_t j = 0; j < d.base + d.head; j++)
        means[j >= d.base] += log(model->factors[j]) / (double)(j < d.base ? d.base : d.head);
    for (size_t j = 0; j < d.base + d.head; j++)
        squares += pow(log(model->factors[j]) - means[j >= d.base], 2);
    double covered = squares / fmax(run_df(model), 1) * (1 / (double)d.base + 1 / (double)d.head);
    return RESPONSE_SPREAD * RESPONSE_SPREAD * fmax(pow(means[1] - means[0], 2) - covered, 0);
}

bool pg_frame_model_fit(struct pg_frame_model *model, const double *const *rows, size_t count)
{
    model->runs = model->days = (struct pg_prior){0};
    model->burstiness = ASSUMED_BURSTINESS;
    model->uneven = model->provisional ? 0 : unevenness(model);
    if (model->setup->exact)
        return true;
    struct pg_arena scratch = {0};
    double *sizes = PG_NEW(&scratch, double, 2 * count);
    if (!sizes)
        return false;
    if (run_df(model) >= 2)
        model->runs = fit_groups(model, rows, count, false, sizes, sizes + count);
    else
        model->burstiness = fit_burstiness(model, rows, count, sizes);
    if (model->setup->design.days >= PG_LEAST_DAYS)
        model->days = fit_groups(model, rows, count, true, sizes, sizes + count);
    pg_arena_release(&scratch);
    return true;
}

double pg_frame_detectable(const struct pg_frame_model *model, double size, double level)
{
    double unit = unit_of(model->setup), root = sqrt(size / unit + ANSCOMBE), grown = root;
    for (int round = 0; round < 3; round++) { /* the noise grows with the frame, and so with the answer */
        double middle = (root + grown) / 2, df = run_df(model), day_df = (double)model->setup->design.days - 1;
        double variance = pg_prior_variance(&model->runs, log(middle));
        struct group days = {.root = root, .n = day_df + 1};
        days.squares = pg_prior_variance(&model->days, log(root)) * day_df;
        struct spread spread = spread_of(model, middle, df >= 2 ? variance * df : 0, days);
        grown = root + pg_t_detectable(level, spread.df) * sqrt(spread.variance) * (df >= 2 ? ONE_FUNCTION : 1);
    }
    return (grown * grown - root * root) * unit;
}

double pg_counting_z(const struct pg_setup *setup, const struct pg_test *test)
{
    double delta = test->head - test->base;
    if (!setup->counted)
        return delta == 0 ? 0 : copysign(INFINITY, delta);
    double variance = test->base / (double)setup->design.base + test->head / (double)setup->design.head;
    return delta == 0 ? 0 : delta / sqrt(HIGH_BURSTINESS * setup->quantum * variance);
}

double pg_counting_reach(const struct pg_setup *setup, double base, double z)
{
    double scale = setup->counted ? z * z * HIGH_BURSTINESS * setup->quantum : 0;
    double half = scale / (double)setup->design.head / 2;
    return half + sqrt(half * half + scale * base * (1 / (double)setup->design.base + 1 / (double)setup->design.head));
}
