/* The JVM and .NET: classes that are made at run time and numbered afresh in each process, tiers and lines. */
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
    return pg_is_word_character(c) || c == '$';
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

/* "Cart::Sum()[OptimizedTier1]" in .NET's map for perf. Nothing else has a word in brackets after its parameters. */
static void cut_tier(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name);
    size_t tier = pg_str_cut_suffix(&s, "]") ? pg_skip_back(s, s.len, pg_is_alnum) : 0;
    if (pg_str_ends(pg_str_slice(s, 0, tier), ")[") && pg_is_upper(s.ptr[tier]))
        pg_edit_cut(name, tier - 1, name->len);
}

/* async-profiler's "shop/Cart.sum:33", or with the bytecode's index "shop/Cart.sum:33@7". */
static void cut_line(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name);
    size_t colon = pg_str_find_char(s, ':');
    struct pg_str index = pg_str_from(s, colon + 1), line = pg_str_take_until(&index, '@');
    if (colon != PG_NOT_FOUND && pg_str_all_digits(line) && (index.len == 0 || pg_str_all_digits(index)))
        pg_edit_cut(name, colon, s.len);
}

void pg_names_managed(struct pg_naming *n)
{
    struct pg_edit *name = &n->name;
    if (pg_naming_has(n, PG_HAS_COLON | PG_HAS_SQUARE))
        cut_tier(name);
    if (pg_naming_has(n, PG_HAS_COLON | PG_HAS_DOT) && !pg_naming_has(n, PG_HAS_BLANK) && n->module.len == 0)
        cut_line(name);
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
