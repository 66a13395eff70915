/* A series is cut wherever it might step, and the cuts that do not stand a test are taken out again, the weakest
 * first. Starting from too many cuts keeps one step from hiding another by passing for noise. What is left is a
 * staircase; where a ramp fits as well, it is a drift. */
#include "stats/changepoint.h"

#include "stats/drift.h"
#include "stats/setup.h"

#include <math.h>

enum { MOST_STEPS_IN_RAMP = 6 }; /* that are tried together; a longer ramp is found through its parts */

/* A series' level is split as the gate's is: the one test of a drift gets the total's part, the steps the rest. */
#define DRIFT_SHARE PG_TOTAL_ALPHA

struct staircase {
    const struct pg_course *course;
    /* Stair i holds the commits from cuts[i] up to cuts[i + 1]; step i lies at cuts[i], for i from 1 to `steps`. */
    size_t *cuts, steps;
    struct pg_scatter *scatters; /* per stair */
    struct pg_contrast *tests;   /* per step, with p corrected for the search */
    double *means;               /* per stair, in the metric's unit */
    bool *marks;                 /* per commit */
    double variance;
};

/* The best step within each window about each commit: one that is soon undone hardly shows in the whole. */
static size_t likeliest_cut(const struct pg_course *course, size_t first, size_t end)
{
    size_t best = 0;
    double most = PG_SURE_T * PG_SURE_T * fmax(course->roughness, course->within);
    for (size_t reach = 1; reach < 2 * (end - first); reach *= 2) {
        for (size_t at = first + 1; at < end; at++) {
            double gain = pg_course_step_gain(course, at - first > reach ? at - reach : first, at,
                                              end - at > reach ? at + reach : end);
            if (gain > most) {
                most = gain;
                best = at;
            }
        }
    }
    return best;
}

static bool differs(const struct pg_course *course, size_t a, size_t b)
{
    double rounding = course->timeline->exact ? course->timeline->quantum : 0;
    return fabs(course->values[a] - course->values[b]) > fmax(rounding, PG_ROUNDING * course->values[a]);
}

/* Works from the left, with the ends of the stretches still to do stacked at the far end of `cuts`. */
static void cut_freely(struct staircase *s)
{
    const struct pg_course *course = s->course;
    size_t *cuts = s->cuts, done = 0, pending = course->count;
    cuts[0] = 0;
    cuts[pending] = course->count;
    for (size_t i = 1; course->certain && i < course->count; i++)
        if (differs(course, cuts[done], i))
            cuts[++done] = i;
    while (pending <= course->count) {
        size_t cut = course->certain ? 0 : likeliest_cut(course, cuts[done], cuts[pending]);
        if (cut)
            cuts[--pending] = cut;
        else
            cuts[++done] = cuts[pending++];
    }
    s->steps = done - 1;
}

static struct pg_scatter joined(struct pg_scatter a, struct pg_scatter b)
{
    return (struct pg_scatter){a.squares + b.squares, a.df + b.df, a.lagged + b.lagged, 0};
}

static struct pg_scatter measure_stairs(struct staircase *s)
{
    struct pg_scatter all = {0};
    for (size_t i = 0; i <= s->steps; i++) {
        struct pg_moments m = pg_course_moments(s->course, s->cuts[i], s->cuts[i + 1]);
        s->means[i] = pg_course_mean(s->course, s->cuts[i], s->cuts[i + 1]);
        s->scatters[i] = (struct pg_scatter){.df = s->means[i] > 0 ? -1 : 0};
        for (size_t commit = s->cuts[i]; s->means[i] > 0 && commit < s->cuts[i + 1]; commit++)
            pg_scatter_add(&s->scatters[i], s->course, commit, m.y / m.w);
        all = joined(all, s->scatters[i]);
    }
    return all;
}

static struct pg_contrast test_step(const struct staircase *s, size_t i, struct pg_scatter scatter)
{
    const struct pg_course *course = s->course;
    size_t first = s->cuts[i - 1], at = s->cuts[i], end = s->cuts[i + 1];
    struct pg_moments left = pg_course_moments(course, first, at), right = pg_course_moments(course, at, end);
    struct pg_scatter local = joined(s->scatters[i - 1], s->scatters[i]);
    if (local.df > PG_LEAST_DAYS && local.squares * scatter.df > 2 * scatter.squares * local.df)
        scatter = local; /* these commits are noisier than the rest */
    if (at - first <= 2 || end - at <= 2)
        scatter.squares += course->spikes; /* so short a stair may rest on one more outlier */
    struct pg_contrast test =
        pg_course_test(course, scatter, right.y / right.w - left.y / left.w, 1 / left.w + 1 / right.w);
    test.p *= (double)(course->count - 1) * (s->steps > 1 ? PG_BOUNDED_TESTS : 1) / (1 - DRIFT_SHARE);
    return test;
}

/* Drops each failing step that is weaker than its failing neighbours. False if all stand. */
static bool drop_weak_steps(struct staircase *s)
{
    for (size_t i = 1; i <= s->steps && !s->course->certain; i++)
        s->cuts[i] = pg_course_best_step(s->course, s->cuts[i - 1], s->cuts[i + 1]);
    struct pg_scatter scatter = measure_stairs(s);
    s->variance = pg_course_variance(s->course, scatter);
    for (size_t i = 1; i <= s->steps; i++) {
        s->tests[i] = test_step(s, i, scatter);
        s->marks[i] = !(s->tests[i].p <= s->course->series->level);
    }
    size_t kept = 0, steps = s->steps;
    for (size_t i = 1; i <= steps; i++) {
        double strength = s->tests[i].strength;
        bool waits = (i > 1 && s->marks[i - 1] && s->tests[i - 1].strength <= strength) ||
                     (i < steps && s->marks[i + 1] && s->tests[i + 1].strength < strength);
        if (!s->marks[i] || waits)
            s->cuts[++kept] = s->cuts[i];
    }
    s->cuts[kept + 1] = s->course->count;
    s->steps = kept;
    return kept < steps;
}

static bool rises(const struct staircase *s, size_t step)
{
    return s->tests[step].difference > 0;
}

/* Whether a ramp fits better than some row of steps, all in one direction, that includes this one. */
static bool is_gradual(const struct staircase *s, size_t step)
{
    for (size_t low = step; low >= 1 && step - low < MOST_STEPS_IN_RAMP && rises(s, low) == rises(s, step); low--)
        for (size_t high = step;
             high <= s->steps && high - low < MOST_STEPS_IN_RAMP && rises(s, high) == rises(s, step); high++)
            if (pg_ramp_beats_steps(s->course, s->cuts + low - 1, high - low + 1, s->variance))
                return true;
    return false;
}

static struct pg_shift describe_step(const struct staircase *s, size_t i)
{
    const struct pg_course *course = s->course;
    const struct pg_contrast *test = &s->tests[i];
    size_t first = s->cuts[i - 1], at = s->cuts[i], end = s->cuts[i + 1];
    struct pg_shift step = {.first = first,
                            .from = at - 1,
                            .to = at,
                            .end = end,
                            .earliest = at,
                            .latest = at,
                            .before = s->means[i - 1],
                            .after = s->means[i],
                            .p = test->p,
                            .strength = test->strength};
    step.margin = test->margin * fabs((step.after - step.before) / test->difference);
    double enough = pg_course_step_gain(course, first, at, end) - PG_CLEAR_T * PG_CLEAR_T * s->variance;
    for (size_t other = first + 1; other < end && !course->certain; other++) {
        if (pg_course_step_gain(course, first, other, end) > enough) {
            step.earliest = other < step.earliest ? other : step.earliest;
            step.latest = other > step.latest ? other : step.latest;
        }
    }
    return step;
}

/* The stair, from `low` to `high`, after which the staircase turns back by more than the limits; else `high`. */
static size_t turning_stair(const struct staircase *s, size_t low, size_t high)
{
    size_t extreme = low;
    double direction = 0;
    for (size_t i = low + 1; i <= high; i++) {
        double move = s->means[i] - s->means[extreme];
        if (move * direction > 0) {
            extreme = i;
        } else if (pg_course_matters(s->course, s->means[extreme], s->means[i], s->cuts[extreme])) {
            if (direction != 0)
                return extreme;
            direction = move;
            extreme = i;
        }
    }
    return high;
}

static bool add_drifts(struct pg_arena *arena, const struct staircase *s, size_t low, size_t high,
                       struct pg_shifts *shifts)
{
    do {
        size_t turn = turning_stair(s, low, high);
        struct pg_shift drift;
        if (pg_find_drift(s->course, s->cuts[low], s->cuts[turn + 1], s->course->series->level * DRIFT_SHARE, &drift)) {
            drift.p /= DRIFT_SHARE;
            if (!PG_PUSH(arena, shifts, drift))
                return false;
        }
        low = turn;
    } while (low < high);
    return true;
}

/* Steps under the limits are not reported, but they may add up to a drift. */
static bool add_shifts(struct pg_arena *arena, struct staircase *s, struct pg_shifts *shifts)
{
    cut_freely(s);
    while (drop_weak_steps(s))
        continue;
    size_t low = 0;
    for (size_t i = 1; i <= s->steps; i++) {
        if (!pg_course_matters(s->course, s->means[i - 1], s->means[i], s->cuts[i] - 1) || is_gradual(s, i))
            continue;
        if (!add_drifts(arena, s, low, i - 1, shifts) || !PG_PUSH(arena, shifts, describe_step(s, i)))
            return false;
        low = i;
    }
    return add_drifts(arena, s, low, s->steps, shifts);
}

bool pg_find_shifts(struct pg_arena *arena, const struct pg_timeline *timeline, const struct pg_series *series,
                    size_t count, struct pg_shifts *shifts)
{
    struct pg_arena scratch = {0};
    size_t room = timeline->commits + 1;
    struct pg_course *courses = PG_NEW(&scratch, struct pg_course, count);
    struct staircase s = {.cuts = PG_NEW(&scratch, size_t, room),
                          .scatters = PG_NEW(&scratch, struct pg_scatter, room),
                          .tests = PG_NEW(&scratch, struct pg_contrast, room),
                          .means = PG_NEW(&scratch, double, room),
                          .marks = PG_NEW(&scratch, bool, room)};
    bool ok = !scratch.failed;
    for (size_t i = 0; ok && i < count; i++)
        ok = pg_course_init(&scratch, timeline, &series[i], &courses[i]);
    ok = ok && pg_courses_share_noise(courses, count);
    for (size_t i = 0; ok && i < count; i++) {
        size_t known = shifts->count;
        s.course = &courses[i];
        ok = add_shifts(arena, &s, shifts);
        for (; known < shifts->count; known++)
            shifts->items[known].series = i;
    }
    pg_arena_release(&scratch);
    return ok;
}
