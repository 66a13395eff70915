#include "stats/sample.h"

#include <math.h>

/* Welford's update, which leaves equal values with no spread at all. */
static void add(struct pg_sample *s, double value, double level)
{
    double step = level - s->level;
    s->least = s->n == 0 || level < s->least ? level : s->least;
    s->most = s->n == 0 || level > s->most ? level : s->most;
    s->n++;
    s->mean += value;
    s->level += step / s->n;
    s->squares += step * (level - s->level);
}

static double value_at(const double *row, const double *factors, size_t run)
{
    return factors ? row[run] / factors[run] : row[run];
}

/* A steady trend over the days is creep, not noise. `moment` is the sum of each level times its position. */
static double squares_about_trend(const struct pg_sample *s, double moment)
{
    if (s->n < PG_LEAST_DAYS || !(s->squares > 0))
        return s->squares;
    moment -= s->level * s->n * (s->n - 1) / 2;
    double trend = fmin(moment * moment / (s->n * (s->n * s->n - 1) / 12), s->squares);
    double variance = (s->squares - trend) / (s->n - 2);
    bool clear = pg_t_tail(sqrt(trend / variance), s->n - 2) < pg_t_tail(PG_CLEAR_T, INFINITY);
    return clear ? variance * (s->n - 1) : s->squares;
}

static struct pg_sample days_of(const struct pg_setup *setup, const double *row, const double *factors, pg_scale *scale)
{
    struct pg_sample days = {0};
    double moment = 0;
    for (size_t j = setup->design.base + setup->design.head; j < pg_design_width(setup->design); j++) {
        if (row[j] <= 0 && row[0] >= PG_TELLING_SAMPLES * setup->quantum)
            continue; /* a day before this code existed says nothing of its noise */
        double value = value_at(row, factors, j), level = scale(setup, value);
        moment += level * days.n;
        add(&days, value, level);
    }
    days.mean /= fmax(days.n, 1);
    days.squares = squares_about_trend(&days, moment);
    return days;
}

struct pg_samples pg_samples_of(const struct pg_setup *setup, const double *row, const double *factors, pg_scale *scale,
                                bool paired)
{
    struct pg_design d = setup->design;
    struct pg_samples s = {.days = days_of(setup, row, factors, scale)};
    struct pg_sample rounds = {0};
    for (size_t j = 0; j < d.base + d.head; j++) {
        double value = value_at(row, factors, j), level = scale(setup, value);
        add(j < d.base ? &s.base : &s.head, value, level);
        if (paired && j >= d.base)
            add(&rounds, 0, level - scale(setup, value_at(row, factors, j - d.base)));
    }
    s.base.mean /= s.base.n;
    s.head.mean /= s.head.n;
    s.squares = paired ? rounds.squares / 2 : s.base.squares + s.head.squares;
    s.df = paired ? rounds.n - 1 : s.base.n + s.head.n - 2;
    return s;
}

struct pg_spread pg_spread_across_days(struct pg_spread within, const struct pg_spread *day, double assumed)
{
    if (day)
        return isinf(within.df) || 2 * day->variance > within.variance ? (struct pg_spread){2 * day->variance, day->df}
                                                                       : within;
    if (isinf(within.df))
        return within;
    double variance = within.variance + 2 * assumed;
    return (struct pg_spread){variance, within.df * pow(variance / within.variance, 2)}; /* Satterthwaite */
}

bool pg_is_rounding(const struct pg_setup *setup, const struct pg_samples *s)
{
    return setup->exact && fabs(s->head.mean - s->base.mean) <= fmax(setup->quantum, PG_ROUNDING * s->base.mean);
}
