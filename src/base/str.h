/* Borrowed stretches of text, and the number syntax that all input shares. Nothing here depends on the locale. */
#ifndef PG_BASE_STR_H
#define PG_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Not terminated; `ptr` is never NULL. */
struct pg_str {
    const char *ptr;
    size_t len;
};

#define PG_STR(literal) ((struct pg_str){"" literal, sizeof(literal) - 1})
#define PG_NOT_FOUND SIZE_MAX

/* Arguments for "%.*s" that quote the start of some input in a message. */
#define PG_QUOTE(str) (int)((str).len < 80 ? (str).len : 80), (str).ptr

static inline struct pg_str pg_str_of(const char *text)
{
    return (struct pg_str){text, strlen(text)};
}

/* Bytes `from` up to but not including `to`. */
static inline struct pg_str pg_str_slice(struct pg_str s, size_t from, size_t to)
{
    return (struct pg_str){s.ptr + from, to - from};
}

static inline struct pg_str pg_str_from(struct pg_str s, size_t from)
{
    return pg_str_slice(s, from, s.len);
}

static inline bool pg_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool pg_is_hex(char c)
{
    return pg_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static inline bool pg_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool pg_is_identifier_char(char c)
{
    return pg_is_letter(c) || pg_is_digit(c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static inline bool pg_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool pg_str_same(struct pg_str a, struct pg_str b)
{
    return a.len == b.len && memcmp(a.ptr, b.ptr, a.len) == 0;
}

static inline bool pg_str_is(struct pg_str s, const char *text)
{
    return pg_str_same(s, pg_str_of(text));
}

static inline bool pg_str_starts(struct pg_str s, const char *prefix)
{
    size_t length = strlen(prefix);
    return s.len >= length && memcmp(s.ptr, prefix, length) == 0;
}

static inline bool pg_str_ends(struct pg_str s, const char *suffix)
{
    size_t length = strlen(suffix);
    return s.len >= length && memcmp(s.ptr + s.len - length, suffix, length) == 0;
}

static inline struct pg_str pg_str_trim_left(struct pg_str s)
{
    while (s.len > 0 && pg_is_space(s.ptr[0]))
        s = pg_str_from(s, 1);
    return s;
}

static inline struct pg_str pg_str_trim_right(struct pg_str s)
{
    while (s.len > 0 && pg_is_space(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

static inline struct pg_str pg_str_trim(struct pg_str s)
{
    return pg_str_trim_left(pg_str_trim_right(s));
}

/* Equal but for the case of ASCII letters. */
bool pg_str_is_nocase(struct pg_str s, const char *text);

/* Remove the prefix or suffix and return true, if it is there. */
static inline bool pg_str_cut_prefix(struct pg_str *s, const char *prefix)
{
    if (!pg_str_starts(*s, prefix))
        return false;
    *s = pg_str_from(*s, strlen(prefix));
    return true;
}

static inline bool pg_str_cut_suffix(struct pg_str *s, const char *suffix)
{
    if (!pg_str_ends(*s, suffix))
        return false;
    s->len -= strlen(suffix);
    return true;
}

/* Offsets, or PG_NOT_FOUND. */
size_t pg_str_find(struct pg_str s, const char *needle);
size_t pg_str_find_char(struct pg_str s, char c);
size_t pg_str_find_last(struct pg_str s, char c);
bool pg_str_contains(struct pg_str s, const char *needle);
/* How many bytes both start with. */
size_t pg_str_common_prefix(struct pg_str left, struct pg_str right);

/* Remove and return the first or last blank-separated word, which is empty if none is left. */
struct pg_str pg_str_take_word(struct pg_str *s);
struct pg_str pg_str_take_last_word(struct pg_str *s);

/* Removes and returns what stands before the first `separator`, or all if there is none. Drops the separator. */
struct pg_str pg_str_take_until(struct pg_str *s, char separator);
/* Removes and returns the next identifier, which is empty if none is left. */
struct pg_str pg_str_take_identifier(struct pg_str *s);

/* Removes the next line, less its line end, into *line. False if none is left. */
bool pg_str_take_line(struct pg_str *s, struct pg_str *line);

/* What follows the last slash or backslash. */
struct pg_str pg_str_base_name(struct pg_str path);

/* Not empty, and only decimal digits. */
bool pg_str_all_digits(struct pg_str s);

/* Each takes the whole string or returns false. pg_parse_double takes a sign, a fraction and an exponent, and
 * refuses hex, infinity and NaN. */
bool pg_parse_u64(struct pg_str s, uint64_t *out);
bool pg_parse_double(struct pg_str s, double *out);

/* The candidate that `word` is most likely a misspelling of, or NULL if none is close. */
const char *pg_str_suggest(struct pg_str word, const char *const *candidates, size_t count);

#endif
