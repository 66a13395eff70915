#include "support.h"

#include "base/bounds.h"
#include "base/input.h"
#include "model/tree.h"

static const char *tidied(const char *text)
{
    struct pg_error err;
    struct pg_str all;
    struct pg_input *in = pg_input_open_memory(&test_arena, pg_str_of(text), "text", &err);
    assert_non_null(in);
    assert_true(pg_input_tidy_text(in, &err));
    assert_true(pg_input_all(in, &all, &err));
    pg_input_close(in);
    return pg_arena_strndup(&test_arena, all.ptr, all.len);
}

static void removes_hyperlinks(void **state)
{
    (void)state;
    assert_string_equal(tidied("1 \x1B]8;;file:///a.jl#L4\x1B\\a.jl:4\x1B]8;;\x1B\\ f\n"), "1 a.jl:4 f\n");
    assert_string_equal(tidied("\x1B]8;id=1;file:///a\a\x1B[1ma\x1B[0m\x1B]8;;\a 1"), "a 1");
    assert_string_equal(tidied("\x1B]8;;never closed\nb\a\n"), "\x1B]8;;never closed\nb\a\n");
}

static void makes_blanks_of_no_break_spaces(void **state)
{
    (void)state;
    assert_string_equal(tidied("\xC2\xA0\xC2\xA0x\xC2\xA0y \xC2\xB5s \xC3\xA0\xC2"), "  x y \xC2\xB5s \xC3\xA0\xC2");
}

static void unwraps_rows_of_one_cell(void **state)
{
    (void)state;
    assert_string_equal(tidied("\x1B[1m|  a 1 | |\x1B[0m\n\x1B[1m| b 2 |\x1B[0m\n"), " a 1\nb 2\n");
    assert_string_equal(tidied("1\n2\n3\n4\n5\n|\xC2\xA0x 1 | |\n"), "1\n2\n3\n4\n5\nx 1\n");
    const char *table = "| function | self | note |\n| a | 1 | |\n| b | 2 | |\n";
    assert_string_equal(tidied(table), table);
}

static void tidies_across_reads(void **state)
{
    (void)state;
    static const char marked[] = "a\xC2\xA0\x1B]8;;url\x1B\\b\x1B[0m\xC2\xA0z\n";
    for (size_t before = 0; before < sizeof marked; before++) {
        size_t start = 2 * PG_HEAD_BYTES - before;
        char *text = PG_NEW(&test_arena, char, start + sizeof marked);
        assert_non_null(text);
        memset(text, '\n', start);
        memcpy(text + start, marked, sizeof marked);
        assert_string_equal(tidied(text) + start, "a b z\n");
    }
}

/* A tree that large takes seconds to grow, so this one only claims to be full. */
static void refuses_too_many_frames(void **state)
{
    (void)state;
    struct pg_tree tree;
    struct pg_error err;
    assert_true(pg_tree_init(&test_arena, &tree));
    tree.nodes.count = PG_MAX_FRAMES + 1;
    assert_int_equal(pg_tree_child(&test_arena, &tree, PG_ROOT, 0), PG_NONE);
    assert_false(pg_tree_fail(&tree, &err));
    assert_contains(err.cause, "distinct call paths");
}

static void finds_a_text_at_any_place(void **state)
{
    (void)state;
    for (size_t length = 0; length < 70; length++) {
        for (size_t at = 0; at <= length; at++) {
            char text[80];
            for (size_t i = 0; i < sizeof text; i++) /* with near misses if the length is odd */
                text[i] = "a-c.."[length % 2 ? i % 5 : 3];
            memcpy(text + at, "abc", sizeof "abc");
            assert_int_equal(pg_str_find((struct pg_str){text, length}, "abc"), at + 3 <= length ? at : PG_NOT_FOUND);
            assert_int_equal(pg_str_find((struct pg_str){text, length}, ""), 0);
        }
    }
}

static void says_what_lines_share_with_the_one_before(void **state)
{
    (void)state;
    struct pg_error err;
    struct pg_str lines[6];
    size_t shared[6];
    struct pg_input *in =
        pg_input_open_memory(&test_arena, PG_STR("main;parse;lex 1\nmain;parse 2\nmain;parse 2\n\nma"), "text", &err);
    assert_non_null(in);
    assert_int_equal(pg_input_like_lines(in, lines, shared, PG_COUNT(lines), &err), 4);
    assert_true(shared[1] == strlen("main;parse") && shared[2] == lines[1].len && shared[3] == 0);
    assert_true(pg_str_is(lines[2], "main;parse 2") && lines[3].len == 0);
    pg_input_close(in);
}

static void tidies_like_lines_far_past_the_head(void **state)
{
    (void)state;
    enum { COPIES = 20000, AT_ONCE = 7 };
    static const char marked[] = "a\xC2\xB0 1\na\xC2\xA0 1\na  1\na  1\x1B[1;31m\r\na  1\x1B[0m\n";
    static const char *const expected[] = {"a\xC2\xB0 1", "a  1", "a  1", "a  1", "a  1"};
    size_t length = strlen(marked), seen = 0, shared[AT_ONCE];
    char *text = PG_NEW(&test_arena, char, length *COPIES);
    assert_non_null(text);
    for (size_t i = 0; i < COPIES * length; i++)
        text[i] = marked[i % length];
    struct pg_error err;
    struct pg_str lines[AT_ONCE];
    struct pg_input *in = pg_input_open_memory(&test_arena, (struct pg_str){text, COPIES * length}, "text", &err);
    assert_true(in && pg_input_tidy_text(in, &err));
    for (size_t count; (count = pg_input_like_lines(in, lines, shared, AT_ONCE, &err)) > 0;) {
        for (size_t i = 0; i < count; i++) {
            assert_true(pg_str_is(pg_str_trim(lines[i]), expected[seen++ % PG_COUNT(expected)]));
            assert_true(i == 0 || shared[i] <= pg_str_common_prefix(lines[i - 1], lines[i]));
        }
    }
    assert_int_equal(seen, COPIES * PG_COUNT(expected));
    pg_input_close(in);
}

static void numbers_the_first_of_several_lines(void **state)
{
    (void)state;
    struct pg_error err;
    struct pg_str lines[2];
    struct pg_input *in = pg_input_open_memory(&test_arena, PG_STR("a\nb\r\nc\nd"), "text", &err);
    assert_non_null(in);
    assert_int_equal(pg_input_lines(in, lines, 2, &err), 2);
    assert_true(in->line++ == 1 && pg_str_is(lines[0], "a") && pg_str_is(lines[1], "b"));
    assert_int_equal(pg_input_lines(in, lines, 2, &err), 1);
    assert_true(in->line == 3 && !in->unterminated);
    assert_int_equal(pg_input_lines(in, lines, 2, &err), 1);
    assert_true(in->line == 4 && in->unterminated && pg_str_is(lines[0], "d"));
    assert_int_equal(pg_input_lines(in, lines, 2, &err), 0);
    pg_input_close(in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(removes_hyperlinks),
        ARENA_TEST(makes_blanks_of_no_break_spaces),
        ARENA_TEST(unwraps_rows_of_one_cell),
        ARENA_TEST(tidies_across_reads),
        ARENA_TEST(refuses_too_many_frames),
        ARENA_TEST(finds_a_text_at_any_place),
        ARENA_TEST(numbers_the_first_of_several_lines),
        ARENA_TEST(tidies_like_lines_far_past_the_head),
        ARENA_TEST(says_what_lines_share_with_the_one_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
