#include "support.h"

#include "model/links.h"

enum { MAIN = 1, WRAPPER, PARSE, LEX, SYMBOLS };

/* In levels: main calls a wrapper and parse, the wrapper calls parse, and each parse calls lex. */
static const struct pg_node nodes[] = {{PG_NONE, 0}, {0, MAIN}, {1, WRAPPER}, {1, PARSE},
                                       {2, PARSE},   {3, LEX},  {4, LEX},     {1, LEX}};
enum { IN_LEVELS = 7 };

static void a_skipped_caller_changes_the_call_but_not_the_context(void **state)
{
    (void)state;
    struct pg_links links = {&test_arena, SYMBOLS, (bool[SYMBOLS]){[WRAPPER] = true},
                             .notable = (bool[SYMBOLS]){[WRAPPER] = true}};
    assert_true(pg_links_extend(&links, nodes, IN_LEVELS));
    const struct pg_node_links *of = links.of.items;
    assert_int_equal(of[3].call, pg_links_find(&links, MAIN, PARSE));
    assert_int_equal(of[4].call, pg_links_find(&links, WRAPPER, PARSE));
    assert_int_equal(of[4].context, of[3].call);
    assert_int_equal(of[5].chain, of[6].chain);
    assert_int_equal(links.all.items[of[5].chain].last_call, of[5].call);

    uint32_t chain = of[5].chain;
    assert_int_equal(links.all.items[chain].shortcut, PG_NONE);
    assert_true(pg_links_extend(&links, nodes, PG_COUNT(nodes)));
    assert_int_equal(links.all.items[chain].shortcut, links.of.items[IN_LEVELS].call);
}

static void a_chain_gets_a_number_once_it_has_a_shortcut(void **state)
{
    (void)state;
    const bool none[SYMBOLS] = {0};
    struct pg_links links = {&test_arena, SYMBOLS, none, .notable = none};
    assert_true(pg_links_extend(&links, nodes, IN_LEVELS));
    assert_int_equal(links.all.items[links.of.items[4].chain].shortcut, links.of.items[3].call);
    assert_int_equal(links.of.items[5].chain, 0);

    assert_true(pg_links_extend(&links, nodes, PG_COUNT(nodes)));
    assert_int_equal(links.all.items[links.of.items[5].chain].shortcut, links.of.items[IN_LEVELS].call);
    assert_int_equal(links.of.items[6].chain, 0);
}

static void nodes_in_levels_are_found_without_an_index(void **state)
{
    (void)state;
    for (uint32_t n = 1; n < IN_LEVELS; n++)
        assert_int_equal(pg_find_in_levels(nodes, IN_LEVELS, nodes[n]), n);
    assert_int_equal(pg_find_in_levels(nodes, IN_LEVELS, nodes[IN_LEVELS]), PG_NONE);
    assert_int_equal(pg_find_in_levels(nodes, IN_LEVELS, (struct pg_node){IN_LEVELS, LEX}), PG_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_skipped_caller_changes_the_call_but_not_the_context),
        ARENA_TEST(a_chain_gets_a_number_once_it_has_a_shortcut),
        ARENA_TEST(nodes_in_levels_are_found_without_an_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
