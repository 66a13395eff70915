#include "support.h"

#define SAMPLE(event, leaf) "app 7 1.000000: " event ": \n\t10 " leaf "+0x1 (/app)\n\t20 main+0x2 (/app)\n\n"

static const struct pg_metric *metric_of(const struct pg_profile *p, const char *name)
{
    size_t index = pg_profile_find_metric(p, name);
    assert_true(index != PG_NOT_FOUND);
    return &p->metrics[index];
}

static void events_are_never_added_together(void **state)
{
    (void)state;
    const struct pg_profile *p =
        read_text(SAMPLE("20 page-faults/period=20/u", "touch") SAMPLE("1000 task-clock:u", "spin") SAMPLE(
            "3000 task-clock:u", "spin") SAMPLE("5 cpu_core/cycles:P/", "spin") SAMPLE("7 cpu_atom/cycles:P/", "spin"));
    assert_string_equal(p->metrics[p->default_metric].name, "time");
    assert_close(self_at(p, "time", "main;spin"), 4e-6, 1e-12);
    assert_close(self_at(p, "cycles", "main;spin"), 12, 0);
    assert_close(self_at(p, "page-faults", "main;touch"), 20, 0);
    assert_close(p->values[pg_profile_find_metric(p, "samples")].total, 2, 0);
    assert_close(metric_of(p, "time")->quantum, 2e-6, 1e-12);
    assert_true(metric_of(p, "cycles")->clocked);
    assert_false(metric_of(p, "page-faults")->clocked);
}

static void events_that_differ_only_in_modifiers_keep_them(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(SAMPLE("2 cycles:u", "f") SAMPLE("3 cycles:k", "f"));
    assert_close(self_at(p, "cycles:u", "main;f"), 2, 0);
    assert_close(self_at(p, "cycles:k", "main;f"), 3, 0);
}

static void a_period_is_told_from_a_thread_id(void **state)
{
    (void)state;
    assert_close(self_at(read_text("pool 1 4200 cycles:\n\t10 f (/app)\n"), "cycles", "f"), 1, 0);
    assert_close(self_at(read_text("pool 4200       9000 cycles:\n\t10 f (/app)\n"), "cycles", "f"), 9000, 0);
    assert_close(self_at(read_text("pool 4200 2.000000:\n\t10 f (/app)\n"), "samples", "f"), 1, 0);
}

static void inlined_frames_take_the_module_that_holds_them(void **state)
{
    (void)state;
    const struct pg_profile *p =
        read_text("a 1 1.000000: 1 cycles:\n\t10 in+0x1 (inlined)\n\t10 out+0x1 (/lib/x.so)\n  x.c:4\n"
                  "\t20 alias (inlined)\n\t30 _start (/app)\n");
    assert_close(self_at(p, "cycles", "_start;alias;out;in"), 1, 0);
    assert_string_equal(p->symbols[p->nodes[4].symbol].module, "/lib/x.so");
    assert_string_equal(p->symbols[p->nodes[2].symbol].module, "");
    assert_int_equal(p->symbols[p->nodes[3].symbol].line, 4);
}

static void deep_stacks_that_share_a_prefix_stay_apart(void **state)
{
    (void)state;
#define FOUR(name) "\t1 " name " (/a)\n\t1 " name " (/a)\n\t1 " name " (/a)\n\t1 " name " (/a)\n"
#define DEEP(leaf, root) "a 1 1.000000: 1 cycles:\n" FOUR(leaf) FOUR("r") FOUR("r") FOUR("r") FOUR(root) "\n"
    const struct pg_profile *p = read_text(DEEP("x", "a") DEEP("y", "a") DEEP("x", "b") DEEP("x", "a"));
    assert_int_equal(p->node_count, 1 + 20 + 4 + 20);
    assert_close(self_at(p, "cycles", "a;a;a;a;r;r;r;r;r;r;r;r;r;r;r;r;x;x;x;x"), 2, 0);
}

static void faults_are_named_with_their_line(void **state)
{
    (void)state;
    struct pg_error err = read_error(SAMPLE("1 cycles", "f") "Segmentation fault\n" SAMPLE("1 cycles", "f"));
    assert_int_equal(err.line, 5);
    assert_contains(err.cause, "Segmentation fault");
    assert_contains(read_error(SAMPLE("1 cycles", "f") "app 7 2.000000: 1 cycles: \n\t10 f+0x1 (/a").remedy, "cut off");
    assert_contains(read_error(SAMPLE("1 cycles", "f") "app 7 2.000000: 1 cycles: \n").remedy, "cut off");
    assert_contains(read_error(SAMPLE("1 cycles", "f") "app 7 2.00").remedy, "cut off");
}

static void kinds_of_core_share_one_event(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text(SAMPLE("1 page-faults", "f") SAMPLE("2 armv8_pmuv3_0/cycles/P", "f")
                                               SAMPLE("4 armv8_pmuv3_1/cycles/P", "f"));
    assert_string_equal(p->metrics[p->default_metric].name, "cycles");
    assert_close(self_at(p, "cycles", "main;f"), 6, 0);
    assert_close(self_at(p, "samples", "main;f"), 2, 0);
    p = read_text(SAMPLE("1 cpu_core/cycles,period=9/", "f") SAMPLE("2 cpu_lowpower/cycles,period=9/", "f"));
    assert_close(self_at(p, "cycles", "main;f"), 3, 0);
    p = read_text(SAMPLE("1 cycles:k", "f") SAMPLE("2 cycles:u", "f"));
    assert_string_equal(p->metrics[p->default_metric].name, "cycles:u");
}

static void stacks_that_start_at_the_root_are_known(void **state)
{
    (void)state;
    const struct pg_profile *p =
        read_text("a 1 1.000000: 1 cycles:\n\t30 _start (/app)\n\t10 out (/x.so)\n\t10 in (inlined)\n\n"
                  "a 1 1.000001: 2 cycles:\n\t30 _start (/app)\n\t40 A::f->B::g (/tmp/perf-1.map)\n");
    assert_close(self_at(p, "cycles", "_start;out;in"), 1, 0);
    assert_string_equal(p->symbols[p->nodes[3].symbol].module, "/x.so");
    assert_close(self_at(p, "cycles", "_start;A::f;B::g"), 2, 0);
    p = read_text("a 1 1.000000: 1 cycles:\n\t10 read (/app)\n\t20 vfs_read ([kernel.kallsyms])\n");
    assert_close(self_at(p, "cycles", "read;vfs_read"), 1, 0);
    p = read_text("a 1 1.000000: 1 cycles:\n\t10 clone (/libc.so)\n\t20 spawn (/app)\n\t30 _start (/app)\n");
    assert_close(self_at(p, "cycles", "_start;spawn;clone"), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(events_are_never_added_together),
        ARENA_TEST(events_that_differ_only_in_modifiers_keep_them),
        ARENA_TEST(a_period_is_told_from_a_thread_id),
        ARENA_TEST(inlined_frames_take_the_module_that_holds_them),
        ARENA_TEST(deep_stacks_that_share_a_prefix_stay_apart),
        ARENA_TEST(faults_are_named_with_their_line),
        ARENA_TEST(kinds_of_core_share_one_event),
        ARENA_TEST(stacks_that_start_at_the_root_are_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
