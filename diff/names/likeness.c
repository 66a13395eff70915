#include "diff/names/names.h"

#include "diff/names/edit.h"

enum { MOST_WORDS = 32, SHORTEST_STEM = 3 };

/* A namespace or class is shared by many functions, so it counts for less than the function's own words. */
#define QUALIFIER_WEIGHT 0.25

struct words {
    struct pg_str text[MOST_WORDS];
    size_t count;
    size_t own; /* the first that is not a qualifier */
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

static void add_word(struct words *words, struct pg_str word, bool qualified)
{
    if (words->count == MOST_WORDS) { /* the last words say most */
        words->count--;
        words->own -= words->own > 0;
        memmove(words->text, words->text + 1, words->count * sizeof *words->text);
    }
    if (qualified)
        words->own = words->count;
    words->text[words->count++] = word;
}

/* Brackets after a word hold parameters or template arguments, which are left out. */
static void split(struct pg_str s, struct words *words)
{
    words->count = words->own = 0;
    bool qualified = false;
    for (size_t at = 0, depth = 0, next; at < s.len; at = next) {
        char c = s.ptr[at];
        next = at + 1;
        if (depth == 0 && (pg_is_alnum(c) || is_word_letter(c))) {
            next = word_end(s, at);
            add_word(words, pg_str_slice(s, at, next), qualified);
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

/* 1 for the same word, and less where one only starts like the other: parse and parser, init and initialise. */
static double word_likeness(struct pg_str a, struct pg_str b)
{
    size_t same = 0;
    while (same < a.len && same < b.len && (a.ptr[same] | 0x20) == (b.ptr[same] | 0x20))
        same++;
    if (same == a.len && same == b.len)
        return 1;
    return same < SHORTEST_STEM ? 0 : 2 * (double)same / (double)(a.len + b.len);
}

/* Adds the weight of a's words to *all, and to *found as far as b has them too. */
static void weigh(const struct words *a, const struct words *b, double *found, double *all)
{
    for (size_t i = 0; i < a->count; i++) {
        double best = 0, weight = (i < a->own ? QUALIFIER_WEIGHT : 1) * (a->text[i].len < SHORTEST_STEM ? 0.5 : 1);
        for (size_t j = 0; j < b->count && best < 1; j++) {
            double likeness = word_likeness(a->text[i], b->text[j]);
            best = likeness > best ? likeness : best;
        }
        *found += weight * best;
        *all += weight;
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
