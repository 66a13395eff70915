#include "support.h"

#include "model/frame_text.h"

#include <math.h>

static void repeated_stacks_add_up_in_any_order(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("a;b 1\na;bc 2\na 4\na;b;c 8\nab;b 16\na;b 32.5\n 64");
    assert_close(self_at(p, "samples", "a;b"), 33.5, 0);
    assert_close(self_at(p, "samples", "a;bc"), 2, 0);
    assert_close(self_at(p, "samples", "a"), 4, 0);
    assert_close(self_at(p, "samples", "a;b;c"), 8, 0);
    assert_close(self_at(p, "samples", "ab;b"), 16, 0);
    assert_close(p->values[0].total, 127.5, 0);
}

static void a_semicolon_inside_an_array_type_does_not_split(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("m;f<[u8 1\nm;f<[u8; 4]>;g 2\n");
    assert_int_equal(p->symbol_count, 4);
    assert_string_equal(p->symbols[2].name, "f<[u8; 4]>");
}

static void a_line_without_a_count_is_named(void **state)
{
    (void)state;
    struct pg_error err = read_error("a;b 1\n\na;c 2\na;d\n");
    assert_int_equal(err.line, 4);
    assert_contains(err.cause, "\"a;d\" has no count");
}

static void a_zero_byte_in_a_name_becomes_a_blank(void **state)
{
    (void)state;
    struct pg_side side;
    struct pg_error err;
    struct pg_str text = PG_STR("main;class@anonymous\0a.php::f 2\nmain;b 4\n");
    assert_true(pg_read_memory(&test_arena, text, "php", &(struct pg_read_options){0}, &side, &err));
    assert_close(self_at(side.runs[0], "samples", "main;class@anonymous a.php::f"), 2, 0);
}

static void a_command_line_is_one_frame(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("process 4:\"py -c a;b; c\";f 1\nprocess 4:\"py -c a;b; c\" 2\n");
    assert_int_equal(p->symbol_count, 2);
    assert_string_equal(p->symbols[0].name, "process 4:\"py -c a;b; c\"");
}

static void titles_and_sums_are_no_samples(void **state)
{
    (void)state;
    struct pg_error err = read_error("\nProfile of build 1234\nmain;a 1\n");
    assert_int_equal(err.line, 2);
    assert_contains(err.cause, "title");
    assert_close(read_text("main;a 1\nmain;b 2\nTotal: 3\n")->values[0].total, 3, 0);
    assert_close(read_text("main;a 1\ntotal 5\n")->values[0].total, 6, 0);
    assert_close(read_text("Web Content 4\nWeb Content;a 1\n")->values[0].total, 5, 0);
    assert_close(read_text("Major GC 4\nRun task;a 1\n")->values[0].total, 5, 0);
}

/* Long lines in no order are found through milestones, and sorted ones through the line before. */
static void long_stacks_are_the_same_in_any_order(void **state)
{
    (void)state;
    enum { STACKS = 64, DEPTH = 120, LEVELS_PER_FORK = 20 };
    const char *lines[STACKS], *sorted = "", *shuffled = "";
    for (unsigned i = 0; i < STACKS; i++) {
        lines[i] = "main";
        for (unsigned depth = 0; depth < DEPTH; depth++)
            lines[i] = pg_arena_printf(&test_arena, "%s;level_%u_turn_%u", lines[i], depth,
                                       i >> (5 - depth / LEVELS_PER_FORK) & 1);
    }
    for (unsigned i = 0; i < STACKS; i++) {
        sorted = pg_arena_printf(&test_arena, "%s%s %u\n", sorted, lines[i], i + 1);
        shuffled = pg_arena_printf(&test_arena, "%s%s %u\n", shuffled, lines[i * 37 % STACKS], i * 37 % STACKS + 1);
    }
    const struct pg_profile *profiles[] = {read_text(sorted), read_text(shuffled)};
    for (size_t p = 0; p < PG_COUNT(profiles); p++) {
        assert_int_equal(profiles[p]->node_count, 2 + LEVELS_PER_FORK * (2 * STACKS - 2));
        for (unsigned i = 0; i < STACKS; i++)
            assert_close(self_at(profiles[p], "samples", lines[i]), i + 1, 0);
    }
}

static void differences_are_refused(void **state)
{
    (void)state;
    assert_contains(read_error("a;b 1 2\na;c 3 4\n").cause, "two counts");
    assert_int_equal(read_error("a;b 1\na;c -3\n").line, 2);
}

static void frames_are_taken_apart(void **state)
{
    (void)state;
    static const struct {
        const char *text, *name, *file;
        uint64_t line;
    } cases[] = {
        {"run (app.py:23)", "run", "app.py", 23},
        {"run (lib/app (copy).py)", "run", "lib/app (copy).py", 0},
        {"<frozen os>:walk:12", "walk", "<frozen os>", 12},
        {"JS:*fib /srv/a.js:3:14", "JS:*fib", "/srv/a.js", 3},
        {"block in build - my app/Rakefile:33", "block in build", "my app/Rakefile", 33},
        {"each [c function] - (unknown)", "each [c function]", "(unknown)", 0},
        {"app.py:7 - run", "run", "app.py", 7},
        {"py::Cart.sum:/srv/app.py", "py::Cart.sum", "/srv/app.py", 0},
        {"app.py:7(run)", "run", "app.py", 7},
        {"vfs_read_[k]", "vfs_read", "", 0},
        {"memcpy+0x1f", "memcpy", "", 0},
        {"Slot<void (int)>::fire (int)", "Slot<void (int)>::fire (int)", "", 0},
        {"worker:12", "worker:12", "", 0},
    };
    for (size_t i = 0; i < PG_COUNT(cases); i++) {
        struct pg_frame_text frame = pg_frame_text_split(pg_str_of(cases[i].text));
        assert_string_equal(pg_arena_strndup(&test_arena, frame.name.ptr, frame.name.len), cases[i].name);
        assert_true(pg_str_is(frame.file, cases[i].file));
        assert_int_equal(frame.line, cases[i].line);
    }
}

static void the_time_of_a_dotnet_marker_is_its_callers(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("m;f;CPU_TIME 3\nm;f;UNMANAGED_CODE_TIME 4\nm;f 1\n");
    assert_close(self_at(p, "samples", "m;f"), 8, 0);
    assert_close(p->values[0].total, 8, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(repeated_stacks_add_up_in_any_order),
        ARENA_TEST(a_semicolon_inside_an_array_type_does_not_split),
        ARENA_TEST(a_line_without_a_count_is_named),
        ARENA_TEST(a_zero_byte_in_a_name_becomes_a_blank),
        ARENA_TEST(a_command_line_is_one_frame),
        ARENA_TEST(titles_and_sums_are_no_samples),
        ARENA_TEST(long_stacks_are_the_same_in_any_order),
        ARENA_TEST(differences_are_refused),
        ARENA_TEST(frames_are_taken_apart),
        ARENA_TEST(the_time_of_a_dotnet_marker_is_its_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
