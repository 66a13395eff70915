#include "stats/changepoint_course.h"

#include "stats/mean.h"
#include "stats/moderate.h"
#include "stats/sample.h"

#include <math.h>
#include <string.h>

enum { TAMING_ROUNDS = 4 }; /* after which nothing more is pulled in */

/* Counts vary with their square root while they are small, and in proportion once they are large. The scale is
 * the one on which a value with PG_HIGH_DISPERSION and PG_SCALE_SPREAD has variance 1, whatever its size. */
static double level_of(double value, double grain)
{
    return 2 / PG_SCALE_SPREAD * asinh(PG_SCALE_SPREAD * sqrt((value / grain + PG_ANSCOMBE) / PG_HIGH_DISPERSION));
}

static double value_of(double level, double grain)
{
    return fmax(0, (pow(sinh(level * PG_SCALE_SPREAD / 2) / PG_SCALE_SPREAD, 2) * PG_HIGH_DISPERSION - PG_ANSCOMBE) *
                       grain);
}

static size_t runs_of(const struct pg_course *c, size_t commit)
{
    return c->timeline->starts[commit + 1] - c->timeline->starts[commit];
}

struct workspace {
    double grain;
    double *levels, *values; /* per run */
    double *medians;         /* per commit */
    double *spare;           /* per run */
};

/* Returns the variance of one run. A commit that lacks the function has no noise to tell of. */
static double average_runs(struct pg_course *c, const struct workspace *w)
{
    double squares = 0;
    c->within_df = 0;
    for (size_t i = 0; i < c->count; i++) {
        size_t first = c->timeline->starts[i], runs = runs_of(c, i);
        c->values[i] = pg_mean(w->values + first, runs);
        c->levels[i] = pg_mean(w->levels + first, runs);
        for (size_t r = first; r < first + runs; r++)
            squares += (w->levels[r] - c->levels[i]) * (w->levels[r] - c->levels[i]);
        c->within_df += c->values[i] > 0 ? (double)runs - 1 : 0;
    }
    return c->within_df > 0 ? squares / c->within_df : 0;
}

/* Pulls in the runs that are far from their commit's median. The spread is not a robust one on purpose: a lone
 * stall melts away in a few rounds, while a second mode that recurs stays in the noise where it belongs. */
static double tame_runs(struct pg_course *c, const struct workspace *w)
{
    const size_t *starts = c->timeline->starts;
    double variance = average_runs(c, w);
    memcpy(w->spare, w->levels, starts[c->count] * sizeof *w->spare);
    for (size_t i = 0; i < c->count; i++)
        w->medians[i] = pg_median(w->spare + starts[i], runs_of(c, i));
    for (size_t round = 0, tamed = 1; round < TAMING_ROUNDS && tamed > 0 && variance > 0; round++) {
        double reach = PG_SURE_T * sqrt(variance);
        tamed = 0;
        for (size_t i = 0; i < c->count; i++) {
            for (size_t r = starts[i]; r < starts[i + 1]; r++) {
                if (fabs(w->levels[r] - w->medians[i]) <= reach)
                    continue;
                w->levels[r] = w->medians[i] + copysign(reach, w->levels[r] - w->medians[i]);
                w->values[r] = value_of(w->levels[r], w->grain);
                tamed++;
            }
        }
        variance = average_runs(c, w);
    }
    return variance;
}

static void measure_roughness(struct pg_course *c, double *halves)
{
    size_t count = 0, kept = 0;
    for (size_t i = 1; i < c->count; i++)
        if (c->values[i] > 0 || c->values[i - 1] > 0)
            halves[count++] = pow(c->levels[i] - c->levels[i - 1], 2) / 2;
    c->roughness = c->within;
    if (count + 1 < PG_LEAST_DAYS)
        return;
    double robust = fmax(pg_median(halves, count) / PG_MEDIAN_OF_SQUARED_NORMAL, c->within), sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (halves[i] <= PG_SURE_T * PG_SURE_T * robust) {
            sum += halves[i];
            kept++;
        }
    }
    c->roughness = fmax(sum / (double)kept, c->within / 4);
    c->roughness_df = (double)kept * 2 / 3; /* neighbouring differences share a commit */
}

/* Pulls in a commit that lies far beyond both its neighbours. One beside a step lies between them. */
static void tame_commits(struct pg_course *c, double grain)
{
    for (size_t i = 1; c->count >= PG_LEAST_DAYS && i + 1 < c->count; i++) {
        double reach = PG_CLEAR_T * sqrt(fmax(c->roughness, c->within) / c->weights[i]);
        double low = fmin(c->levels[i - 1], c->levels[i + 1]), high = fmax(c->levels[i - 1], c->levels[i + 1]);
        double tamed = fmin(fmax(c->levels[i], low - reach), high + reach);
        if (tamed == c->levels[i])
            continue;
        c->spikes += c->weights[i] * pow(c->levels[i] - tamed, 2);
        c->levels[i] = tamed;
        c->values[i] = value_of(tamed, grain);
    }
}

static void add_up(struct pg_course *c)
{
    double centre = pg_mean(c->levels, c->count);
    for (size_t i = 0; i < c->count; i++) {
        double w = c->weights[i], x = (double)i, y = c->levels[i] -= centre;
        struct pg_moments m = c->sums[i];
        c->sums[i + 1] = (struct pg_moments){m.w + w,     m.x + w * x,      m.xx + w * x * x,
                                             m.y + w * y, m.xy + w * x * y, m.yy + w * y * y};
    }
}

static void measure_noise(struct pg_course *c, const struct workspace *w)
{
    double run_variance = tame_runs(c, w), inverse_runs = 0, samples = 0, present = 0;
    for (size_t i = 0; i < c->count; i++) {
        inverse_runs += 1 / (double)runs_of(c, i) / (double)c->count;
        samples += c->values[i] / w->grain;
        present += c->values[i] > 0;
        c->weights[i] = 1;
    }
    c->certain = c->timeline->untested || (c->timeline->exact && run_variance == 0);
    if (c->certain)
        return;
    samples = samples / fmax(present, 1) + PG_ANSCOMBE;
    c->size = log(samples);

    /* What a count's own noise, and a relative spread of 1, come to on this scale at this size. */
    double counting = 1 / (PG_HIGH_DISPERSION + PG_SCALE_SPREAD * PG_SCALE_SPREAD * samples),
           relative = samples * counting;
    double least =
        c->timeline->counted ? counting * PG_LEAST_DISPERSION : PG_RESOLUTION * relative; /* runs can agree by luck */
    bool measured = c->within_df + 1 >= PG_LEAST_DAYS;
    double guessed = c->timeline->exact ? 0 : (c->timeline->counted ? PG_HIGH_DISPERSION : 1) * counting;
    c->within = fmax(measured ? run_variance : 0, least) * inverse_runs;
    c->within_df = measured && run_variance > least ? c->within_df : INFINITY;
    c->assumed = fmax(fmax(run_variance, measured ? least : guessed) * inverse_runs, c->within) +
                 (c->timeline->exact ? 0 : pow(c->series->day_spread, 2) * relative);

    measure_roughness(c, w->spare);
    double between = fmax(c->roughness - c->within, 0);
    for (size_t i = 0; i < c->count; i++)
        c->weights[i] = (c->within + between) / (c->within / inverse_runs / (double)runs_of(c, i) + between);
    tame_commits(c, w->grain);
}

bool pg_course_init(struct pg_arena *arena, const struct pg_timeline *timeline, const struct pg_series *series,
                    struct pg_course *course)
{
    size_t count = timeline->commits, runs = timeline->starts[count];
    *course = (struct pg_course){.timeline = timeline,
                                 .series = series,
                                 .count = count,
                                 .values = PG_NEW(arena, double, count),
                                 .levels = PG_NEW(arena, double, count),
                                 .weights = PG_NEW(arena, double, count),
                                 .sums = PG_NEW(arena, struct pg_moments, count + 1)};
    struct pg_arena scratch = {0};
    double *memory = PG_NEW(&scratch, double, 3 * runs + count);
    bool ok = memory && !arena->failed;
    if (ok) {
        /* Where values are not counts, a hundredth of a notable function stands in for a sample. */
        double grain = timeline->counted ? timeline->quantum
                                         : PG_NOTABLE_SHARE * PG_NOTABLE_SHARE * pg_mean(timeline->totals, count);
        struct workspace w = {grain > 0 ? grain : 1, memory, memory + runs, memory + 2 * runs,
                              memory + 2 * runs + count};
        for (size_t r = 0; r < runs; r++) {
            w.values[r] = series->runs[r];
            w.levels[r] = level_of(series->runs[r], w.grain);
        }
        measure_noise(course, &w);
        add_up(course);
    }
    pg_arena_release(&scratch);
    return ok;
}

static bool is_peer(const struct pg_course *c)
{
    return c->series->has_peers && c->roughness_df > 0;
}

/* What series have in common is how much more their commits vary than their runs would explain. */
bool pg_courses_share_noise(struct pg_course *courses, size_t count)
{
    struct pg_arena scratch = {0};
    double *sizes = PG_NEW(&scratch, double, 2 * count), df = 0;
    if (!sizes)
        return false;
    double *excess = sizes + count;
    size_t peers = 0;
    for (const struct pg_course *c = courses; c < courses + count; c++) {
        if (is_peer(c)) {
            sizes[peers] = c->size;
            excess[peers++] = c->roughness / c->within;
            df += c->roughness_df;
        }
    }
    if (peers >= PG_LEAST_PEERS) {
        struct pg_prior prior = pg_prior_fit(sizes, excess, peers, df / (double)peers, 2);
        for (struct pg_course *c = courses; c < courses + count; c++) {
            if (is_peer(c)) {
                c->prior = c->within * fmax(pg_prior_variance(&prior, c->size), 1);
                c->prior_df = fmin(prior.df, fmin(PG_MOST_PRIOR_DF, df / PG_LEAST_PEERS));
            }
        }
    }
    pg_arena_release(&scratch);
    return true;
}

double pg_course_step_gain(const struct pg_course *course, size_t first, size_t at, size_t end)
{
    const struct pg_moments *a = &course->sums[first], *b = &course->sums[at], *c = &course->sums[end];
    double left = b->w - a->w, right = c->w - b->w, cross = (c->y - b->y) * left - (b->y - a->y) * right;
    return cross * cross / (left * right * (left + right));
}

size_t pg_course_best_step(const struct pg_course *course, size_t first, size_t end)
{
    size_t best = first + 1;
    double most = 0;
    for (size_t at = first + 1; at < end; at++) {
        double gain = pg_course_step_gain(course, first, at, end);
        if (gain > most) {
            most = gain;
            best = at;
        }
    }
    return best;
}

double pg_course_mean(const struct pg_course *course, size_t first, size_t end)
{
    double excess = 0;
    for (size_t i = first; i < end; i++)
        excess += course->weights[i] * (course->values[i] - course->values[first]);
    return course->values[first] + excess / pg_course_moments(course, first, end).w;
}

bool pg_course_matters(const struct pg_course *course, double before, double after, size_t at)
{
    double size = fabs(after - before);
    return size > 0 && size > course->series->least_ratio * fmin(before, after) &&
           size >= course->series->least_share * course->timeline->totals[at];
}

void pg_scatter_add(struct pg_scatter *scatter, const struct pg_course *course, size_t commit, double fitted)
{
    double residual = (course->levels[commit] - fitted) * sqrt(course->weights[commit]);
    scatter->squares += residual * residual;
    scatter->lagged += residual * scatter->last;
    scatter->last = residual;
    scatter->df++;
}

/* Peers can raise a series' variance, never lower it; and the noisier it is than they, the less they count. */
static struct pg_spread spread_of(const struct pg_course *c, struct pg_scatter scatter)
{
    double df = fmax(scatter.df, 0), own = df > 0 ? scatter.squares / df : 0;
    if (df + 2 < PG_LEAST_DAYS)
        return (struct pg_spread){fmax(own, c->assumed), PG_MOST_PRIOR_DF};
    if (c->prior_df == 0)
        return (struct pg_spread){own, df};
    if (own > c->prior)
        return (struct pg_spread){own, df + c->prior_df * c->prior / own};
    return (struct pg_spread){(own * df + c->prior * c->prior_df) / (df + c->prior_df), df + c->prior_df};
}

double pg_course_variance(const struct pg_course *course, struct pg_scatter scatter)
{
    return course->certain ? 0 : fmax(spread_of(course, scatter).variance, course->within);
}

/* A slow spell of the machine outlasts a commit, and then a mean of many commits is less sure than their number
 * suggests. */
static double persistence(struct pg_scatter scatter)
{
    if (!(scatter.squares > 0 && scatter.df > 0))
        return 1;
    /* The estimate is rough. A short series cannot afford to believe it, and a long one can afford to assume worse.
     * It also falls short, since neighbours show only part of a long spell and the fit has taken up the longest. */
    double trust = (scatter.df - PG_MOST_PRIOR_DF) / (scatter.df + PG_MOST_PRIOR_DF);
    double margin = pg_t_critical(PG_INTERVAL_TAIL, INFINITY) / sqrt(scatter.df) * trust;
    double correlation =
        fmin(fmax((scatter.lagged / scatter.squares + margin) * PG_USUAL_DISPERSION, 0), PG_MOST_CORRELATION);
    return (1 + correlation) / (1 - correlation);
}

struct pg_contrast pg_course_test(const struct pg_course *course, struct pg_scatter scatter, double difference,
                                  double leverage)
{
    if (course->certain) /* such shifts are ranked too, above all others */
        return (struct pg_contrast){.difference = difference, .strength = fabs(difference) / PG_ROUNDING};
    struct pg_spread between = spread_of(course, scatter);
    /* However persistent the noise, a mean is no less sure than one commit. */
    double stretched = fmax(leverage, fmin(leverage * persistence(scatter), 1));
    struct pg_test commits = {.se = sqrt(between.variance * stretched), .df = between.df};
    struct pg_test runs = {.se = sqrt(course->within * leverage), .df = course->within_df};
    commits.t = commits.se > 0 ? difference / commits.se : difference;
    runs.t = difference / runs.se;
    return (struct pg_contrast){.difference = difference,
                                .margin = pg_test_margin(commits.se > runs.se ? &commits : &runs),
                                .p = fmin(1, 2 * fmax(pg_test_p(&commits), pg_test_p(&runs))),
                                .strength = fabs(difference) / fmax(commits.se, runs.se)};
}
