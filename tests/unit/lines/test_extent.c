#include "lines/extent.h"
#include "support.h"

static const struct pg_source_file *file_of(const char *text)
{
    struct pg_source_file *file = PG_NEW(&test_arena, struct pg_source_file, 1);
    assert_non_null(file);
    for (struct pg_str rest = pg_str_of(text), line; pg_str_take_line(&rest, &line);)
        assert_true(PG_PUSH(&test_arena, &file->lines, line));
    return file;
}

static void assert_word(struct pg_str word, const char *expected)
{
    assert_string_equal(pg_arena_strndup(&test_arena, word.ptr, word.len), expected);
}

static void a_body_belongs_to_its_function_in_any_language(void **state)
{
    (void)state;
    static const char *const headers[] = {
        "static int *work(int a,",
        "API(struct tree *) work(void)",
        "__attribute__((noinline)) void work(int n) const noexcept(true) {",
        "[[gnu::hot]] std::vector<int> ns::Box<T>::work(int n = f(1)) {",
        "work::work(int n) : size(n) {",
        "func (b *Box) work(n int) (int, error) {",
        "pub(crate) fn work<T>(n: T) -> Box<dyn Fn(u8)> {",
        "async def work(self, n=f(1)):  # see other()",
        "def work",
        "const work = async (n) => {",
        "exports.work = function (n) {",
    };
    for (size_t i = 0; i < PG_COUNT(headers); i++) {
        const struct pg_source_file *file = file_of(pg_arena_printf(
            &test_arena, "first()\n%s\n    if (x) {\n        y = g(1);\n    }\n}\nlast()\n", headers[i]));
        struct pg_str name = PG_STR("");
        assert_int_equal(pg_definition_around(file, 4, &name), PG_DEFINES_FUNCTION);
        assert_word(name, "work");
        struct pg_extent extent = pg_extent_around(file, 4, name);
        assert_int_equal(extent.first, 2);
        assert_int_equal(extent.last, 6);
        assert_int_equal(pg_extent_named(file, name).first, 2);
    }
}

static void the_last_line_defines_a_value(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "#  define SIZE(n) (2 * (n))", "static const size_t SIZE[4] = {1};", "enum { SIZE = 4 };",
        "const (\n\tSIZE int = 4",     "pub const SIZE: usize = 4;",         "SIZE = make(\n    4,",
    };
    for (size_t i = 0; i < PG_COUNT(texts); i++) {
        const struct pg_source_file *file = file_of(texts[i]);
        struct pg_str name = PG_STR("");
        assert_int_equal(pg_definition_around(file, (uint32_t)file->lines.count, &name), PG_DEFINES_VALUE);
        assert_word(name, "SIZE");
    }
}

static void a_profile_s_name_has_a_short_one(void **state)
{
    (void)state;
    static const char *const names[] = {"get", "get.part.0", "ns::Map<a::b>::get(int) const", "pkg.(*Map).get",
                                        "<Map as Trait>::get"};
    for (size_t i = 0; i < PG_COUNT(names); i++)
        assert_word(pg_short_name(names[i]), "get");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_body_belongs_to_its_function_in_any_language),
        ARENA_TEST(the_last_line_defines_a_value),
        ARENA_TEST(a_profile_s_name_has_a_short_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
