#include "diff/names/edit.h"

unsigned pg_marks_of(struct pg_str s)
{
    static const uint16_t marks[256] = {
        ['0'] = PG_HAS_DIGIT,      ['1'] = PG_HAS_DIGIT, ['2'] = PG_HAS_DIGIT,  ['3'] = PG_HAS_DIGIT,
        ['4'] = PG_HAS_DIGIT,      ['5'] = PG_HAS_DIGIT, ['6'] = PG_HAS_DIGIT,  ['7'] = PG_HAS_DIGIT,
        ['8'] = PG_HAS_DIGIT,      ['9'] = PG_HAS_DIGIT, ['.'] = PG_HAS_DOT,    [':'] = PG_HAS_COLON,
        ['$'] = PG_HAS_DOLLAR,     [' '] = PG_HAS_BLANK, ['['] = PG_HAS_SQUARE, ['-'] = PG_HAS_DASH,
        ['\\'] = PG_HAS_BACKSLASH, ['@'] = PG_HAS_AT,    ['+'] = PG_HAS_PLUS,   ['<'] = PG_HAS_ANGLE,
    };
    unsigned found = 0;
    for (size_t i = 0; i < s.len; i++)
        found |= marks[(unsigned char)s.ptr[i]];
    return found;
}

size_t pg_count_of(struct pg_str s, bool (*is)(char))
{
    size_t count = 0;
    for (size_t i = 0; i < s.len; i++)
        count += is(s.ptr[i]);
    return count;
}

bool pg_is_listed(struct pg_str word, const char *words)
{
    for (const char *end; (end = strchr(words, ' ')); words = end + 1)
        if (pg_str_same(word, (struct pg_str){words, (size_t)(end - words)}))
            return true;
    return false;
}

bool pg_has_extension(struct pg_str file, const char *words)
{
    size_t dot = pg_str_find_last(file, '.');
    return dot != PG_NOT_FOUND && pg_is_listed(pg_str_from(file, dot + 1), words);
}

void pg_edit_replace(struct pg_edit *e, size_t from, size_t to, struct pg_str with)
{
    size_t length = e->len - (to - from) + with.len;
    if (length > e->capacity || pg_str_same(pg_str_slice(pg_edit_view(e), from, to), with))
        return;
    memmove(e->text + from + with.len, e->text + to, e->len - to);
    memcpy(e->text + from, with.ptr, with.len);
    e->len = length;
    e->changed = true;
}

void pg_edit_keep(struct pg_edit *e, const char *before, struct pg_str part, const char *after)
{
    size_t from = (size_t)(part.ptr - e->text);
    pg_edit_replace(e, from + part.len, e->len, pg_str_of(after));
    pg_edit_replace(e, 0, from, pg_str_of(before));
}

static void rewrite(struct pg_edit *e, const char *marker, size_t passed, pg_decide *decide)
{
    struct pg_str rest = pg_edit_view(e);
    char *out = e->text;
    size_t searched = 0, marker_length = strlen(marker);
    for (const char *hit; (hit = memchr(rest.ptr + searched, marker[0], rest.len - searched));) {
        size_t at = (size_t)(hit - rest.ptr);
        searched = at + 1;
        if (rest.len - at < marker_length || pg_char_at(rest, at + marker_length - 1) != marker[marker_length - 1] ||
            memcmp(hit, marker, marker_length) != 0)
            continue;
        struct pg_change change = decide(pg_str_from(rest, at + passed));
        size_t kept = at + passed + change.keep;
        if (change.drop == 0) {
            searched = kept > searched ? kept : searched;
            continue;
        }
        struct pg_str with = pg_str_of(change.with ? change.with : "");
        memmove(out, rest.ptr, kept);
        memcpy(out + kept, with.ptr, with.len);
        out += kept + with.len;
        rest = pg_str_from(rest, kept + change.drop);
        searched = 0;
        e->changed = true;
    }
    if (out != rest.ptr)
        memmove(out, rest.ptr, rest.len);
    e->len = (size_t)(out - e->text) + rest.len;
}

void pg_edit_after(struct pg_edit *e, const char *marker, pg_decide *decide)
{
    rewrite(e, marker, strlen(marker), decide);
}

void pg_edit_at(struct pg_edit *e, const char *marker, pg_decide *decide)
{
    rewrite(e, marker, 0, decide);
}
