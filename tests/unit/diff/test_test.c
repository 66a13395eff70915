#include "sides.h"

static const char BASE[] = "m;a 1000,m;b 2000,m;c 3000,m;d 100|m;a 1030,m;b 1960,m;c 3020,m;d 110|"
                           "m;a 980,m;b 2030,m;c 2990,m;d 95|m;a 1010,m;b 2010,m;c 2960,m;d 104";
static const char HEAD[] = "m;a 1500,m;b 1990,m;c 3010,m;d 99|m;a 1540,m;b 2020,m;c 2970,m;d 108|"
                           "m;a 1470,m;b 1970,m;c 3030,m;d 92|m;a 1490,m;b 2040,m;c 2990,m;d 105";

static void only_the_change_is_significant(void **state)
{
    (void)state;
    const struct pg_evidence *e = evidence_of(BASE, HEAD, 0.01);
    uint32_t a = quantity_of(e, "a", PG_OWN), b = quantity_of(e, "b", PG_OWN);
    struct pg_delta delta = pg_delta_of(&e->tests, a, &e->tests.of[a], pg_row_of(&e->measure, a));
    assert_true(delta.significant && pg_is_significant(&e->tests, a, &e->tests.of[a]));
    assert_false(pg_is_significant(&e->tests, b, &e->tests.of[b]));
    assert_close(delta.base, 1005, 0);
    assert_close(delta.head, 1500, 0);
    assert_true(delta.low < 495 && 495 < delta.high && delta.high - delta.low < 200);
    assert_true(pg_exceeds(&e->tests, a, &e->tests.of[a], 0.4, 0.05));
    assert_false(pg_exceeds(&e->tests, a, &e->tests.of[a], 0.6, 0.05) ||
                 pg_exceeds(&e->tests, a, &e->tests.of[a], 0.4, 0.1));
}

static void the_shares_of_alpha_add_up_to_one(void **state)
{
    (void)state;
    const struct pg_evidence *e = evidence_of(BASE, HEAD, 0.01);
    double sum = pg_share_of(&e->tests, PG_TOTAL);
    for (uint32_t q = 0; q < e->measure.quantities.count; q++)
        if (e->measure.quantities.items[q].testable)
            sum += pg_share_of(&e->tests, q) * e->measure.quantities.items[q].novelty;
    assert_close(sum, 1, 1e-9);
    assert_true(pg_share_of(&e->tests, quantity_of(e, "d", PG_OWN)) <
                pg_share_of(&e->tests, quantity_of(e, "c", PG_OWN)) / 5);
}

static void edited_functions_get_half_of_what_frames_have(void **state)
{
    (void)state;
    const struct pg_evidence *e = evidence_of(BASE, HEAD, 0.01);
    bool edited[8] = {0};
    uint32_t d = e->measure.quantities.items[quantity_of(e, "d", PG_OWN)].function;
    edited[d] = true;
    const double least_share = 0.01;
    const struct pg_tags tags = {.least_share = &least_share};
    const struct pg_test_options options = {0.01, 1, .total_judged = true, .edited = edited};
    struct pg_tests tests;
    assert_true(pg_test_all(&test_arena, &e->measure, &e->speed, &e->setup, &tags, &options, &tests));
    double sums[2] = {0, 0};
    for (uint32_t q = 0; q < e->measure.quantities.count; q++) {
        const struct pg_quantity *quantity = &e->measure.quantities.items[q];
        if (quantity->testable)
            sums[quantity->function == d] += pg_share_of(&tests, q) * quantity->novelty;
    }
    assert_close(sums[0], sums[1], 1e-9);
    assert_close(sums[0] + sums[1] + pg_share_of(&tests, PG_TOTAL), 1, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_the_change_is_significant),
        ARENA_TEST(the_shares_of_alpha_add_up_to_one),
        ARENA_TEST(edited_functions_get_half_of_what_frames_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
