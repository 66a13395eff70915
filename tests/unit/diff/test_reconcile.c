#include "sides.h"

/* All transfers, as "source>target amount", and then all labels, as "function:kind:other". */
static const char *moves(const char *base, const char *head)
{
    static const char *const kinds[] = {"renamed", "moved", "inlined", "outlined", "wrapper", "new", "removed"};
    const struct pg_evidence *e = evidence_of(base, head, 0);
    const struct pg_refactoring *labels;
    const char *text = "";
    size_t count;
    assert_true(pg_refactorings_of(&test_arena, e->figures, 1, &e->tree, &labels, &count));
    for (size_t i = 0; i < e->tree.transfer_count; i++)
        text = pg_arena_printf(&test_arena, "%s %s>%s %g", text, name_of(e, e->tree.transfers[i].source),
                               name_of(e, e->tree.transfers[i].target), e->tree.transfers[i].amount);
    for (size_t i = 0; i < count; i++)
        text = pg_arena_printf(&test_arena, "%s %s:%s:%s", text, name_of(e, labels[i].function), kinds[labels[i].kind],
                               name_of(e, labels[i].other));
    return text + (*text == ' ');
}

static void a_transfer_explains_no_more_than_its_source_lost(void **state)
{
    (void)state;
    const char *base = "main;A 3000,main;A;B 1000", *head = "main;A 2000,main;A;B 2900";
    const struct pg_evidence *e = evidence_of(base, head, 0);
    uint32_t a = quantity_of(e, "A", PG_OWN), b = quantity_of(e, "B", PG_OWN);
    assert_string_equal(moves(base, head), "A>B 1000");
    assert_close(pg_growth(&e->tests.of[b]), 900, 0);
    assert_close(pg_base_of(&e->tests, b, &e->tests.of[b]), 2000, 0);
    assert_close(pg_growth(&e->tests.of[a]), 0, 0);
}

static void labels_are_read_off_the_transfers(void **state)
{
    (void)state;
    assert_string_equal(moves("m;a 300,m;a;b 100", "m;a 400"), "b>a 100 b:inlined:a");
    assert_string_equal(moves("m;a 400", "m;a 300,m;a;b 100"), "a>b 100 b:outlined:a");
    assert_string_equal(moves("m;a 400", "m;a 200,m;b 200"), "a>b 200 b:outlined:a");
    assert_string_equal(moves("m;a 400", "m;w;a 400"), "m>w 400 w:wrapper:a");
    assert_string_equal(moves("m;a 400", "m;a 390,m;b 100"), "a>b 10 b:new:m");
    assert_string_equal(moves("m;a 400,m;b 100", "m;a 400,m;c 150"), "c:renamed:");
}

static void functions_that_both_sides_have_are_judged_apart(void **state)
{
    (void)state;
    assert_string_equal(moves("m;a 100,m;b 300", "m;a 300,m;b 100"), "");
    assert_string_equal(moves("m;a;leaf 100,m;b;leaf 300", "m;a;leaf 300,m;b;leaf 100"), "");
}

static void a_call_can_move_unless_all_share_its_leaf(void **state)
{
    (void)state;
    assert_string_equal(moves("m;a 50,m;b 50,m;a;k 300", "m;a 50,m;b 50,m;b;k 300"), "a>b 300");
    assert_string_equal(moves("m;a;k 500,m;b;k 200,m;c;d;k 200", "m;a;k 200,m;b;k 200,m;c;d;k 200,m;c;k 300"), "");
}

static void names_pair_before_costs(void **state)
{
    (void)state;
    const struct pg_evidence *e =
        evidence_of("m;parse_old 100,m;render_old 300", "m;parse_old_v 300,m;render_old_v 100", 0);
    assert_close(pg_growth(&e->tests.of[quantity_of(e, "parse_old_v", PG_OWN)]), 200, 0);
}

static void one_transfer_brings_the_ends_of_another_together(void **state)
{
    (void)state;
    const struct pg_evidence *e = evidence_of("m;a 100,m;a;b 200,m;a;b;c 300,m;c 50", "m;a 600,m;c 50", 0);
    for (uint32_t q = 0; q < e->measure.quantities.count; q++)
        assert_close(pg_growth(&e->tests.of[q]), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_transfer_explains_no_more_than_its_source_lost),
        ARENA_TEST(labels_are_read_off_the_transfers),
        ARENA_TEST(functions_that_both_sides_have_are_judged_apart),
        ARENA_TEST(a_call_can_move_unless_all_share_its_leaf),
        ARENA_TEST(names_pair_before_costs),
        ARENA_TEST(one_transfer_brings_the_ends_of_another_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
