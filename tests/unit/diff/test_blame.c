#include "sides.h"

static bool grew_by_a_tenth(const struct pg_search *search, uint32_t quantity, const struct pg_test *test)
{
    return pg_exceeds(search->context, quantity, test, 0.1, 0.01);
}

/* Each cause as its function, a star if it is own code, and the end of its chain. */
static const char *causes_of(const char *base, const char *head)
{
    /* Repeats with no spread leave next to no doubt about what stood still. */
    const struct pg_evidence *e = evidence_of(pg_arena_printf(&test_arena, "%s|%s|%s", base, base, base),
                                              pg_arena_printf(&test_arena, "%s|%s|%s", head, head, head), 0);
    struct pg_search search = {grew_by_a_tenth, &e->tests, .most = SIZE_MAX};
    struct pg_causes causes;
    const char *text = "";
    assert_true(pg_blame(&test_arena, e->figures, 1, &e->tests, &search, 1, &causes));
    for (const struct pg_cause *cause = causes.items; cause && cause < causes.items + causes.count; cause++) {
        const struct pg_quantity *q = &e->measure.quantities.items[cause->blamed];
        const char *end = name_of(e, e->figures->alignment->nodes[cause->deepest].symbol);
        text = pg_arena_printf(&test_arena, "%s %s%s%s%s%s", text, name_of(e, q->function),
                               q->kind == PG_OWN ? "*" : "", cause->deepest == cause->node ? "" : ">",
                               cause->deepest == cause->node ? "" : end, cause->no_caller ? "?" : "");
    }
    return text + (*text == ' ');
}

#define REST ",m;x 3000,m;y 4000"

static void own_code_or_the_top_of_the_subtree_is_blamed(void **state)
{
    (void)state;
    const char *base = "m;a 500,m;a;b 600,m;a;c 700" REST;
    assert_string_equal(causes_of(base, "m;a 500,m;a;b 1200,m;a;c 700" REST), "b*");
    assert_string_equal(causes_of(base, "m;a 1000,m;a;b 1200,m;a;c 1400" REST), "a");
    assert_string_equal(causes_of(base, "m;a 1500,m;a;b 600,m;a;c 1200" REST), "a* c*");
}

static void a_caller_that_lost_a_little_is_not_blamed_for_its_callee(void **state)
{
    (void)state;
    assert_string_equal(causes_of("m;a 500,m;a;b 600" REST, "m;a 499,m;a;b 1200" REST), "b*");
}

static void one_function_is_one_cause(void **state)
{
    (void)state;
    assert_string_equal(causes_of("m;a 900,m;b 900,m;c 900,m;a;k 200,m;b;k 200,m;c;k 5000" REST,
                                  "m;a 900,m;b 900,m;c 900,m;a;k 900,m;b;k 500,m;c;k 5000" REST),
                        "k");
}

#define SCAN "scan (/usr/include/s.h:1)"
#define DIGIT "digit (/usr/include/s.h:9)"

static void growth_in_a_library_is_its_callers(void **state)
{
    (void)state;
    assert_string_equal(causes_of("m;print 500,m;print;" SCAN " 400,m;print;" SCAN ";" DIGIT " 600" REST,
                                  "m;print 500,m;print;" SCAN " 400,m;print;" SCAN ";" DIGIT " 1800" REST),
                        "print>digit");
    assert_string_equal(causes_of(DIGIT " 600" REST, DIGIT " 1800" REST), "digit*?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(own_code_or_the_top_of_the_subtree_is_blamed),
        ARENA_TEST(a_caller_that_lost_a_little_is_not_blamed_for_its_callee),
        ARENA_TEST(one_function_is_one_cause),
        ARENA_TEST(growth_in_a_library_is_its_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
