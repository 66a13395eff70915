#include "sides.h"

static const struct pg_function *function_in(const struct pg_figures *figures, const char *name)
{
    for (size_t f = 0; f < figures->alignment->function_count; f++)
        if (strcmp(figures->alignment->functions[f].name, name) == 0)
            return &figures->alignment->functions[f];
    return NULL;
}

static void sides_share_one_tree(void **state)
{
    (void)state;
    const struct pg_figures *figures = figures_of("main;a 10,main;a;b 20|main;a;b 40", "main;a;b 5,main;b 7", NULL);
    size_t b = (size_t)(function_in(figures, "b") - figures->alignment->functions);
    assert_int_equal(figures->alignment->function_count, 3);
    assert_int_equal(figures->alignment->node_count, 5);
    assert_close(figures->sides[0].function_self[b], 30, 0);
    assert_close(figures->sides[1].function_inclusive[b], 12, 0);
}

static void a_name_in_another_module_is_the_same_function(void **state)
{
    (void)state;
    const struct pg_figures *figures = figures_of("main (m.c:1);f (a.c:1) 9", "main (m.c:1);f (b.c:1) 9", NULL);
    assert_int_equal(figures->alignment->function_count, 2);
    assert_string_equal(function_in(figures, "f")->old_module, "a.c");
}

static const char STACK[] = "run (/usr/src/app/run.py:1);loads (/usr/lib/python3.11/json/d.py:2);"
                            "get (/srv/venv/site-packages/x/y.py:3);Sort (/opt/go/src/sort/sort.go:4);"
                            "Serve (/srv/go/src/example.org/app/s.go:5);java.util.HashMap.get 9";

static void libraries_are_told_by_their_paths(void **state)
{
    (void)state;
    const struct pg_figures *figures = figures_of(STACK, STACK, NULL);
    assert_false(function_in(figures, "run")->library || function_in(figures, "Serve")->library);
    assert_true(function_in(figures, "loads")->library && function_in(figures, "get")->library &&
                function_in(figures, "Sort")->library && function_in(figures, "java.util.HashMap.get")->library);
}

static void patterns_override_that(void **state)
{
    (void)state;
    const char *const project[] = {"*/site-packages/x/*"}, *const library[] = {"Serve", "get"};
    const struct pg_figures *figures =
        figures_of(STACK, STACK, &(struct pg_align_options){.project = {project, 1}, .library = {library, 2}});
    assert_false(function_in(figures, "get")->library);
    assert_true(function_in(figures, "Serve")->library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sides_share_one_tree),
        ARENA_TEST(a_name_in_another_module_is_the_same_function),
        ARENA_TEST(libraries_are_told_by_their_paths),
        ARENA_TEST(patterns_override_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
