#include "support.h"

#include "model/redact.h"

static const char *redacted(const char *text)
{
    char *copy = pg_arena_strdup(&test_arena, text);
    copy[pg_redact(copy, strlen(copy))] = '\0';
    return copy;
}

static void secrets_and_homes_go(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"https://ann:p@ss@host:8080/a.js?token=1&b=2#key", "https://host:8080/a.js"},
        {"https://token@host", "https://host"},
        {"https://host?mail=a@b", "https://host"},
        {"draw (https://u:p@host/a.js?token=1:3:9)", "draw (https://host/a.js:3:9)"},
        {"GET /api/items?key=1 failed", "GET /api/items failed"},
        {"/home/ann/src/a.c", "~/src/a.c"},
        {"/var/home/ann/a.c", "~/a.c"},
        {"/root/a.c", "~/a.c"},
        {"file:///Users/ann/a.js", "file://~/a.js"},
        {"file:///C:/Users/ann/a.js", "file://~/a.js"},
        {"C:\\Users\\Ann Lee\\a.c", "~\\a.c"},
        {"/mnt/c/Users/ann/a.c", "~/a.c"},
        {"py::run:/home/ann/a.py", "py::run:~/a.py"},
        {"process 4:\"python /home/ann/a.py\"", "process 4:\"python ~/a.py\""},
    };
    for (size_t i = 0; i < PG_COUNT(cases); i++) {
        assert_string_equal(redacted(cases[i][0]), cases[i][1]);
        assert_string_equal(redacted(cases[i][1]), cases[i][1]);
    }
}

static void the_rest_stays(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "https://host/home/feed/a.js", "app/home/views/a.rb", "/srv/home/x/a.c", "/home/a.c", "lib/a.rb:empty?:3",
        "https://host/react@18/a.js",  "?find@@YAHH@Z",       "operator/=",      "/",         "/rootfs/a.c"};
    for (size_t i = 0; i < PG_COUNT(cases); i++)
        assert_string_equal(redacted(cases[i]), cases[i]);
}

static void readers_go_through_it(void **state)
{
    (void)state;
    const struct pg_profile *p = read_text("m;f (/home/ann/a.py:3) 1\nm;f (/home/bob/a.py:3) 2\n");
    assert_int_equal(p->symbol_count, 2);
    assert_string_equal(p->symbols[1].module, "~/a.py");
    assert_string_equal(p->symbols[1].file, "~/a.py");
    assert_close(self_at(p, "samples", "m;f"), 3, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(secrets_and_homes_go),
        ARENA_TEST(the_rest_stays),
        ARENA_TEST(readers_go_through_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
