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

static struct pg_side side_of(const char *text)
{
    struct pg_side side;
    struct pg_error err;
    assert_true(pg_read_memory(&test_arena, pg_str_of(text), "test", &(struct pg_read_options){0}, &side, &err));
    return side;
}

static void a_first_row_without_values_is_no_header(void **state)
{
    (void)state;
    assert_close(self_at(read_text("function,self_ms\nlex,n/a\nparse,1500\n"), "time", "parse"), 1.5, 0);
    assert_int_equal(read_error("path,self_ms\nlex,#DIV/0!\nparse,1500\n").line, 2);
    assert_close(self_at(read_text("what,self_ms\nlex,-\nscan,\nparse,1500\n"), "time", "parse"), 1.5, 0);
}

static void cells_are_read_as_tools_write_them(void **state)
{
    (void)state;
    assert_close(total_of("Name,Self Time,Hits\na,\"1,500 ms (61%)\",9\nb,960 ms (39%),9\n"), 2.46, 1e-12);
    assert_close(total_of("Name,Self Time,Hits\na,\"1,500 ms (60%)\",9\nb,1 ms (40%),9\n"), 0.0025, 1e-12);
    assert_close(total_of("Name,Self Time,Hits\na,\"1,500 ms (99.5%)\",9\n"), 1.5, 1e-12);
    assert_close(total_of("Function Name,\"Total CPU [unit, %]\",\"Self CPU [unit, %]\",Module\n"
                          "main,50 (100.00%),10 (20.00%),app\nf,40 (80.00%),40 (80.00%),app\n"),
                 50, 0);
    assert_close(total_of("Function Name,Inclusive Samples,Exclusive Samples,Exclusive Samples %,Function Line Number\n"
                          "main,50,10,20.00,7\nf,40,40,80.00,9\n"),
                 50, 0);
    assert_close(total_of("function,time (ms),hits\na,\uFF11\uFF12\uFF0E\uFF15,9\n"), 0.0125, 1e-12);
    const struct pg_profile *p = read_text("ncalls,tottime,percall,cumtime,percall,filename:lineno(function)\n"
                                           "30/3,0.5,0.1,0.5,0.2,a.py:3(fib)\n1,0.25,0.2,0.75,0.7,a.py:9(main)\n");
    assert_close(self_at(p, "calls", "a.py:3(fib)"), 30, 0);
    assert_close(p->values[p->default_metric].total, 0.75, 0);
}

static void costs_that_cannot_be_read_are_not_passed_over(void **state)
{
    (void)state;
    assert_contains(read_error("function,self time,hits\na,1m30s,9\n").cause, "\"1m30s\" is not a cost");
    assert_close(total_of("function,start time,hits\na,12:30:01,9\n"), 9, 0);
    assert_contains(read_error("function,time (\xB5s)\na,1\n").cause, "not UTF-8");
}

static void runs_are_found(void **state)
{
    (void)state;
    const char *texts[] = {"iteration,function,value\n1,a,1\n1,b,2\n2,a,3\n2,b,4\n",
                           "run,function,value\n1,a,1\n,b,2\n,Total,3\n2,a,3\n,b,4\n,Total,7\n,Total,10\n",
                           "iteration,run,function,value\n1,1,a,1\n2,1,a,2\n1,2,a,7\n"};
    for (size_t i = 0; i < PG_COUNT(texts); i++) {
        struct pg_side side = side_of(texts[i]);
        assert_int_equal(side.run_count, 2);
        assert_close(side.runs[0]->values[0].total, 3, 0);
        assert_close(side.runs[1]->values[0].total, 7, 0);
    }
}

static void a_footer_is_no_row(void **state)
{
    (void)state;
    assert_close(total_of("function,value\na,1\nb,2\nExported by a tool\n"), 3, 0);
    assert_close(total_of("function,value\na,1\nb,2\n\nExported\nEnd"), 3, 0);
    assert_contains(read_error("function,value\na,1\noperator ne").remedy, "cut off");
    assert_int_equal(read_error("function,value\na,1\na remark\nb,2\n").line, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(numbers_are_read_in_any_convention),
        ARENA_TEST(an_ambiguous_number_is_refused),
        ARENA_TEST(a_missing_value_gets_a_warning),
        ARENA_TEST(totals_are_not_functions),
        ARENA_TEST(configured_columns_and_runs_are_used),
        ARENA_TEST(a_path_beside_the_functions_may_be_their_file),
        ARENA_TEST(folded_stacks_are_left_alone),
        ARENA_TEST(faults_are_named_with_their_line),
        ARENA_TEST(a_first_row_without_values_is_no_header),
        ARENA_TEST(cells_are_read_as_tools_write_them),
        ARENA_TEST(costs_that_cannot_be_read_are_not_passed_over),
        ARENA_TEST(runs_are_found),
        ARENA_TEST(a_footer_is_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
