/* What the rules behind names.h share: a name under repair, and the rules of each language. Private to them.
 *
 * A rule takes time linear in the text, and need not finish its job: all rules run again until none changes anything.
 */
#ifndef PG_DIFF_NAMES_EDIT_H
#define PG_DIFF_NAMES_EDIT_H

#include "base/str.h"

/* Room for the longest demangled name, and for the little that other rules add. */
#define PG_EDIT_ROOM ((size_t)16 * 1024)

struct pg_edit {
    char *text;
    size_t len, capacity;
    bool changed;
};

/* Readers whose names need rules of their own. */
enum pg_dialect {
    PG_DIALECT_ANY,
    PG_DIALECT_CALLGRIND,
    PG_DIALECT_FOLDED,
    PG_DIALECT_GHC,
    PG_DIALECT_GPROF,
    PG_DIALECT_JULIA,
    PG_DIALECT_PERF,
    PG_DIALECT_PSTATS,
};

/* Kinds of character in a name. Nearly every rule needs a rare one, so most names skip most rules. */
enum {
    PG_HAS_DIGIT = 1 << 0,
    PG_HAS_DOT = 1 << 1,
    PG_HAS_COLON = 1 << 2,
    PG_HAS_DOLLAR = 1 << 3,
    PG_HAS_BLANK = 1 << 4,
    PG_HAS_SQUARE = 1 << 5,
    PG_HAS_DASH = 1 << 6,
    PG_HAS_BACKSLASH = 1 << 7,
    PG_HAS_AT = 1 << 8,
    PG_HAS_PLUS = 1 << 9,
    PG_HAS_ANGLE = 1 << 10,
};

struct pg_naming {
    struct pg_edit name, module;
    enum pg_dialect dialect;
    unsigned marks; /* of the name, as this round of rules found it */
};

static inline bool pg_naming_has(const struct pg_naming *n, unsigned all_of)
{
    return (n->marks & all_of) == all_of;
}

static inline struct pg_str pg_edit_view(const struct pg_edit *e)
{
    return (struct pg_str){e->text, e->len};
}

static inline bool pg_is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool pg_is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool pg_is_alnum(char c)
{
    return pg_is_letter(c) || pg_is_digit(c);
}

static inline bool pg_is_word_character(char c)
{
    return pg_is_alnum(c) || c == '_';
}

/* The character at `at`, or 0 beyond either end. */
static inline char pg_char_at(struct pg_str s, size_t at)
{
    return at < s.len ? s.ptr[at] : (char)0;
}

static inline bool pg_is_among(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set != '\0';
}

/* Where the run of such characters that starts at `at` ends, and where the one that ends at `at` starts. */
static inline size_t pg_skip(struct pg_str s, size_t at, bool (*is)(char))
{
    while (at < s.len && is(s.ptr[at]))
        at++;
    return at;
}

static inline size_t pg_skip_back(struct pg_str s, size_t at, bool (*is)(char))
{
    while (at > 0 && is(s.ptr[at - 1]))
        at--;
    return at;
}

unsigned pg_marks_of(struct pg_str s);
size_t pg_count_of(struct pg_str s, bool (*is)(char));

/* `words` has a blank after each word. */
bool pg_is_listed(struct pg_str word, const char *words);
bool pg_has_extension(struct pg_str file, const char *words);

/* Puts `with`, which lies outside the text, in place of bytes `from` up to `to`. Does nothing if there is no room. */
void pg_edit_replace(struct pg_edit *e, size_t from, size_t to, struct pg_str with);

static inline void pg_edit_cut(struct pg_edit *e, size_t from, size_t to)
{
    pg_edit_replace(e, from, to, PG_STR(""));
}

/* Leaves only `part` of the text, between `before` and `after`. */
void pg_edit_keep(struct pg_edit *e, const char *before, struct pg_str part, const char *after);

/* What to do at one place in a text: leave `keep` bytes, then put `with` for the next `drop`, which are no fewer. */
struct pg_change {
    size_t keep, drop;
    const char *with; /* may be NULL */
};

/* Each calls `decide` for every `marker`, in one pass, with the text after the marker or from its start. */
typedef struct pg_change pg_decide(struct pg_str rest);
void pg_edit_after(struct pg_edit *e, const char *marker, pg_decide *decide);
void pg_edit_at(struct pg_edit *e, const char *marker, pg_decide *decide);

void pg_names_native(struct pg_naming *n);
void pg_names_demangle(struct pg_edit *name);
void pg_names_managed(struct pg_naming *n);
void pg_names_scripts(struct pg_naming *n);
void pg_names_threads(struct pg_naming *n);
void pg_names_ghc(struct pg_naming *n);
void pg_names_julia(struct pg_naming *n);
void pg_names_julia_path(struct pg_edit *module);
void pg_names_module(struct pg_edit *module);

/* The module is unknown or a JIT's symbol map, and so says nothing about where a function's source is. */
bool pg_names_may_be_jit(struct pg_str module);

#endif
