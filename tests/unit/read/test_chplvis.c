#include "support.h"

#define HEADER(version) "ChplVdebug: ver " version " nodes 1 nid 0 tid 1 seq 1.000 10.000000 0.000000 0.000000\n"
#define TABLES "fname: 0 a.chpl\nFIDname: 0 5 0 wrapbegin_fn\n"
#define END "End: 11.000000 0.500000 0.000000 0 1\n"

static void aliases_rank_the_lines_of_a_kind_in_a_file(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(HEADER("1.4") "fname: 0 a.chpl\nfname: 1 b.chpl\n"
                                                         "FIDname: 0 40 0 wrapcoforall_fn_chpl7\n"
                                                         "FIDname: 1 40 0 wrapcoforall_fn8\n"
                                                         "FIDname: 2 10 0 wrapcoforall_fn_chpl\n"
                                                         "FIDname: 3 20 0 wrapon_fn_chpl2\n"
                                                         "FIDname: 4 50 1 wrapcoforall_fn_chpl9\n"
                                                         "task: 10.1 0 2 1 L 1 0 0\ntask: 10.1 0 3 1 L 1 0 1\n"
                                                         "task: 10.1 0 4 1 L 1 0 3\ntask: 10.1 0 5 1 L 1 0 4\n" END);
    const char *wanted[] = {"coforall#2", "coforall#2", "on#1", "coforall#1"};
    assert_int_equal(p->symbol_count, 1 + PG_COUNT(wanted));
    for (size_t i = 0; i < PG_COUNT(wanted); i++)
        assert_string_equal(p->symbols[1 + i].alias, wanted[i]);
    assert_string_equal(p->symbols[4].module, "b.chpl");
}

static void a_killed_run_is_incomplete(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(HEADER("1.3") TABLES "task: 10.1 0 2 1 L 5 0 0\nBtask: 10.2 0 2\n");
    assert_true(p->incomplete);
    assert_contains(p->warnings[0], "killed");
    assert_close(self_at(p, "calls", "Start;wrapbegin_fn"), 1, 0);
    assert_close(self_at(p, "time", "Start;wrapbegin_fn"), 0, 0);
}

static void a_serial_run_points_to_the_clocks(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(HEADER("1.4") "\n" END);
    assert_false(p->incomplete);
    assert_contains(p->warnings[0], "user_time");
    assert_close(self_at(p, "user_time", "Start"), 0.5, 1e-12);
}

static void a_bad_record_is_named(void **state)
{
    (void)state;
    static const char *const records[] = {"oops",
                                          "Btask: 10.2 0",
                                          "Btask: 10.2 0 2 3",
                                          "Btask: 10.2 1 2",
                                          "Btask: soon 0 2",
                                          "task: 10.1 0 2 1 L 5 0 9",
                                          "put: 10.1 0 0 1 0 0 8 -4 1 5 0"};
    for (size_t i = 0; i < PG_COUNT(records); i++)
        assert_int_equal(read_error(pg_arena_printf(&test_arena, HEADER("1.4") TABLES "%s\n" END, records[i])).line, 4);
}

static void other_versions_are_refused(void **state)
{
    (void)state;
    assert_contains(read_error(HEADER("1.1") END).cause, "too old");
    assert_contains(read_error("ChplVdebug: nodes 1 id 0 seq 1.000 10.0 0.0 0.0\n").cause, "too old");
    assert_contains(read_error(HEADER("1.2") "task: 10.1 0 2 1 L 5 0\n" END).cause, "early form");
    assert_contains(read_error(HEADER("1.5") END).cause, "too new");
    assert_contains(read_error("ChplVdebug: ver 1.4 nodes 1 nid").cause, "header is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(aliases_rank_the_lines_of_a_kind_in_a_file),
        ARENA_TEST(a_killed_run_is_incomplete),
        ARENA_TEST(a_serial_run_points_to_the_clocks),
        ARENA_TEST(a_bad_record_is_named),
        ARENA_TEST(other_versions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
