/* Seeded simulations of whole histories. PROFGATE_TRIALS=N runs N trials of each and prints the rates. */
#include "support.h"

#include "stats/changepoint.h"
#include "stats/test.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SERIES = 30, MOST_COMMITS = 200, MOST_RUNS = 5, SUBJECT = 20, DEFAULT_TRIALS = 100 };
static const double ALPHA = 0.01;

struct world {
    const char *name;
    size_t commits;
    size_t runs;        /* a commit; 0 for anything from 1 to MOST_RUNS */
    double burst;       /* samples come this many at a time */
    double day_spread;  /* between commits, of each series */
    double persistence; /* the correlation of that from one commit to the next */
    double second_mode; /* the chance that a run of every fifth series costs 60% more */
    bool outlying_run, outlying_commit;
    double (*shape)(size_t commit); /* multiplies the series SUBJECT, which has 290 samples a run */
};

static size_t trials(void)
{
    const char *text = getenv("PROFGATE_TRIALS");
    return text ? strtoul(text, NULL, 10) : DEFAULT_TRIALS;
}

static void draw_series(gsl_rng *random, const struct world *w, size_t index, const size_t *starts, double *runs)
{
    double mood = gsl_ran_ugaussian(random), burst = fmax(w->burst, 1);
    for (size_t i = 0; i < w->commits; i++) {
        mood = w->persistence * mood + sqrt(1 - w->persistence * w->persistence) * gsl_ran_ugaussian(random);
        double mean = 5 * pow(1.225, (double)index) * exp(w->day_spread * mood);
        mean *= index == SUBJECT && w->shape ? w->shape(i) : 1;
        for (size_t r = starts[i]; r < starts[i + 1]; r++) {
            double mode = index % 5 == 0 && gsl_rng_uniform(random) < w->second_mode ? 1.6 : 1;
            runs[r] = burst * gsl_ran_poisson(random, mean * mode * exp(gsl_ran_gaussian(random, 0.05)) / burst);
        }
    }
    if (w->outlying_run)
        runs[gsl_rng_uniform_int(random, starts[w->commits])] *= 5;
    size_t odd = 1 + gsl_rng_uniform_int(random, w->commits > 2 ? w->commits - 2 : 1);
    for (size_t r = starts[odd]; w->outlying_commit && r < starts[odd + 1]; r++)
        runs[r] *= 2;
}

/* Sets no limits, so that the tests alone must hold the level. */
static struct pg_shifts simulate(gsl_rng *random, const struct world *w)
{
    size_t starts[MOST_COMMITS + 1] = {0};
    double totals[MOST_COMMITS] = {0};
    for (size_t i = 0; i < w->commits; i++)
        starts[i + 1] = starts[i] + (w->runs ? w->runs : 1 + gsl_rng_uniform_int(random, MOST_RUNS));
    struct pg_series series[SERIES];
    for (size_t i = 0; i < SERIES; i++) {
        double *runs = PG_NEW(&test_arena, double, starts[w->commits]);
        assert_non_null(runs);
        draw_series(random, w, i, starts, runs);
        series[i] = (struct pg_series){.runs = runs, .day_spread = 0.05, .level = ALPHA / SERIES, .has_peers = true};
    }
    struct pg_timeline timeline = {w->commits, starts, totals, .counted = true, .quantum = 1};
    struct pg_shifts shifts = {0};
    assert_true(pg_find_shifts(&test_arena, &timeline, series, SERIES, &shifts));
    return shifts;
}

/* `wanted` lists the shifts: the commit of each step, or "drift". */
static double rate_of(const struct world *w, const char *wanted)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    size_t hits = 0;
    for (size_t trial = 0; trial < trials(); trial++) {
        struct pg_shifts shifts = simulate(random, w);
        const char *found = "";
        for (size_t i = 0; i < shifts.count; i++) {
            const struct pg_shift *shift = &shifts.items[i];
            const char *what = shift->gradual ? "drift" : pg_arena_printf(&test_arena, "%zu", shift->to);
            found = pg_arena_printf(&test_arena, "%s%s%s", found, i ? " " : "", shift->series == SUBJECT ? what : "?");
        }
        hits += strcmp(found, wanted) == 0;
        pg_arena_release(&test_arena);
    }
    gsl_rng_free(random);
    double rate = (double)hits / (double)trials();
    if (getenv("PROFGATE_TRIALS"))
        printf("%-40s %6.2f%% right\n", w->name, 100 * rate);
    return rate;
}

static void false_shifts_stay_under_alpha(void **state)
{
    (void)state;
    static const struct world worlds[] = {
        {"plain", .commits = 16, .runs = 5},
        {"bursts", .commits = 16, .runs = 5, .burst = 4},
        {"commits vary more than runs", .commits = 16, .runs = 5, .day_spread = 0.15},
        {"one run a commit", .commits = 16, .runs = 1, .burst = 2, .day_spread = 0.05},
        {"unequal runs", .commits = 16, .burst = 2, .day_spread = 0.02},
        {"two modes", .commits = 16, .runs = 5, .second_mode = 0.2},
        {"an outlying run in each series", .commits = 16, .runs = 5, .outlying_run = true},
        {"an outlying commit in each series", .commits = 16, .runs = 5, .outlying_commit = true},
        {"two commits", .commits = 2, .runs = 5, .burst = 2, .day_spread = 0.04},
        {"four commits of one run", .commits = 4, .runs = 1, .day_spread = 0.02},
        {"six commits", .commits = 6, .runs = 3, .burst = 2, .day_spread = 0.05},
        {"200 commits", .commits = 200, .runs = 2, .day_spread = 0.05},
        {"200 commits with lasting moods", .commits = 200, .runs = 2, .day_spread = 0.05, .persistence = 0.5},
    };
    size_t count = PG_COUNT(worlds);
    double sum = 0, bound = ALPHA + 3 * sqrt(ALPHA / (double)trials()), worst = 0;
    for (size_t i = 0; i < count; i++) {
        double rate = 1 - rate_of(&worlds[i], "");
        worst = fmax(worst, rate);
        sum += rate;
    }
    assert_true(worst <= bound);
    assert_true(sum / (double)count <= ALPHA);
}

static double step_up(size_t commit)
{
    return commit >= 8 ? 1.3 : 1;
}

static double step_at_the_end(size_t commit)
{
    return commit == 15 ? 1.6 : 1;
}

static double up_up_down(size_t commit)
{
    return commit < 4 ? 1 : commit < 8 ? 1.5 : commit < 12 ? 2.25 : 1.2;
}

static double soon_undone(size_t commit)
{
    return commit >= 100 && commit < 103 ? 1.8 : 1;
}

static double creep(size_t commit)
{
    return pow(1.03, (double)commit);
}

static double creep_and_step(size_t commit)
{
    return (commit < 100 ? pow(1.004, (double)commit) : pow(1.004, 100)) * (commit >= 150 ? 1.6 : 1);
}

static void shifts_are_found_and_told_apart(void **state)
{
    (void)state;
    static const struct {
        struct world world;
        const char *wanted;
    } cases[] = {
        {{"a step of 30%", .commits = 16, .runs = 5, .shape = step_up}, "8"},
        {{"the same with an outlying run", .commits = 16, .runs = 5, .outlying_run = true, .shape = step_up}, "8"},
        {{"a step of 60% at the newest commit", .commits = 16, .runs = 5, .shape = step_at_the_end}, "15"},
        {{"two steps up and one down", .commits = 16, .runs = 5, .shape = up_up_down}, "4 8 12"},
        {{"a step undone after three commits", .commits = 200, .runs = 2, .shape = soon_undone}, "100 103"},
        {{"3% a commit", .commits = 16, .runs = 5, .shape = creep}, "drift"},
        {{"0.4% a commit, then a step", .commits = 200, .runs = 2, .shape = creep_and_step}, "drift 150"},
    };
    double worst = 1;
    for (size_t i = 0; i < PG_COUNT(cases); i++)
        worst = fmin(worst, rate_of(&cases[i].world, cases[i].wanted));
    assert_true(worst >= 0.85);
}

/* One run a commit, under the default limits. */
static struct pg_shifts shifts_of(const double *values, size_t count, bool exact)
{
    size_t starts[MOST_COMMITS + 1];
    for (size_t i = 0; i <= count; i++)
        starts[i] = i;
    struct pg_timeline timeline = {count, starts, values, .exact = exact, .counted = !exact, .quantum = !exact};
    struct pg_series series = {values, .day_spread = 0.05, .level = ALPHA, .least_ratio = 0.1};
    struct pg_shifts shifts = {0};
    assert_true(pg_find_shifts(&test_arena, &timeline, &series, 1, &shifts));
    return shifts;
}

static void exact_values_need_no_test(void **state)
{
    (void)state;
    const double values[] = {100, 101, 101, 150, 101, 101, 0};
    struct pg_shifts shifts = shifts_of(values, PG_COUNT(values), true);
    assert_int_equal(shifts.count, 3);
    const size_t commits[] = {3, 4, 6};
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(shifts.items[i].to, commits[i]);
        assert_close(shifts.items[i].before, values[commits[i] - 1], 0);
        assert_close(shifts.items[i].after, values[commits[i]], 0);
        assert_close(shifts.items[i].p + shifts.items[i].margin, 0, 0);
    }
}

static void a_climb_without_noise_is_one_drift(void **state)
{
    (void)state;
    const double slopes[] = {10, 200};
    for (size_t i = 0; i < 2 * PG_COUNT(slopes); i++) {
        double values[16];
        for (size_t commit = 0; commit < 16; commit++)
            values[commit] = 1000 + slopes[i / 2] * (double)commit;
        struct pg_shifts shifts = shifts_of(values, 16, i % 2);
        assert_int_equal(shifts.count, 1);
        assert_true(shifts.items[0].gradual);
        assert_close(shifts.items[0].before, values[0], 0.1);
        assert_close(shifts.items[0].after, values[15], 0.1);
    }
}

static void small_steps_add_up_to_a_drift(void **state)
{
    (void)state;
    const double values[] = {100, 100, 100, 104, 104, 103.9, 108, 108, 108, 112, 112, 112};
    struct pg_shifts shifts = shifts_of(values, PG_COUNT(values), true);
    assert_int_equal(shifts.count, 1);
    assert_true(shifts.items[0].gradual);
    assert_close(shifts.items[0].after - shifts.items[0].before, 12, 0);
    assert_int_equal(shifts_of(values, 9, true).count, 0);
}

static void one_or_two_commits_are_enough(void **state)
{
    (void)state;
    assert_int_equal(shifts_of((const double[]){1000}, 1, false).count, 0);
    assert_int_equal(shifts_of((const double[]){1000, 1150}, 2, false).count, 0);
    assert_int_equal(shifts_of((const double[]){1000, 2000}, 2, false).count, 1);
}

int main(void)
{
    pg_stats_init();
    const struct CMUnitTest tests[] = {
        ARENA_TEST(false_shifts_stay_under_alpha), ARENA_TEST(shifts_are_found_and_told_apart),
        ARENA_TEST(exact_values_need_no_test),     ARENA_TEST(a_climb_without_noise_is_one_drift),
        ARENA_TEST(small_steps_add_up_to_a_drift), ARENA_TEST(one_or_two_commits_are_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
