#include "base/str.h"

#include "base/minmax.h"

#include <endian.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

static char lower(char c)
{
    return pg_is_letter(c) ? (char)(c | 0x20) : c;
}

bool pg_str_is_nocase(struct pg_str s, const char *text)
{
    if (s.len != strlen(text))
        return false;
    for (size_t i = 0; i < s.len; i++)
        if (lower(s.ptr[i]) != lower(text[i]))
            return false;
    return true;
}

static size_t offset_in(struct pg_str s, const char *found)
{
    return found ? (size_t)(found - s.ptr) : PG_NOT_FOUND;
}

/* memmem spends longer on its tables than it takes to search a name. So a text is first sifted, a block at a time, for
 * the needle's first and last bytes at the right distance. */
size_t pg_str_find(struct pg_str s, const char *needle)
{
    typedef char block __attribute__((vector_size(2 * sizeof(uint64_t))));
    size_t length = strlen(needle);
    if (length > s.len)
        return PG_NOT_FOUND;
    size_t places = s.len - length + 1, at = 0;
    for (bool sifted = length > 0 && places >= sizeof(block); sifted; at += sizeof(block)) {
        if (at >= places)
            return PG_NOT_FOUND;
        const char *from = s.ptr + pg_min(at, places - sizeof(block));
        block first, last;
        uint64_t hits[2];
        memcpy(&first, from, sizeof first);
        memcpy(&last, from + length - 1, sizeof last);
        first = (block)((first == needle[0]) & (last == needle[length - 1]));
        memcpy(hits, &first, sizeof hits);
        if (hits[0] | hits[1])
            break;
    }
    const char *start = length > 0 ? memchr(s.ptr + at, needle[0], places - at) : s.ptr;
    return start ? offset_in(s, memmem(start, s.len - (size_t)(start - s.ptr), needle, length)) : PG_NOT_FOUND;
}

size_t pg_str_common_prefix(struct pg_str left, struct pg_str right)
{
    enum { BLOCK = 256, WORD = 8 };
    const char *a = left.ptr, *b = right.ptr;
    size_t at = 0, length = pg_min(left.len, right.len);
    while (at + BLOCK <= length && memcmp(a + at, b + at, BLOCK) == 0)
        at += BLOCK;
    for (uint64_t x, y; at + WORD <= length; at += WORD) {
        memcpy(&x, a + at, WORD);
        memcpy(&y, b + at, WORD);
        if (x != y)
            return at + (size_t)__builtin_ctzll(le64toh(x ^ y)) / CHAR_BIT;
    }
    while (at < length && a[at] == b[at])
        at++;
    return at;
}

size_t pg_str_find_char(struct pg_str s, char c)
{
    return offset_in(s, memchr(s.ptr, c, s.len));
}

size_t pg_str_find_last(struct pg_str s, char c)
{
    return offset_in(s, memrchr(s.ptr, c, s.len));
}

bool pg_str_contains(struct pg_str s, const char *needle)
{
    return pg_str_find(s, needle) != PG_NOT_FOUND;
}

struct pg_str pg_str_take_word(struct pg_str *s)
{
    struct pg_str rest = pg_str_trim_left(*s);
    size_t end = 0;
    while (end < rest.len && !pg_is_space(rest.ptr[end]))
        end++;
    *s = pg_str_from(rest, end);
    return pg_str_slice(rest, 0, end);
}

struct pg_str pg_str_take_last_word(struct pg_str *s)
{
    struct pg_str rest = pg_str_trim_right(*s);
    size_t start = rest.len;
    while (start > 0 && !pg_is_space(rest.ptr[start - 1]))
        start--;
    *s = pg_str_slice(rest, 0, start);
    return pg_str_from(rest, start);
}

struct pg_str pg_str_take_identifier(struct pg_str *s)
{
    size_t start = 0;
    while (start < s->len && !pg_is_identifier_char(s->ptr[start]))
        start++;
    size_t end = start;
    while (end < s->len && pg_is_identifier_char(s->ptr[end]))
        end++;
    struct pg_str word = pg_str_slice(*s, start, end);
    *s = pg_str_from(*s, end);
    return word;
}

struct pg_str pg_str_take_until(struct pg_str *s, char separator)
{
    struct pg_str all = *s;
    size_t at = pg_str_find_char(all, separator);
    *s = pg_str_from(all, at == PG_NOT_FOUND ? all.len : at + 1);
    return at == PG_NOT_FOUND ? all : pg_str_slice(all, 0, at);
}

bool pg_str_take_line(struct pg_str *s, struct pg_str *line)
{
    if (s->len == 0)
        return false;
    *line = pg_str_take_until(s, '\n');
    while (line->len > 0 && line->ptr[line->len - 1] == '\r')
        line->len--;
    return true;
}

struct pg_str pg_str_base_name(struct pg_str path)
{
    size_t start = path.len;
    while (start > 0 && path.ptr[start - 1] != '/' && path.ptr[start - 1] != '\\')
        start--;
    return pg_str_from(path, start);
}

static size_t skip_digits(struct pg_str s, size_t at)
{
    while (at < s.len && pg_is_digit(s.ptr[at]))
        at++;
    return at;
}

static size_t skip_sign(struct pg_str s, size_t at)
{
    return at < s.len && (s.ptr[at] == '-' || s.ptr[at] == '+') ? at + 1 : at;
}

bool pg_str_all_digits(struct pg_str s)
{
    return s.len > 0 && skip_digits(s, 0) == s.len;
}

bool pg_parse_u64(struct pg_str s, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < s.len; i++)
        if (!pg_is_digit(s.ptr[i]) || __builtin_mul_overflow(value, 10U, &value) ||
            __builtin_add_overflow(value, (unsigned)(s.ptr[i] - '0'), &value))
            return false;
    *out = value;
    return s.len > 0;
}

static bool is_decimal(struct pg_str s)
{
    size_t start = skip_sign(s, 0), at = skip_digits(s, start), digits = at - start;
    if (at < s.len && s.ptr[at] == '.') {
        start = at + 1;
        at = skip_digits(s, start);
        digits += at - start;
    }
    if (digits > 0 && at < s.len && lower(s.ptr[at]) == 'e')
        return pg_str_all_digits(pg_str_from(s, skip_sign(s, at + 1)));
    return digits > 0 && at == s.len;
}

bool pg_parse_double(struct pg_str s, double *out)
{
    uint64_t whole;
    if (pg_parse_u64(s, &whole)) {
        *out = (double)whole;
        return true;
    }
    char copy[128];
    if (s.len >= sizeof copy || !is_decimal(s))
        return false;
    memcpy(copy, s.ptr, s.len);
    copy[s.len] = '\0';
    *out = strtod(copy, NULL); /* the program never leaves the C locale */
    return isfinite(*out);
}

enum { LONGEST_SUGGESTION = 63 };

static size_t edit_distance(struct pg_str a, struct pg_str b)
{
    size_t row[LONGEST_SUGGESTION + 1];
    for (size_t j = 0; j <= b.len; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            size_t replaced = diagonal + (lower(a.ptr[i - 1]) != lower(b.ptr[j - 1]));
            size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[b.len];
}

const char *pg_str_suggest(struct pg_str word, const char *const *candidates, size_t count)
{
    const char *best = NULL;
    size_t best_distance = word.len < 3 ? 2 : 3 + word.len / 6;
    for (size_t i = 0; i < count && word.len <= LONGEST_SUGGESTION; i++) {
        struct pg_str candidate = pg_str_of(candidates[i]);
        size_t distance = candidate.len <= LONGEST_SUGGESTION ? edit_distance(word, candidate) : SIZE_MAX;
        if (distance < best_distance) {
            best = candidates[i];
            best_distance = distance;
        }
    }
    return best;
}
