#include "diff/names/names.h"

#include "base/minmax.h"
#include "diff/names/edit.h"

enum { MOST_WORDS = 32 };

struct words {
    struct pg_str text[MOST_WORDS];
    size_t count;
};

static bool is_word_letter(char c)
{
    return pg_is_lower(c) || (unsigned char)c >= 0x80;
}

/* HTTPServer2 is HTTP, Server and 2. */
static size_t word_end(struct pg_str s, size_t at)
{
    if (pg_is_digit(s.ptr[at]))
        return pg_skip(s, at, pg_is_digit);
    size_t capitals = pg_skip(s, at, pg_is_upper);
    if (capitals - at <= 1)
        return pg_skip(s, capitals, is_word_letter);
    return capitals - is_word_letter(pg_char_at(s, capitals));
}

/* Brackets after a word hold parameters or template arguments, which are left out. So is a namespace or class,
 * which many functions share. */
static void split(struct pg_str s, struct words *words)
{
    words->count = 0;
    bool qualified = false;
    for (size_t at = 0, depth = 0, next; at < s.len; at = next) {
        char c = s.ptr[at];
        next = at + 1;
        if (depth == 0 && (pg_is_alnum(c) || is_word_letter(c))) {
            next = word_end(s, at);
            words->count = qualified ? 0 : words->count;
            if (words->count < MOST_WORDS)
                words->text[words->count++] = pg_str_slice(s, at, next);
            qualified = false;
        } else if (pg_is_among(c, "(<[")) {
            depth += depth > 0 || pg_is_alnum(pg_char_at(s, at - 1)) || pg_char_at(s, at - 1) == '>';
        } else if (depth > 0) {
            depth -= pg_is_among(c, ")>]");
        } else {
            qualified |= pg_is_among(c, ".:/\\#>");
        }
    }
}

/* The letters that two words share if one starts with the other: parse and parser, init and initialise. */
static size_t shared_letters(struct pg_str a, struct pg_str b)
{
    size_t same = 0;
    while (same < a.len && same < b.len && (a.ptr[same] | 0x20) == (b.ptr[same] | 0x20))
        same++;
    return same == a.len || same == b.len ? same : 0;
}

/* Adds the letters of a's words to *all, and to *found as far as b has them too. */
static void weigh(const struct words *a, const struct words *b, double *found, double *all)
{
    for (size_t i = 0; i < a->count; i++) {
        size_t best = 0;
        for (size_t j = 0; j < b->count; j++)
            best = pg_max(best, shared_letters(a->text[i], b->text[j]));
        *found += (double)best;
        *all += (double)a->text[i].len;
    }
}

double pg_name_likeness(const char *a, const char *b)
{
    if (strcmp(a, b) == 0)
        return 1;
    struct words of_a, of_b;
    split(pg_str_of(a), &of_a);
    split(pg_str_of(b), &of_b);
    double found = 0, all = 0;
    weigh(&of_a, &of_b, &found, &all);
    weigh(&of_b, &of_a, &found, &all);
    return all > 0 ? found / all : 0;
}
