/* What the gprof, GHC and callgrind readers put in the model beyond the figures that `show` prints. */
#include "support.h"

static struct pg_side read_side(const char *text)
{
    struct pg_side side;
    struct pg_error err;
    assert_true(pg_read_memory(&test_arena, pg_str_of(text), "test", &(struct pg_read_options){0}, &side, &err));
    return side;
}

static void a_graph_alone_gives_the_period_and_the_arcs(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("granularity: each sample hit covers 2 byte(s) for 1.26% of 0.79 seconds\n"
                                           "index % time self children called name\n"
                                           "0.79 0.00 7/7 main [2]\n"
                                           "[1] 100.0 0.79 0.00 7 work [1]\n"
                                           "--------------------\n");
    assert_close(p->metrics[0].quantum, 0.01, 0);
    assert_int_equal(p->edge_count, 1);
    assert_close(p->values[pg_profile_find_metric(p, "calls")].edge_cost[0], 7, 0);
    assert_close(self_at(p, "time", "main;work"), 0.79, 0);
}

#define GHC_TOTALS \
    "total time = 5.00 secs (10000 ticks @ 1000 us, 2 processors)\n" \
    "total alloc = 1,000,000 bytes\n"
#define GHC_TREE "COST CENTRE MODULE SRC no. entries %time %alloc %time %alloc\n"

static void rounded_rows_follow_the_summary(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(GHC_TOTALS "COST CENTRE MODULE SRC %time %alloc\n"
                                                      "f M C:\\a b\\M.hs:(8,3)-(9,5) 99.9 99.9\n" GHC_TREE
                                                      "MAIN MAIN <built-in> 1 0 0.0 0.0 100.0 100.0\n"
                                                      " f M C:\\a b\\M.hs:(8,3)-(9,5) 2 1 49.9 49.9 49.9 49.9\n"
                                                      " g M M.hs:12:1-9 3 1 0.0 0.0 49.9 49.9\n"
                                                      "  f M C:\\a b\\M.hs:(8,3)-(9,5) 4 1 49.9 49.9 49.9 49.9\n");
    const struct pg_values *bytes = &p->values[pg_profile_find_metric(p, "alloc_bytes")];
    assert_close(self_at(p, "alloc_bytes", "MAIN;f") + self_at(p, "alloc_bytes", "MAIN;g;f"), 999000, 1e-9);
    assert_close(bytes->total, 1e6, 1e-9);
    assert_true(bytes->stack_self[0] > 0 && p->stacks[0] == PG_ROOT);
    assert_close(p->metrics[0].quantum, 0.0005, 1e-9);
    assert_close(p->metrics[1].quantum, 1000, 1e-9);
    assert_string_equal(p->symbols[0].file, "C:\\a b\\M.hs");
    assert_int_equal(p->symbols[0].line, 8);
}

static void a_row_that_inherits_too_much_is_named(void **state)
{
    (void)state;
    struct pg_error err = read_error(GHC_TOTALS GHC_TREE "MAIN MAIN <built-in> 1 0 0.0 0.0 100.0 100.0\n"
                                                         " f M M.hs:1:1 2 1 0.0 0.0 0.0 0.0\n"
                                                         "  g M M.hs:2:1 3 1 0.0 0.0 0.0 0.0\n"
                                                         " h M M.hs:3:1 4 1 99.8 99.8 100.0 100.0\n");
    assert_int_equal(err.line, 7);
}

static void events_get_their_kind_of_noise(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("events: Ir sysTime Hits ns\nfl=src/a.c\nfn=f\n9 1\n-2 1 1 1 1\n");
    assert_true(p->metrics[0].noise == PG_NOISE_EXACT && !p->metrics[0].clocked);
    assert_true(p->metrics[1].noise == PG_NOISE_MEASURED && p->metrics[1].clocked);
    assert_true(p->metrics[2].noise == PG_NOISE_SAMPLED);
    assert_close(self_at(p, "time", "f"), 1e-9, 1e-9);
    assert_string_equal(p->symbols[0].file, "src/a.c");
    assert_int_equal(p->symbols[0].line, 7);
}

#define XDEBUG_RUN(cost) \
    "==== NEW PROFILING FILE ====\ncreator: xdebug 2.9.8\nevents: Time\nfn={main}\n1 " cost "\nsummary: 9\n"

static void appended_xdebug_runs_stay_apart(void **state)
{
    (void)state;
    struct pg_side side = read_side(XDEBUG_RUN("3") XDEBUG_RUN("5"));
    assert_int_equal(side.run_count, 2);
    assert_close(side.runs[1]->values[0].total, 5e-6, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_graph_alone_gives_the_period_and_the_arcs),
        ARENA_TEST(rounded_rows_follow_the_summary),
        ARENA_TEST(a_row_that_inherits_too_much_is_named),
        ARENA_TEST(events_get_their_kind_of_noise),
        ARENA_TEST(appended_xdebug_runs_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
