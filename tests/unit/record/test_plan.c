#include "support.h"

#include "record/plan.h"

#include <math.h>

static struct pg_plan plan_for(size_t runs, const char *budget)
{
    struct pg_plan plan;
    struct pg_error err;
    assert_true(pg_make_plan(&(struct pg_plan_wishes){runs, SIZE_MAX, SIZE_MAX, SIZE_MAX, budget}, &plan, &err));
    return plan;
}

static void a_hung_command_is_stopped_unless_the_budget_is_off(void **state)
{
    (void)state;
    assert_close(plan_for(SIZE_MAX, NULL).command_limit, 600, 0);
    assert_close(plan_for(8, NULL).command_limit, 600, 0);
    assert_close(plan_for(8, "2h").command_limit, 7200, 0);
    assert_true(isinf(plan_for(SIZE_MAX, "off").command_limit));
}

static void runs_that_were_asked_for_outrank_the_usual_budget(void **state)
{
    (void)state;
    assert_close(plan_for(SIZE_MAX, NULL).budget, 600, 0);
    assert_true(isinf(plan_for(8, NULL).budget));
    assert_close(plan_for(8, "90s").budget, 90, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_hung_command_is_stopped_unless_the_budget_is_off),
        ARENA_TEST(runs_that_were_asked_for_outrank_the_usual_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
