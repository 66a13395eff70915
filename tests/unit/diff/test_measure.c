#include "sides.h"

static const char BASE[] =
    "m 10,m;a 20,m;a;k 300,m;b;k 400,m;b;k;k 70|m 12,m;a 22,m;a;k 310,m;b;k 390,m;b;k;k 60,m;b;tiny 1";
static const char HEAD[] = "m 11,m;a 21,m;a;k 305,m;b;k 395,m;b;k;k 65";

static void assert_row(const double *row, double first, double second, double third)
{
    assert_close(row[0], first, 0);
    assert_close(row[1], second, 0);
    assert_close(row[2], third, 0);
}

static void each_quantity_has_a_value_in_each_run(void **state)
{
    (void)state;
    const struct pg_evidence *e = evidence_of(BASE, HEAD, 0.01);
    assert_int_equal(e->measure.width, 3);
    assert_row(pg_row_of(&e->measure, PG_TOTAL), 800, 795, 797);
    assert_row(pg_row_of(&e->measure, quantity_of(e, "a", PG_OWN)), 20, 22, 21);
    assert_row(pg_row_of(&e->measure, quantity_of(e, "b", PG_INCLUSIVE)), 470, 451, 460);
    assert_row(pg_row_of(&e->measure, quantity_of(e, "b", PG_OWN)), 0, 0, 0);
    assert_row(pg_row_of(&e->measure, quantity_of(e, "k", PG_INCLUSIVE)), 770, 760, 765);
    assert_row(pg_row_of(&e->measure, quantity_of(e, "k", PG_PATH)), 300, 310, 305);
}

static void a_selection_is_summed_into_every_quantity(void **state)
{
    (void)state;
    const struct pg_evidence *e = evidence_of(BASE, HEAD, 0.01);
    struct pg_entry_selection s;
    assert_true(pg_selection_init(&test_arena, &e->measure, &s));
    pg_select_entries(&s, quantity_of(e, "b", PG_INCLUSIVE), NULL);
    pg_select_entries(&s, quantity_of(e, "a", PG_INCLUSIVE), NULL);
    assert_row(s.matrix + quantity_of(e, "k", PG_OWN) * e->measure.width, 300, 310, 305);
    assert_row(s.matrix + quantity_of(e, "m", PG_INCLUSIVE) * e->measure.width, 320, 332, 326);
    assert_false(pg_set_has(&s.quantities, quantity_of(e, "b", PG_INCLUSIVE)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_quantity_has_a_value_in_each_run),
        ARENA_TEST(a_selection_is_summed_into_every_quantity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
