/* The sequential rule, by simulation: made-up programs go through the real gate, round by round. */
#include "support.h"

#include "gate/series.h"
#include "model/builder.h"
#include "stats/random.h"
#include "stats/test.h"

#include <math.h>

enum { LEAST = 5, MOST = 20, STAGES = 4, LEAVES = 3, SLOW_STAGE = 2 };

struct world {
    double samples;      /* a run */
    double drift, noise; /* of the machine's speed: from round to round, and from run to run */
    double slowdown;     /* of one stage, which has a fifth of the total */
    double trade;        /* the part of the total that moves at random between that stage and the first */
    size_t budget;       /* rounds */
    const char *settings[4];
};

struct tally {
    double failed, cleared, rounds; /* per trial */
    double failed_at_once;          /* by one gate on MOST rounds, with all of alpha */
    double unnamed;                 /* failed early, and on the total alone */
};

static double normal(struct pg_random *random)
{
    double u = ldexp((double)(pg_random_next(random) >> 11) + 1, -53);
    double v = ldexp((double)(pg_random_next(random) >> 11), -53);
    return sqrt(-2 * log(u)) * cos(2 * M_PI * v);
}

static const struct pg_profile *simulate_run(const struct world *world, double speed, double slowdown,
                                             struct pg_random *random)
{
    static const double stage_shares[STAGES] = {0.4, 0.3, 0.2, 0.1}, leaf_shares[LEAVES] = {0.5, 0.3, 0.2};
    struct pg_error err;
    struct pg_builder b;
    assert_true(pg_builder_init(&b, &test_arena, &err));
    uint32_t metric = pg_builder_metric(&b, PG_METRIC_SAMPLES(1));
    uint32_t root = pg_builder_child(&b, PG_ROOT, pg_builder_symbol(&b, PG_STR("main"), PG_STR("")));
    speed *= exp(world->noise * normal(random));
    double traded = world->trade > 0 ? world->trade * normal(random) : 0;
    for (int s = 0; s < STAGES; s++) {
        const char name[] = {(char)('a' + s), 0};
        uint32_t stage = pg_builder_child(&b, root, pg_builder_symbol(&b, pg_str_of(name), PG_STR("")));
        for (int l = 0; l < LEAVES; l++) {
            const char leaf_name[] = {name[0], (char)('x' + l), 0};
            uint32_t leaf = pg_builder_child(&b, stage, pg_builder_symbol(&b, pg_str_of(leaf_name), PG_STR("")));
            double share = stage_shares[s] + (s == SLOW_STAGE ? traded : s == 0 ? -traded : 0);
            double mean = world->samples * share * leaf_shares[l] * speed * exp(0.01 * normal(random));
            mean *= s == SLOW_STAGE ? 1 + slowdown : 1;
            assert_true(pg_builder_add(&b, leaf, metric, fmax(round(mean + sqrt(mean) * normal(random)), 0)));
        }
    }
    const struct pg_profile *profile = pg_builder_finish(&b, "run", "simulated");
    assert_non_null(profile);
    return profile;
}

static void play_trial(const struct world *world, const struct pg_policy *policy, struct pg_random *random,
                       struct tally *sums)
{
    const struct pg_profile *runs[2][MOST];
    for (size_t r = 0; r < MOST; r++) {
        double speed = exp(world->drift * normal(random));
        runs[0][r] = simulate_run(world, speed, 0, random);
        runs[1][r] = simulate_run(world, speed, world->slowdown, random);
    }
    struct pg_side sides[] = {{"base", runs[0], 0}, {"head", runs[1], 0}};
    struct pg_request request = {PG_TASK_GATE, policy, sides, 2, .pairing = PG_INTERLEAVED};
    struct pg_result result;
    struct pg_error err;
    enum pg_stop stop = PG_GO_ON;
    while (stop == PG_GO_ON) {
        sides[1].run_count = ++sides[0].run_count;
        assert_true(pg_series_look(&test_arena, &request, (struct pg_schedule){LEAST, MOST},
                                   sides[0].run_count == world->budget, &stop, &result, &err));
    }
    sums->failed += result.verdict == PG_VERDICT_FAIL;
    sums->cleared += stop == PG_STOP_CLEARED;
    sums->unnamed += stop == PG_STOP_FAILED && !result.findings.items[0].function;
    sums->rounds += (double)sides[0].run_count;
    sides[0].run_count = sides[1].run_count = MOST;
    assert_true(pg_evaluate(&test_arena, &request, &result, &err));
    sums->failed_at_once += result.verdict == PG_VERDICT_FAIL;
}

static struct tally simulate(struct world world, int trials)
{
    struct pg_arena arena = {0};
    struct pg_error err;
    struct pg_policy policy;
    struct pg_policy_source source = {"/dev/null", world.settings, 0, "2026-01-01"};
    while (source.setting_count < PG_COUNT(world.settings) && world.settings[source.setting_count])
        source.setting_count++;
    assert_true(pg_policy_load(&arena, &source, &policy, &err));
    struct pg_random random = {1};
    struct tally sums = {0};
    for (int i = 0; i < trials; i++) {
        play_trial(&world, &policy, &random, &sums);
        pg_arena_release(&test_arena);
    }
    pg_arena_release(&arena);
    struct tally t = {sums.failed / trials, sums.cleared / trials, sums.rounds / trials, sums.failed_at_once / trials,
                      sums.unnamed / trials};
    print_message("%g samples, +%g%%: failed %.3f (one gate %.3f), cleared %.3f, in %.1f rounds\n", world.samples,
                  100 * world.slowdown, t.failed, t.failed_at_once, t.cleared, t.rounds);
    return t;
}

static void shares_add_up_wherever_the_series_ends(void **state)
{
    (void)state;
    for (size_t most = 1; most <= 60; most++) {
        for (size_t least = 1; least <= most; least++) {
            struct pg_schedule schedule = {least, most};
            double spent = 0;
            for (size_t rounds = 1; rounds <= most; rounds++) {
                assert_close(spent + pg_last_share(schedule, rounds), 1, 1e-12);
                assert_true(pg_last_share(schedule, rounds) > 0.5);
                assert_true(pg_early_share(schedule, rounds) == 0 || (rounds >= least && rounds >= 3 && rounds < most));
                spent += pg_early_share(schedule, rounds);
            }
        }
    }
}

/* With limits of 0 only the tests stand between noise and an alarm; a large alpha makes few trials enough.
 * The gate uses nearly all of alpha, so the bound allows two standard errors of the simulation itself. */
static void false_alarms_stay_under_alpha(void **state)
{
    (void)state;
    struct world world = {
        2000, 0.15, 0.05,
        .settings = {"gate.alpha=0.1", "total.max_increase=0%", "frames.max_increase=0%", "frames.min_share=0%"}};
    const int trials = 600;
    const double bound = 0.1 + 2 * sqrt(0.1 * 0.9 / trials);
    assert_true(simulate(world, trials).failed <= bound);
    world.drift = 0;
    world.budget = 8;
    assert_true(simulate(world, trials).failed <= bound);
}

static void a_plain_regression_ends_the_series_early(void **state)
{
    (void)state;
    struct tally t = simulate((struct world){2000, 0.15, 0.05, .slowdown = 0.3}, 100);
    assert_true(t.failed >= 0.99 && t.rounds < 7);
}

static void the_series_goes_on_until_the_cause_is_named(void **state)
{
    (void)state;
    struct tally t =
        simulate((struct world){1e5, .slowdown = 0.2, .trade = 0.015, .settings = {"total.max_increase=1%"}}, 100);
    assert_true(t.failed >= 0.95 && t.unnamed <= 0.1);
}

static void a_faint_regression_is_caught_nearly_as_often_as_by_one_gate(void **state)
{
    (void)state;
    struct tally t = simulate((struct world){500, 0.15, 0.05, .slowdown = 0.15}, 200);
    assert_true(t.failed_at_once > 0.4 && t.failed_at_once < 0.95);
    assert_true(t.failed >= t.failed_at_once - 0.07 && t.cleared == 0);
}

static void only_precise_runs_pass_early(void **state)
{
    (void)state;
    struct tally precise = simulate((struct world){20000, 0.15, 0.01, .slowdown = 0}, 100);
    assert_true(precise.cleared > 0.9 && precise.rounds < 10 && precise.failed <= 0.02);
    assert_true(simulate((struct world){200, 0.15, 0.01, .slowdown = 0}, 50).cleared == 0);
}

static void a_regression_just_over_its_limit_is_not_cleared(void **state)
{
    (void)state;
    assert_true(simulate((struct world){20000, 0.15, 0.01, .slowdown = 0.11}, 100).cleared <= 0.05);
    struct world ruled = {20000, 0.15, 0.01, 0.04, .settings = {"rule c.match=c", "rule c.max_increase=3%"}};
    assert_true(simulate(ruled, 100).cleared <= 0.05);
}

int main(void)
{
    pg_stats_init();
    const struct CMUnitTest tests[] = {
        ARENA_TEST(shares_add_up_wherever_the_series_ends),
        ARENA_TEST(false_alarms_stay_under_alpha),
        ARENA_TEST(a_plain_regression_ends_the_series_early),
        ARENA_TEST(the_series_goes_on_until_the_cause_is_named),
        ARENA_TEST(a_faint_regression_is_caught_nearly_as_often_as_by_one_gate),
        ARENA_TEST(only_precise_runs_pass_early),
        ARENA_TEST(a_regression_just_over_its_limit_is_not_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
