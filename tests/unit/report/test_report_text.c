/* Figures, escapes and widths. */
#include "support.h"

#include "report/common/escape.h"
#include "report/common/unicode.h"
#include "report/common/units.h"

#include <math.h>
#include <stdlib.h>

static void amounts_take_the_unit_that_fits(void **state)
{
    (void)state;
    const struct pg_metric time = PG_METRIC_TIME(PG_NOISE_SAMPLED, 0), bytes = PG_METRIC_ALLOC(PG_NOISE_EXACT, 0);
    const struct pg_metric samples = PG_METRIC_SAMPLES(1), odd = {.name = "x", .unit = "<b>"};
    assert_string_equal(pg_amount(&time, 1.2449).text, "1.24 s");
    assert_string_equal(pg_amount(&time, 0.31).text, "310 ms");
    assert_string_equal(pg_amount(&time, 0.99996).text, "1 s");
    assert_string_equal(pg_amount(&time, 0).text, "0 s");
    assert_string_equal(pg_amount(&time, NAN).text, "?");
    assert_string_equal(pg_signed_amount(&time, -4e-6).text, "-4 us");
    assert_string_equal(pg_amount(&bytes, 4.2 * 1024 * 1024).text, "4.2 MiB");
    assert_string_equal(pg_signed_amount(&samples, 1200).text, "+1.2k samples");
    assert_string_equal(pg_amount(&samples, 1).text, "1 sample");
    assert_string_equal(pg_short_amount(&samples, 999999).text, "1M");
    assert_string_equal(pg_amount(&PG_METRIC_CALLS, 35).text, "35 calls");
    assert_string_equal(pg_amount(&odd, 5).text, "5");
}

static void percentages_keep_two_digits(void **state)
{
    (void)state;
    assert_string_equal(pg_signed_percent(0.4849).text, "+48%");
    assert_string_equal(pg_signed_percent(-0.048).text, "-4.8%");
    assert_string_equal(pg_signed_percent(0.0012).text, "+0.12%");
    assert_string_equal(pg_signed_percent(12.5).text, "+1250%");
    assert_string_equal(pg_signed_percent(-1e-17).text, "0%");
    assert_string_equal(pg_percent(0.09996).text, "10%");
    assert_string_equal(pg_percent(INFINITY).text, "?");
}

static const char *number(double value)
{
    char buffer[PG_NUMBER_BYTES];
    struct pg_str text = pg_number_text(buffer, value);
    return pg_arena_strndup(&test_arena, text.ptr, text.len);
}

static void numbers_read_back_to_twelve_digits(void **state)
{
    (void)state;
    assert_string_equal(number(0.1 + 0.2), "0.3");
    assert_string_equal(number(-0.0), "0");
    assert_string_equal(number(-1200), "-1200");
    assert_string_equal(number(9.9999999999999), "10");
    assert_string_equal(number(9007199254740991.0), "9007199254740991");
    assert_string_equal(number(123456789012345.5), "123456789012345.5");
    for (int step = -2000; step < 2000; step++)
        assert_close(strtod(number(-exp(step / 31.0)), NULL), -exp(step / 31.0), 1e-11);
}

static void only_valid_utf8_is_shown(void **state)
{
    (void)state;
    const char *valid = "caf\xC3\xA9 \xE7\x95\x8C \xF0\x9F\x98\x80 std::map a#b";
    assert_ptr_equal(pg_plain(&test_arena, valid), valid);
    assert_string_equal(pg_plain(&test_arena, "\xE0\x80\xAF"), "\\xe0\\x80\\xaf");          /* overlong */
    assert_string_equal(pg_plain(&test_arena, "\xED\xA0\x80"), "\\xed\\xa0\\x80");          /* surrogate */
    assert_string_equal(pg_plain(&test_arena, "\xF4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80"); /* past U+10FFFF */
    assert_string_equal(pg_plain(&test_arena, "a\xE7\x95"), "a\\xe7\\x95");
    assert_string_equal(pg_plain(&test_arena, "\xC2\x9B\xF3\xA0\x80\x81"), "\\u009b\\U000e0001");
    assert_string_equal(pg_plain(&test_arena, "\xC2\xA0::error::"), "\xC2\xA0\\x3a:error::");
}

static void long_names_lose_their_middle(void **state)
{
    (void)state;
    assert_int_equal(pg_columns(PG_STR("a\xE7\x95\x8C"
                                       "e\xCC\x81")),
                     4);
    assert_string_equal(pg_plain_within(&test_arena, "abcdefghijk", 11), "abcdefghijk");
    assert_string_equal(pg_plain_within(&test_arena, "abcdefghijkl", 10), "abc...ijkl");
    assert_string_equal(pg_plain_within(&test_arena, "\xE7\x95\x8C\xE7\x95\x8C\xE7\x95\x8C\xE7\x95\x8C\xE7\x95\x8C", 9),
                        "\xE7\x95\x8C...\xE7\x95\x8C\xE7\x95\x8C");
}

static void combining_marks_cannot_make_a_name_endless(void **state)
{
    (void)state;
    char name[4002] = "a";
    for (size_t i = 1; i + 2 < sizeof name; i += 2)
        memcpy(name + i, "\xCC\x81", 3);
    assert_in_range(strlen(pg_plain_within(&test_arena, name, 20)), 1, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(amounts_take_the_unit_that_fits),    ARENA_TEST(percentages_keep_two_digits),
        ARENA_TEST(numbers_read_back_to_twelve_digits), ARENA_TEST(only_valid_utf8_is_shown),
        ARENA_TEST(long_names_lose_their_middle),       ARENA_TEST(combining_marks_cannot_make_a_name_endless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
