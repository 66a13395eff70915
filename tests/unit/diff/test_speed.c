#include "sides.h"

enum { STAGES = 6, RUNS = 5 };
static const double NOISY[RUNS] = {0.8, 1.2, 1, 1.1, 0.9}, QUIET[RUNS] = {0.99, 1.01, 1, 1.02, 0.98};

/* Each stage has own code, and calls `copy`. `first` multiplies the first stage, and `copy` that function. */
static const char *side(const double *speeds, double machine, double first, double copy)
{
    const char *text = "";
    for (size_t run = 0; run < RUNS; run++) {
        for (size_t i = 0; i < STAGES; i++) {
            double cost = (i == 0 ? 30000 * first : 6000 + 500 * (double)i) * speeds[run] * machine;
            text = pg_arena_printf(&test_arena, "%sm;s%c %.0f,m;s%c;copy %.0f%s", text, (int)('a' + i), cost,
                                   (int)('a' + i), cost * copy / 3, i + 1 < STAGES ? "," : "|");
        }
    }
    return text;
}

static struct pg_speed speed_of(const double *speeds, double machine, double first, double copy)
{
    return evidence_of(side(speeds, 1, 1, 1), side(speeds, machine, first, copy), 0.01)->speed;
}

static void each_run_gets_its_speed(void **state)
{
    (void)state;
    struct pg_speed speed = speed_of(NOISY, 1.3, 1, 1);
    assert_true(speed.corrected);
    for (size_t run = 0; run < RUNS; run++) {
        assert_close(speed.factors[run], NOISY[run], 1e-3);
        assert_close(speed.factors[RUNS + run], 1.3 * NOISY[run], 1e-3);
    }
}

static void a_large_stage_or_a_shared_function_is_not_the_machine(void **state)
{
    (void)state;
    assert_close(speed_of(NOISY, 1.1, 2, 1).ratio, 1.1, 0.005);
    assert_close(speed_of(NOISY, 1.1, 0.3, 1).ratio, 1.1, 0.005);
    assert_close(speed_of(NOISY, 1.1, 1, 2).ratio, 1.1, 0.005);
}

static void on_a_steady_machine_a_broad_speed_up_is_the_code(void **state)
{
    (void)state;
    assert_false(speed_of(QUIET, 0.7, 1 / 0.7, 1).corrected);
}

/* Two in three small branches change by `factor`. The third stays as it is. */
static const char *side_of_small_branches(double factor, double large)
{
    const char *text = "";
    for (size_t run = 0; run < RUNS; run++) {
        for (int i = 0; i < 60; i++)
            text = pg_arena_printf(&test_arena, "%sm;s%c%c %.0f,", text, 'a' + i / 10, 'a' + i % 10,
                                   50000 * QUIET[run] * (i % 3 ? factor : 1));
        text = pg_arena_printf(&test_arena, "%sm;large %.0f|", text, 7e6 * QUIET[run] * large);
    }
    return text;
}

static void many_small_parts_that_stayed_rule_out_the_machine(void **state)
{
    (void)state;
    const char *base = side_of_small_branches(1, 1);
    assert_false(evidence_of(base, side_of_small_branches(1.6, 0.85), 0.01)->speed.corrected);
    assert_false(evidence_of(base, side_of_small_branches(0.6, 0.85), 0.01)->speed.corrected);
}

static void on_a_noisy_one_the_data_cannot_tell(void **state)
{
    (void)state;
    struct pg_speed faster = speed_of(NOISY, 0.7, 1 / 0.7, 1), same = speed_of(NOISY, 1, 1 / 0.7, 1);
    assert_true(pg_may_be_left_behind(&faster, 1 / 0.7 - 1));
    assert_false(pg_may_be_left_behind(&faster, 2));
    assert_false(pg_may_be_left_behind(&same, 1 / 0.7 - 1));
}

static void two_parts_cannot_tell_machine_from_code(void **state)
{
    (void)state;
    assert_false(evidence_of("m;a 1000,m;b 500", "m;a 2000,m;b 1000", 0.01)->speed.corrected);
}

static void groups_of_one_side_have_the_same_estimator(void **state)
{
    (void)state;
    const char *all =
        pg_arena_printf(&test_arena, "%s%s%s", side(QUIET, 1, 1, 1), side(QUIET, 1.2, 1, 1), side(QUIET, 0.9, 2, 1));
    const struct pg_figures *figures = figures_of(all, "m 1", NULL);
    struct pg_setup setup = pg_setup_of(figures, 0, PG_INDEPENDENT, 0.15, 0.1);
    struct pg_speed speed;
    const size_t starts[] = {0, RUNS, (size_t)2 * RUNS, (size_t)3 * RUNS};
    assert_true(pg_speed_over(&test_arena, figures, &setup, starts, 3, &speed) && speed.corrected);
    assert_close(speed.factors[starts[1]] / speed.factors[0], 1.2, 0.005);
    assert_close(speed.factors[starts[2]] / speed.factors[0], 0.9, 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_run_gets_its_speed),
        ARENA_TEST(a_large_stage_or_a_shared_function_is_not_the_machine),
        ARENA_TEST(on_a_steady_machine_a_broad_speed_up_is_the_code),
        ARENA_TEST(many_small_parts_that_stayed_rule_out_the_machine),
        ARENA_TEST(on_a_noisy_one_the_data_cannot_tell),
        ARENA_TEST(two_parts_cannot_tell_machine_from_code),
        ARENA_TEST(groups_of_one_side_have_the_same_estimator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
