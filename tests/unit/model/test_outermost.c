#include "support.h"

#include "model/outermost.h"

enum { NODES = 600, SYMBOLS = 9 };

static bool has_namesake_above(const struct pg_node *nodes, uint32_t node)
{
    for (uint32_t above = nodes[node].parent; above != PG_ROOT; above = nodes[above].parent)
        if (nodes[above].symbol == nodes[node].symbol)
            return true;
    return false;
}

/* The steps grow, so that some are few enough for their own paths, and others take a pass over the tree. */
static void a_tree_that_grows_gets_the_flags_of_the_whole(void **state)
{
    (void)state;
    struct pg_node nodes[NODES] = {{PG_NONE, PG_NONE}};
    for (uint32_t n = 1; n < NODES; n++)
        nodes[n] = (struct pg_node){n - 1 - pg_hash_u64(n) % (n < 40 ? n : 40), pg_hash_u64(~n) % SYMBOLS};
    const bool *whole = pg_find_outermost(&test_arena, nodes, NODES, SYMBOLS);
    struct pg_outermost grown = {0};
    assert_non_null(whole);
    for (size_t count = 10, step = 1; count <= NODES; count += step, step *= 2) {
        assert_true(pg_extend_outermost(&test_arena, &grown, nodes, count, SYMBOLS));
        for (uint32_t n = 1; n < count; n++)
            assert_true(whole[n] == !has_namesake_above(nodes, n) && grown.items[n] == whole[n]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(a_tree_that_grows_gets_the_flags_of_the_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
