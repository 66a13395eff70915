#include "support.h"

#define HEADING "Overhead ╎ [+additional indent] Count File:Line  Function\n=========\n"

static void assert_refused(const char *text, size_t line, const char *cause)
{
    struct pg_error err = read_error(text);
    assert_contains(err.cause, cause);
    assert_int_equal(err.line, line);
}

static void blank_lines_change_nothing(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(HEADING "\n ╎9 a.jl:1  f()\n\n4╎ 5 a.jl:2  g\n\n4╎ 4 a.jl:3  g\n\n"
                                                   "Total snapshots: 9\n");
    assert_close(self_at(p, "samples", "f;g"), 9, 0);
    assert_int_equal(p->symbols[1].line, 2);
    assert_int_equal(p->warning_count, 0);
}

static void no_break_spaces_are_blanks(void **state)
{
    (void)state;
    const struct pg_profile *p =
        read_text(HEADING " ╎9 a.jl:1\u00A0 f\n9╎\u00A09 a.jl:2  g\nTotal snapshots:\u00A09\n");
    assert_close(self_at(p, "samples", "f;g"), 9, 0);
}

static void a_cut_joins_only_the_one_form_that_fits(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("90 /srv/app/shop.jl:1; parse_header(::Int)\n"
                                           " 1 /srv/app/shop.jl:2; parse_body\n"
                                           " 2 ...p/shop.jl:3; parse_h...\n"
                                           " 4 ...shop.jl:4; parse_...\n"
                                           " 8 ...op.jl:2; pars...\n");
    assert_close(self_at(p, "samples", "parse_header;parse_header"), 2, 0);
    assert_close(self_at(p, "samples", "parse_header;parse_..."), 4, 0);
    assert_close(self_at(p, "samples", "parse_header;parse_body"), 9, 0);
    assert_int_equal(p->symbol_count, 3);
    assert_contains(p->warnings[0], "the name in 1 rows, the file in 0");
}

static void a_cut_file_stays_in_its_package(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(HEADING "1╎3 @Base/array.jl:1  f\n1╎ 1 @Base/…ay.jl:2  f\n"
                                                   "1╎ 1 @Shop/…ay.jl:2  f\nTotal snapshots: 3\n");
    assert_int_equal(p->symbol_count, 2);
    assert_string_equal(p->symbols[1].module, "@Shop/…ay.jl");
}

static void folded_recursion_uses_the_overhead_column(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(HEADING "2╎9 a.jl:1  f\n ╎ 9 a.jl:2  g\n7╎ 7 a.jl:3  h\n"
                                                   "Total snapshots: 9\n");
    assert_close(self_at(p, "samples", "f;g"), 0, 0);
    assert_close(p->values[0].total, 9, 0);
    assert_contains(p->warnings[0], "recur = :flat");
}

static void collapsed_blanks_leave_self_counts_but_no_tree(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(HEADING "╎9 a.jl:1 f\n2╎ 9 a.jl:2 g\n7╎ ╎ 7 a.jl:3 h\nTotal snapshots: 9\n");
    assert_false(p->has_stacks);
    assert_close(p->values[0].function_self[2], 7, 0);
    assert_contains(p->warnings[0], "lost its indentation");
}

static void the_counts_place_an_unknown_frame(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("9 a.jl:1; f\n 9 a.jl:2; g\n  1 a.jl:3; h\n4 unknown stackframe\n"
                                           "2 a.jl:4; 0x00007f00 other\n");
    assert_close(self_at(p, "samples", "f;g;[unknown]"), 4, 0);
    assert_close(self_at(p, "samples", "other"), 2, 0);
    assert_int_equal(p->warning_count, 0);
    p = read_text("9 a.jl:1; f\n 4 a.jl:2; g\n1 unknown stackframe\n2 a.jl:4; other\n");
    assert_contains(p->warnings[0], "1 fit in more than one place");
}

static void a_bad_line_inside_is_named(void **state)
{
    (void)state;
    assert_refused(HEADING "1╎2 a.jl:1  f\noops\n1╎ 1 a.jl:2  g\nTotal snapshots: 2\n", 4, "not a row");
    assert_refused("9 a.jl:1; f\n 4 a.jl:2; g\noops\n 4 a.jl:3; h\n", 3, "not a row");
    assert_refused("9 a.jl:1; f\n 4 a.jl:2; g\n 4 ./a.j", 3, "not a row");
    assert_refused("9 ./a.jl f\n 4 a.jl:2; g\n 4 a.jl:3; h\n", 1, "not a row");
    assert_refused("9 a.jl:1; f\n 4 a.jl:2; g\n   4 a.jl:3; h\n", 3, "caller's row");
    assert_refused("9 a.jl:1; f\n 4 a.jl:2; g\n 6 a.jl:3; h\n", 3, "more samples");
    assert_refused(" Count File Line Function\n 4 a.jl 1 f\n 4 a.jl g\n 4 a.jl 3 h\n", 3, "not a row");
}

static void a_printout_must_be_whole_and_alone(void **state)
{
    (void)state;
    assert_refused(HEADING "2╎2 a.jl:1  f\n", 3, "cut off");
    assert_refused(" Count Overhead File Line Function\n 4 4 a.jl 1 f\n", 2, "cut off");
    assert_refused(HEADING "2╎2 a.jl:1  f\nTotal snapshots: 2\n" HEADING "2╎2 a.jl:1  f\nTotal snapshots: 2\n", 5,
                   "second printout");
    assert_contains(read_error(HEADING "20╎20 a.jl:1  f\nTotal snapshots: 2").cause, "only 2 were taken");
    assert_contains(read_error(HEADING).cause, "no row");
}

static void lenient_reading_skips_and_counts(void **state)
{
    (void)state;
    struct pg_side side;
    struct pg_error err;
    assert_true(pg_read_memory(&test_arena, PG_STR("9 a.jl:1; f\n 4 a.jl:2; g\noops\n 4 a.jl:3; h\n"), "test",
                               &(struct pg_read_options){.lenient = true}, &side, &err));
    assert_close(self_at(side.runs[0], "samples", "f;h"), 4, 0);
    assert_contains(side.runs[0]->warnings[0], "1 malformed line, the first at line 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(blank_lines_change_nothing),
        ARENA_TEST(no_break_spaces_are_blanks),
        ARENA_TEST(a_cut_joins_only_the_one_form_that_fits),
        ARENA_TEST(a_cut_file_stays_in_its_package),
        ARENA_TEST(folded_recursion_uses_the_overhead_column),
        ARENA_TEST(collapsed_blanks_leave_self_counts_but_no_tree),
        ARENA_TEST(the_counts_place_an_unknown_frame),
        ARENA_TEST(a_bad_line_inside_is_named),
        ARENA_TEST(a_printout_must_be_whole_and_alone),
        ARENA_TEST(lenient_reading_skips_and_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
