/* Classes that a JVM or a framework makes at run time, and numbers afresh in each process. */
#include "diff/names/edit.h"

/* The length of ids such as "$41/0x00007f3a10c04a20" or "+0x00007f8177090218/543846639". */
static size_t ids_length(struct pg_str s)
{
    size_t at = 0;
    while (pg_is_among(pg_char_at(s, at), "$/.+_") && pg_is_digit(pg_char_at(s, at + 1)))
        at = pg_str_starts(pg_str_from(s, at + 1), "0x") ? pg_skip(s, at + 3, pg_is_hex)
                                                         : pg_skip(s, at + 1, pg_is_digit);
    return at;
}

static bool is_java_character(char c)
{
    return pg_is_alnum(c) || c == '_' || c == '$';
}

/* Some JVMs put the lambda's method before the ids, as in $$Lambda$lambda$sync$1$1184420911. That part stays. */
static struct pg_change drop_lambda_ids(struct pg_str rest)
{
    enum { SHORTEST_HASH = 5 };
    size_t keep = 0;
    if (pg_str_starts(rest, "$") && pg_is_letter(pg_char_at(rest, 1))) {
        keep = pg_skip(rest, 0, is_java_character);
        size_t digits = pg_skip_back(rest, keep, pg_is_digit);
        if (keep - digits >= SHORTEST_HASH && rest.ptr[digits - 1] == '$')
            keep = digits - 1;
    }
    return (struct pg_change){keep, ids_length(pg_str_from(rest, keep)), NULL};
}

/* LambdaForm$MH/0x0000000800c01000 */
static struct pg_change drop_form_ids(struct pg_str rest)
{
    size_t kind = pg_skip(rest, 0, pg_is_letter);
    return (struct pg_change){kind, ids_length(pg_str_from(rest, kind)), NULL};
}

static struct pg_change drop_counter(struct pg_str rest)
{
    size_t end = pg_skip(rest, 0, pg_is_digit);
    return (struct pg_change){0, pg_is_letter(pg_char_at(rest, end)) ? 0 : end, NULL};
}

static struct pg_change drop_accessor_counter(struct pg_str rest)
{
    size_t kind = pg_skip(rest, 0, pg_is_letter);
    bool generated = pg_is_listed(pg_str_slice(rest, 0, kind),
                                  "MethodAccessor ConstructorAccessor SerializationConstructorAccessor ");
    return (struct pg_change){kind, generated ? drop_counter(pg_str_from(rest, kind)).drop : 0, NULL};
}

/* "$$1a2b3c4d" or "$Xk3fQ9aZ" */
static struct pg_change drop_random_part(struct pg_str rest)
{
    size_t dollars = pg_str_starts(rest, "$$") ? 2 : pg_str_starts(rest, "$");
    return (struct pg_change){0, dollars > 0 ? pg_skip(rest, dollars, pg_is_alnum) : 0, NULL};
}

void pg_names_jvm(struct pg_naming *n)
{
    struct pg_edit *name = &n->name;
    if (pg_naming_has(n, PG_HAS_DIGIT))
        pg_edit_after(name, "Generated", drop_accessor_counter);
    if (!pg_naming_has(n, PG_HAS_DOLLAR))
        return;
    pg_edit_after(name, "$$Lambda", drop_lambda_ids);
    pg_edit_after(name, "LambdaForm$", drop_form_ids);
    pg_edit_after(name, "$Proxy", drop_counter);
    pg_edit_after(name, "jdk.proxy", drop_counter);
    pg_edit_after(name, "jdk/proxy", drop_counter);
    pg_edit_after(name, "ByCGLIB", drop_random_part);
    pg_edit_after(name, "SpringCGLIB", drop_random_part);
    pg_edit_after(name, "ByGuice", drop_random_part);
    pg_edit_after(name, "$HibernateProxy", drop_random_part);
    pg_edit_after(name, "$MockitoMock", drop_random_part);
    pg_edit_after(name, "$ByteBuddy", drop_random_part);
}
