#include "read/common/id_table.h"
#include "support.h"

enum { COUNT = 20000 };

static void keeps_ids_that_count_up_or_down(void **state)
{
    (void)state;
    struct pg_arena arena = {0};
    struct pg_id_table up = {0}, down = {0};
    for (uint32_t i = 1; i <= COUNT; i++) {
        assert_true(pg_id_table_put(&arena, &up, i, i + 7));
        assert_true(pg_id_table_put(&arena, &down, COUNT + 1 - i, COUNT + 8 - i));
    }
    for (uint32_t i = 0; i <= COUNT + 1; i++) {
        uint32_t expected = i >= 1 && i <= COUNT ? i + 7 : PG_NONE;
        assert_int_equal(pg_id_table_get(&up, i), expected);
        assert_int_equal(pg_id_table_get(&down, i), expected);
    }
    pg_arena_release(&arena);
}

static void a_large_id_takes_no_room_and_can_be_replaced_later(void **state)
{
    (void)state;
    struct pg_arena arena = {0};
    struct pg_id_table table = {0};
    assert_true(pg_id_table_put(&arena, &table, UINT64_MAX, 1));
    assert_true(pg_id_table_put(&arena, &table, COUNT, 2));
    assert_int_equal(table.near.count, 0);
    for (uint32_t i = 0; i <= COUNT; i++)
        assert_true(pg_id_table_put(&arena, &table, i, 3));
    assert_int_equal(pg_id_table_get(&table, COUNT), 3);
    assert_int_equal(pg_id_table_get(&table, UINT64_MAX), 1);
    pg_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_ids_that_count_up_or_down),
        cmocka_unit_test(a_large_id_takes_no_room_and_can_be_replaced_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
