#include "support.h"

#include <math.h>
#include <stdlib.h>

/* Profiles are spelled in hex, with 'text' in quotes and {braces} round whatever has its length in front. */
static struct pg_str assemble(const char *source)
{
    char *bytes = PG_NEW(&test_arena, char, strlen(source));
    size_t length = 0, open[8] = {0}, depth = 0;
    for (const char *c = source; *c; c++) {
        if (*c == '\'') {
            while (*++c != '\'')
                bytes[length++] = *c;
        } else if (*c == '{') {
            open[depth++] = length++;
        } else if (*c == '}' && depth > 0) {
            depth--;
            bytes[open[depth]] = (char)(length - open[depth] - 1);
        } else if (*c != ' ') {
            bytes[length++] = (char)strtol((char[]){c[0], c[1], '\0'}, NULL, 16);
            c++;
        }
    }
    return (struct pg_str){bytes, length};
}

static const struct pg_profile *try_reading(struct pg_str bytes, struct pg_error *err)
{
    struct pg_side side;
    return pg_read_memory(&test_arena, bytes, "test", &(struct pg_read_options){0}, &side, err) ? side.runs[0] : NULL;
}

static const struct pg_profile *profile_of(const char *source)
{
    struct pg_error err;
    const struct pg_profile *profile = try_reading(assemble(source), &err);
    if (!profile)
        fail_msg("%s", err.cause);
    return profile;
}

static struct pg_error error_of(const char *source)
{
    struct pg_error err = {0};
    assert_null(try_reading(assemble(source), &err));
    return err;
}

/* wall/microseconds every 100. Location 1 is main; 2^35 is leaf inlined into malloc; 3 has no lines. */
#define TYPES "0a{0801 1002} 5a{0801 1002} 6064"
#define TABLES \
    "1a{0807 2803}" \
    "22{0801 22{0801 1009}} 22{08808080808001 22{0803} 22{0802}} 22{0803 1007}" \
    "2a{0801 1004 2007} 2a{0802 1005} 2a{0803 1006}"
#define STRINGS \
    "32{} 32{'wall'} 32{'microseconds'} 32{'/lib/libz.so'} 32{'main'} 32{'malloc(int)'} 32{'leaf'} 32{'main.c'}"
#define SAMPLES "12{0a{808080808001 01} 12{64}} 12{08808080808001 0801 1064 1a{0801 1004}} 12{0a{03 01} 1032} 12{1019}"

static void stacks_are_read_in_every_encoding(void **state)
{
    (void)state;
    const char *orders[] = {TYPES SAMPLES TABLES STRINGS,
                            STRINGS TABLES "a1060000000000000000 a50600000000" SAMPLES TYPES};
    for (size_t i = 0; i < PG_COUNT(orders); i++) {
        const struct pg_profile *p = profile_of(orders[i]);
        assert_close(self_at(p, "time", "main;malloc(int);leaf"), 200e-6, 1e-12);
        assert_close(self_at(p, "time", "main;[libz.so]"), 50e-6, 1e-12);
        assert_close(self_at(p, "time", ""), 25e-6, 1e-12);
        assert_close(p->metrics[0].quantum, 100e-6, 1e-12);
        assert_string_equal(p->symbols[2].module, "main.c");
        assert_int_equal(p->symbols[2].line, 9);
    }
}

static void dropped_frames_go_with_their_callees(void **state)
{
    (void)state;
    const struct pg_profile *p = profile_of(TYPES SAMPLES TABLES STRINGS "32{'(?:m|c)a\\w+'} 3808");
    assert_close(self_at(p, "time", "main;malloc(int);leaf"), 200e-6, 1e-12); /* nothing above it would stay */
    p = profile_of(TYPES SAMPLES TABLES STRINGS "32{'(?:m|c)a\\w+'} 3808 4004");
    assert_close(self_at(p, "time", "main"), 200e-6, 1e-12);
    assert_true(isnan(self_at(p, "time", "main;malloc(int)")));
    p = profile_of(TYPES SAMPLES TABLES STRINGS "32{'(?i)MA(l){2}[[:alpha:]]+'} 3808");
    assert_close(self_at(p, "time", "main"), 200e-6, 1e-12);
    assert_contains(error_of(TYPES SAMPLES TABLES STRINGS "32{'(m'} 3808").cause,
                    "cannot use the profile's expression");
    assert_contains(error_of(TYPES SAMPLES TABLES STRINGS "32{'(?:.*|.*|.*|.*){12}\\d'} 3808").cause, "takes too long");
}

static void heap_values_get_a_quantum_from_the_period(void **state)
{
    (void)state;
    const char *heap = "0a{0801 1002} 0a{0803 1004} 5a{0805 1004} 6028 12{12{0a 64}}"
                       "32{} 32{'alloc_objects'} 32{'count'} 32{'alloc_space'} 32{'bytes'} 32{'space'}";
    const struct pg_profile *p = profile_of(heap);
    assert_string_equal(p->metrics[p->default_metric].name, "alloc_bytes");
    assert_close(p->metrics[1].quantum, 40, 0);
    assert_close(p->metrics[0].quantum, 4, 0);
    assert_false(p->metrics[1].clocked);
    assert_int_equal(profile_of(pg_arena_printf(&test_arena, "%s 7001", heap))->default_metric, 0);
}

static void every_cut_is_called_one(void **state)
{
    (void)state;
    struct pg_str whole = assemble(TYPES SAMPLES TABLES STRINGS);
    for (size_t length = assemble("0a{0801 1002}").len; length < whole.len; length++) {
        struct pg_error err;
        assert_null(try_reading(pg_str_slice(whole, 0, length), &err));
        assert_contains(err.cause, "cut off");
    }
}

static void faults_are_named(void **state)
{
    (void)state;
    assert_contains(error_of(TYPES "12{0a{09} 1001}" TABLES STRINGS).cause, "location 9 is missing");
    assert_contains(error_of(TYPES "12{0a{01} 12{01 02}}" TABLES STRINGS).cause, "do not fit");
    assert_contains(error_of(TYPES TABLES TABLES STRINGS).cause, "used twice");
    assert_contains(error_of(TYPES "12{0a{01} 10ffffffffffffffffff01}" TABLES STRINGS).cause, "negative");
    assert_contains(error_of("'heap profile: 1: 8 [1: 8] @ heap/2'").cause, "legacy");
    assert_contains(error_of("00000000 03000000 00000000 10270000 00000000").cause, "gperftools");
}

static void an_interval_has_no_memory_in_use(void **state)
{
    (void)state;
#define HEAP "0a{0801 1002} 0a{0803 1002} 32{} 32{'alloc_space'} 32{'bytes'} 32{'inuse_space'}"
    const struct pg_profile *p = profile_of(HEAP "12{12{0a 05}} 12{12{14 ffffffffffffffffff01}}");
    assert_int_equal(p->metric_count, 1);
    assert_close(self_at(p, "alloc_bytes", ""), 30, 0);
    assert_close(self_at(p, "alloc_space", ""), 30, 0);
    assert_contains(error_of(HEAP "12{12{ffffffffffffffffff01 05}}").cause, "negative");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(stacks_are_read_in_every_encoding),
        ARENA_TEST(dropped_frames_go_with_their_callees),
        ARENA_TEST(heap_values_get_a_quantum_from_the_period),
        ARENA_TEST(every_cut_is_called_one),
        ARENA_TEST(faults_are_named),
        ARENA_TEST(an_interval_has_no_memory_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
