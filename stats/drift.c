#include "stats/drift.h"

#include "stats/tuning.h"

#include <math.h>

struct ramp {
    size_t first, from, to, end;
    double gain;           /* the sum of squares that it explains */
    double start, rise;    /* of the level */
    double mean, leverage; /* the mean of `height`, and the variance of `rise` */
};

static double height(const struct ramp *ramp, size_t commit)
{
    if (commit <= ramp->from || commit >= ramp->to)
        return commit > ramp->from;
    return (double)(commit - ramp->from) / (double)(ramp->to - ramp->from);
}

/* Weighted least squares of the level on `height`. Replaces `best` if this ramp is better. */
static void try_ramp(const struct pg_course *course, size_t from, size_t to, struct ramp *best)
{
    if (to + 1 < from + PG_LEAST_DAYS)
        return;
    struct pg_moments all = pg_course_moments(course, best->first, best->end);
    struct pg_moments slope = pg_course_moments(course, from, to), top = pg_course_moments(course, to, best->end);
    double foot = (double)from, length = (double)(to - from);
    double h = (slope.x - foot * slope.w) / length + top.w, hy = (slope.xy - foot * slope.y) / length + top.y;
    double hh = (slope.xx - 2 * foot * slope.x + foot * foot * slope.w) / (length * length) + top.w;
    double spread = hh - h * h / all.w, cross = hy - h * all.y / all.w, rise = cross / spread;
    if (rise * cross > best->gain)
        *best = (struct ramp){best->first, from,      to,        best->end, rise * cross, (all.y - rise * h) / all.w,
                              rise,        h / all.w, 1 / spread};
}

/* Tries ends at growing distances from the best step, then moves each end in turn. The gain is 0 if none fits. */
static struct ramp best_ramp(const struct pg_course *course, size_t first, size_t end)
{
    struct ramp best = {.first = first, .end = end};
    if (end - first < PG_LEAST_DAYS)
        return best;
    size_t middle = pg_course_best_step(course, first, end);
    try_ramp(course, first, end - 1, &best);
    for (size_t back = 1; back <= middle - first; back += 1 + back / 2)
        for (size_t ahead = 0; middle + ahead < end; ahead += 1 + ahead / 2)
            try_ramp(course, middle - back, middle + ahead, &best);
    for (int round = 0; round < 2 && best.gain > 0; round++) {
        for (size_t from = first; from < best.to; from++)
            try_ramp(course, from, best.to, &best);
        for (size_t to = best.from; to < end; to++)
            try_ramp(course, best.from, to, &best);
    }
    return best;
}

static bool beats(const struct ramp *ramp, double steps_gain, size_t steps, double variance)
{
    if (ramp->gain == 0)
        return false;
    /* There are many short ramps to choose from, and each is much like a step, so they must explain more. */
    double choices = (double)(ramp->end - ramp->first - 1) / (double)(ramp->to - ramp->from);
    double penalty = 1 + PG_CLEAR_T * PG_CLEAR_T / 2 * log(choices);
    variance = fmax(variance, pow(PG_CROOKEDNESS * ramp->rise / (double)steps, 2) * (steps > 1));
    /* Each further step has a place and a height, and Akaike's criterion charges two variances for each. */
    return ramp->gain - penalty * variance > steps_gain - 2 * 2 * (double)(steps - 1) * variance;
}

bool pg_ramp_beats_steps(const struct pg_course *course, const size_t *cuts, size_t steps, double variance)
{
    double steps_gain = 0;
    for (size_t i = 1; i <= steps; i++)
        steps_gain += pg_course_step_gain(course, cuts[0], cuts[i], cuts[i + 1]);
    struct ramp ramp = best_ramp(course, cuts[0], cuts[steps + 1]);
    return beats(&ramp, steps_gain, steps, variance);
}

/* Where there is little noise the commits speak for themselves, however crooked the ramp. */
static void read_off(const struct pg_course *course, double direction, struct pg_shift *drift)
{
    const double *levels = course->levels;
    double noise = PG_CLEAR_T * sqrt(course->within);
    while (drift->from > drift->first && (levels[drift->from] - levels[drift->from - 1]) * direction > noise)
        drift->from--;
    while (drift->to + 1 < drift->end && (levels[drift->to + 1] - levels[drift->to]) * direction > noise)
        drift->to++;
    drift->before = pg_course_mean(course, course->certain ? drift->from : drift->first, drift->from + 1);
    drift->after = pg_course_mean(course, drift->to, course->certain ? drift->to + 1 : drift->end);
}

/* The same ramp, fitted to the values in their own unit. */
static void refit(const struct pg_course *course, const struct ramp *ramp, struct pg_shift *drift)
{
    double rise = 0;
    for (size_t i = ramp->first; i < ramp->end; i++)
        rise += course->weights[i] * (height(ramp, i) - ramp->mean) * course->values[i] * ramp->leverage;
    double start = pg_course_mean(course, ramp->first, ramp->end) - rise * ramp->mean;
    drift->before = fmax(start, 0);
    drift->after = fmax(start + rise, 0);
}

/* Creep that slows down, as even steps do on this scale, is fitted best by a ramp that stops short. It has ended only
 * if the commits since then are clearly nearer to flat than to going on. */
static bool has_ended(const struct pg_course *course, const struct ramp *ramp, double variance)
{
    struct pg_moments m = pg_course_moments(course, ramp->to, ramp->end);
    if (ramp->to + 1 == ramp->end)
        return true;
    double spread = m.xx - m.x * m.x / m.w, slope = (m.xy - m.x * m.y / m.w) / spread;
    double rate = ramp->rise / (double)(ramp->to - ramp->from), error = sqrt(variance / spread) / fabs(rate);
    return slope / rate < fmin(0.5 - PG_CLEAR_T * error, PG_CLEAR_T * error + PG_CROOKEDNESS);
}

bool pg_find_drift(const struct pg_course *course, size_t first, size_t end, double level, struct pg_shift *drift)
{
    struct ramp ramp = best_ramp(course, first, end);
    if (ramp.gain == 0)
        return false;
    struct pg_scatter scatter = {.df = -2};
    for (size_t i = first; i < end; i++)
        pg_scatter_add(&scatter, course, i, ramp.start + ramp.rise * height(&ramp, i));
    double step_gain = pg_course_step_gain(course, first, pg_course_best_step(course, first, end), end);
    if (!beats(&ramp, step_gain, 1, pg_course_variance(course, scatter)))
        return false;

    struct pg_contrast test = pg_course_test(course, scatter, ramp.rise, ramp.leverage);
    if (!has_ended(course, &ramp, pg_course_variance(course, scatter))) {
        ramp.gain = 0;
        try_ramp(course, ramp.from, end - 1, &ramp);
    }
    /* The search for each of the two ends is worth a test for each doubling of the commits. */
    double tests = 2 * log2((double)(end - first)) * (double)course->count / (double)(end - first);
    *drift = (struct pg_shift){.gradual = true,
                               .first = first,
                               .from = ramp.from,
                               .to = ramp.to,
                               .end = end,
                               .p = test.p * tests,
                               .strength = test.strength};
    if (fabs(ramp.rise) / PG_LEAST_DAYS > PG_SURE_T * sqrt(course->roughness)) /* it is plain to see */
        read_off(course, copysign(1, ramp.rise), drift);
    else
        refit(course, &ramp, drift);
    drift->earliest = drift->from + 1;
    drift->latest = drift->to;
    drift->margin = test.margin * fabs((drift->after - drift->before) / ramp.rise);
    return drift->p <= level && pg_course_matters(course, drift->before, drift->after, ramp.from);
}
