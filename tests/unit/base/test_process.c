#include "support.h"

#include "base/process.h"

#include <signal.h>

static struct pg_process_result run_script(const char *script, const char *argument)
{
    struct pg_process_result result;
    struct pg_error err;
    assert_true(pg_process_run(&test_arena, (const char *const[]){"sh", "-c", script, argument, NULL}, &result, &err));
    return result;
}

static void arguments_output_and_status_pass_unchanged(void **state)
{
    (void)state;
    struct pg_process_result result = run_script("printf %s \"$0\"; printf 'one\\n two\\n\\n' >&2; exit 3", "a b;$c");
    assert_string_equal(result.output.ptr, "a b;$c");
    assert_string_equal(result.last_message.ptr, "two");
    assert_int_equal(result.status, 3);
}

static void many_messages_do_not_stall_the_child(void **state)
{
    (void)state;
    struct pg_process_result result = run_script("seq 100000 >&2; seq 100000", "sh");
    assert_string_equal(result.last_message.ptr, "100000");
    assert_true(pg_str_ends(result.output, "\n100000\n"));
}

static void an_ignored_signal_is_not_inherited(void **state)
{
    (void)state;
    void (*before)(int) = signal(SIGPIPE, SIG_IGN);
    assert_int_equal(run_script("kill -PIPE $$", "sh").status, 128 + SIGPIPE);
    signal(SIGPIPE, before);
}

static void a_missing_program_is_named(void **state)
{
    (void)state;
    struct pg_process_result result;
    struct pg_error err;
    assert_false(pg_process_run(&test_arena, (const char *const[]){"no-such-program", NULL}, &result, &err));
    assert_true(result.missing);
    assert_contains(err.cause, "no-such-program was not found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(arguments_output_and_status_pass_unchanged),
        ARENA_TEST(many_messages_do_not_stall_the_child),
        ARENA_TEST(an_ignored_signal_is_not_inherited),
        ARENA_TEST(a_missing_program_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
