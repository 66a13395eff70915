#include "support.h"

static double total_of(const char *text)
{
    const struct pg_profile *p = read_text(text);
    assert_string_equal(p->format, "csv");
    return p->values[p->default_metric].total;
}

static void numbers_are_read_in_any_convention(void **state)
{
    (void)state;
    assert_close(total_of("function,value\na,\"1,234\"\nb,0.5\n"), 1234.5, 0);
    assert_close(total_of("function;value\na;1,234\nb;0,5\n"), 1.734, 1e-12);
    assert_close(total_of("function;value\na;1.234\nb;2.000.000\n"), 2001234, 0);
    assert_close(total_of("function,value\na,1.234\n"), 1.234, 0);
    assert_close(total_of("function;value\na;1 234,5\nb;1'000\nc;1,5E3\nd;12,34,567\n"), 1238301.5, 0);
    assert_close(total_of("function, time (us)\nparse, 12\nemit, 3 ms\nidle, n/a\n"), 0.003012, 1e-12);
}

static void an_ambiguous_number_is_refused(void **state)
{
    (void)state;
    struct pg_error err = read_error("function;time (ms)\na;7\nb;1,234\n");
    assert_int_equal(err.line, 3);
    assert_contains(err.cause, "\"1,234\" in column \"time (ms)\" could be 1.234 or 1234");
}

static void a_missing_value_gets_a_warning(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("function,time \uFF08ms\uFF09\na,7\nb,NaN\n");
    assert_close(p->values[0].total, 0.007, 0);
    assert_int_equal(p->warning_count, 1);
    assert_contains(p->warnings[0], "line 3");
}

static void totals_are_not_functions(void **state)
{
    (void)state;
    assert_close(total_of("function,value\na,5\nb,7\nTotal,12\n"), 12, 0);
    assert_close(total_of("function,value\nTOTAL,12\na,5\nb,7\n"), 12, 0);
    assert_close(total_of("function,value\na,5\nb,7\n,12\n"), 12, 0);
    assert_close(total_of("function,value\na,5\ntotal,3\nsum,70\n"), 78, 0);
    const struct pg_profile *p = read_text("function,value\na,5\nb,7\nTotal,40\n");
    assert_close(p->values[0].total, 12, 0);
    assert_contains(p->warnings[0], "line 4");
}

static void configured_columns_and_runs_are_used(void **state)
{
    (void)state;
    struct pg_read_options options = {.csv = {.function = "WHO", .run = "lap", .values = "spent, ms"}};
    struct pg_side side;
    struct pg_error err;
    struct pg_str text = PG_STR("lap,who,why,n,\"spent, ms\"\n1,a,x,9,5\n2,a,x,9,6\n1,b,y,9,2\n");
    assert_true(pg_read_memory(&test_arena, text, "test", &options, &side, &err));
    assert_int_equal(side.run_count, 2);
    assert_int_equal(side.runs[1]->metric_count, 1);
    assert_close(self_at(side.runs[0], "time", "b"), 0.002, 0);
    assert_close(side.runs[1]->values[0].total, 0.006, 0);
    options.csv.run = "round";
    assert_false(pg_read_memory(&test_arena, text, "test", &options, &side, &err));
    assert_contains(err.cause, "no column \"round\"");
}

static void a_path_beside_the_functions_may_be_their_file(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("function,path,line,samples\nparse,src/a.c,12,5\n");
    assert_false(p->has_stacks);
    assert_string_equal(p->symbols[0].module, "src/a.c");
    assert_int_equal(p->symbols[0].line, 12);
    assert_close(self_at(read_text("function,path,samples\nparse,main;parse,5\n"), "samples", "main;parse"), 5, 0);
}

static void folded_stacks_are_left_alone(void **state)
{
    (void)state;
    assert_string_equal(read_text("main;function;time 12\nmain;7;name 3\n")->format, "folded");
    assert_string_equal(read_text("f<a, name, b> 12\nf<a, 4, b> 3\n")->format, "folded");
    assert_string_equal(read_text("# path, samples\nmain;parse 3\n")->format, "folded");
    assert_string_equal(read_text("main;function\t12\nmain;path\t3\n")->format, "folded");
    assert_close(total_of("Hot spot\tTicks\nparse\t12\nemit\t3\n"), 15, 0);
}

static void faults_are_named_with_their_line(void **state)
{
    (void)state;
    assert_int_equal(read_error("function,value\n\"a\nb\",1\n\nc,many\n").line, 5);
    assert_contains(read_error("function,value\na,1\nb,1,5\n").cause, "3 cells");
    assert_contains(read_error("function,value\na,1\nb").remedy, "cut off");
    assert_contains(read_error("function,value\na,1\n\"b,2\n").cause, "never closed");
    assert_contains(read_error("function,value\na,1\nb,-2\n").cause, "\"-2\"");
    assert_contains(read_error("function,value\n,1\n,2\n").cause, "is empty");
    assert_contains(read_error("path,total\na,1\na;b,5\n").cause, "less than that of its callees");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(numbers_are_read_in_any_convention),   ARENA_TEST(an_ambiguous_number_is_refused),
        ARENA_TEST(a_missing_value_gets_a_warning),       ARENA_TEST(totals_are_not_functions),
        ARENA_TEST(configured_columns_and_runs_are_used), ARENA_TEST(a_path_beside_the_functions_may_be_their_file),
        ARENA_TEST(folded_stacks_are_left_alone),         ARENA_TEST(faults_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
