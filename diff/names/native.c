/* What compilers and linkers add to the names of C, C++, Rust and Go functions. */
#include "diff/names/edit.h"

#include "base/arena.h"

static bool is_version_character(char c)
{
    return pg_is_upper(c) || pg_is_digit(c) || c == '_' || c == '.';
}

/* memcpy@plt, memcpy@GLIBC_2.2.5, crc32@@Base. Microsoft's mangled names, which start with ?, are full of @. */
static void cut_elf_version(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name);
    size_t at = pg_str_find_last(s, '@');
    if (at == PG_NOT_FOUND || at == 0 || s.ptr[0] == '?')
        return;
    struct pg_str version = pg_str_from(s, at + 1), stem = pg_str_slice(s, 0, at);
    bool is_default = pg_str_cut_suffix(&stem, "@");
    bool is_version = pg_is_upper(pg_char_at(version, 0)) && pg_skip(version, 0, is_version_character) == version.len &&
                      (is_default || pg_str_contains(version, ".") || pg_str_ends(version, "_PRIVATE"));
    if (stem.len > 0 && (is_version || pg_is_listed(version, "plt Base ")))
        pg_edit_cut(name, stem.len, s.len);
}

/* Removes " [clone .isra.0]", or " (.isra.0)" as LLVM's demangler has it, but not an OpenMP region's own name. */
static bool cut_clone_note(struct pg_str *s)
{
    enum { LONGEST_NOTE = 96 };
    if (!pg_str_ends(*s, "]") && !pg_str_ends(*s, ")"))
        return false;
    size_t from = s->len > LONGEST_NOTE ? s->len - LONGEST_NOTE : 0;
    size_t blank = pg_str_find_last(pg_str_from(*s, from), ' ');
    if (blank == PG_NOT_FOUND)
        return false;
    struct pg_str stem = pg_str_slice(*s, 0, from + blank), note = pg_str_from(*s, from + blank + 1);
    if (!(pg_str_cut_prefix(&note, "(.") || (pg_str_cut_prefix(&note, ".") && pg_str_cut_suffix(&stem, " [clone"))) ||
        !(pg_is_alnum(note.ptr[0]) || pg_str_starts(note, "__")) || pg_str_starts(note, "omp") ||
        pg_is_listed(pg_str_slice(note, 0, note.len - 1), "resume destroy cleanup actor "))
        return false;
    *s = stem;
    return true;
}

/* Removes and returns what follows the last dot, if that is one word. */
static struct pg_str take_suffix(struct pg_str *s)
{
    size_t start = pg_skip_back(*s, s->len, pg_is_word_character);
    if (start < 2 || start == s->len || s->ptr[start - 1] != '.')
        return PG_STR("");
    struct pg_str word = pg_str_from(*s, start);
    s->len = start - 1;
    return word;
}

/* Removes the suffixes that no programmer writes: a word and a number, as in ".isra.0". */
static bool cut_numbered_clone(struct pg_str *s)
{
    struct pg_str stem = *s, number = take_suffix(&stem);
    bool cut = pg_str_cut_prefix(&number, "clone_") && pg_str_all_digits(number) && pg_str_starts(stem, "jfptr_");
    if (!cut && number.len > 0 && pg_skip(number, 0, pg_is_hex) == number.len && number.ptr[-1] == '.') {
        struct pg_str word = take_suffix(&stem);
        cut = pg_str_all_digits(number)
                  ? pg_is_listed(word,
                                 "isra constprop part cold lto_priv llvm __uniq __part clone localalias specialized ")
                  : pg_str_is(word, "llvm") && number.len >= 8;
    }
    if (cut)
        *s = stem;
    return cut;
}

/* Whether ".cold" after `stem` is a compiler's: Go's main.cold and Java's Cache.cold are functions. */
static bool is_linker_name(const struct pg_naming *n, struct pg_str stem)
{
    struct pg_str module = pg_edit_view(&n->module);
    if (pg_str_starts(stem, "_Z") || pg_str_starts(stem, "_R") || pg_str_starts(stem, "jfptr_") ||
        pg_str_contains(stem, "::"))
        return true;
    if (pg_str_contains(stem, ".") || pg_str_contains(stem, "/") ||
        pg_has_extension(module, "go py js mjs cjs ts java kt scala rb php lua cs "))
        return false;
    if (n->dialect == PG_DIALECT_GPROF || n->dialect == PG_DIALECT_CALLGRIND ||
        pg_has_extension(module, "c cc cpp so "))
        return true;
    return !pg_str_is(stem, "main") && (n->dialect == PG_DIALECT_PERF || !pg_is_upper(stem.ptr[0]));
}

static bool cut_plain_clone(struct pg_str *s, bool numbers)
{
    struct pg_str stem = *s, word = take_suffix(&stem);
    if (!(numbers && pg_str_all_digits(word)) && !pg_is_listed(word, "cold localalias cfi cfi_jt "))
        return false;
    *s = stem;
    return true;
}

static void cut_clones(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    while (cut_clone_note(&s) || cut_numbered_clone(&s))
        continue;
    /* A bare number is a clone only where every name is a linker's: elsewhere step.1 and step.2 differ. */
    bool numbers = n->dialect == PG_DIALECT_GPROF || n->dialect == PG_DIALECT_CALLGRIND ||
                   n->dialect == PG_DIALECT_JULIA || (n->dialect == PG_DIALECT_PERF && n->module.len > 0) ||
                   pg_str_starts(s, "_Z") || pg_str_starts(s, "jfptr_");
    struct pg_str stem = s;
    while (cut_numbered_clone(&stem) || cut_plain_clone(&stem, numbers))
        continue;
    if (stem.len < s.len && !pg_str_contains(stem, "omp_") && is_linker_name(n, stem))
        s = stem;
    if (s.len > 0)
        pg_edit_cut(&n->name, s.len, n->name.len);
}

static struct pg_change decode_escape(struct pg_str rest)
{
    static const char *const named[][2] = {
        {"$LT$", "<"},  {"$GT$", ">"},  {"$C$", ","},   {"$RF$", "&"},   {"$BP$", "*"},  {"$LP$", "("},  {"$RP$", ")"},
        {"$SP$", "@"},  {"$u20$", " "}, {"$u21$", "!"}, {"$u22$", "\""}, {"$u23$", "#"}, {"$u27$", "'"}, {"$u2b$", "+"},
        {"$u2d$", "-"}, {"$u2f$", "/"}, {"$u3a$", ":"}, {"$u3b$", ";"},  {"$u3d$", "="}, {"$u3f$", "?"}, {"$u5b$", "["},
        {"$u5d$", "]"}, {"$u7b$", "{"}, {"$u7c$", "|"}, {"$u7d$", "}"},  {"$u7e$", "~"}};
    for (size_t i = 0; i < PG_COUNT(named); i++)
        if (pg_str_starts(rest, named[i][0]))
            return (struct pg_change){0, strlen(named[i][0]), named[i][1]};
    return (struct pg_change){0};
}

static struct pg_change decode_dots(struct pg_str rest)
{
    (void)rest;
    return (struct pg_change){0, 2, "::"};
}

static struct pg_change drop_underscore(struct pg_str rest)
{
    return (struct pg_change){0, pg_str_starts(rest, "_$"), NULL};
}

/* std[5f3a1c2e9b7d4086]::rt, as verbose demanglers print a crate. */
static struct pg_change drop_crate_hash(struct pg_str rest)
{
    size_t end = pg_skip(rest, 1, pg_is_hex);
    return (struct pg_change){0, end > 12 && pg_str_starts(pg_str_from(rest, end), "]::") ? end + 1 : 0, NULL};
}

/* They also give a constant its type: [u8; 4: usize]. */
static struct pg_change drop_constant_type(struct pg_str rest)
{
    size_t length = strlen(": usize");
    return (struct pg_change){0, pg_is_among(pg_char_at(rest, length), "]>,") ? length : 0, NULL};
}

static void tidy_rust(struct pg_naming *n)
{
    enum { HASH_DIGITS = 16 };
    struct pg_str s = pg_edit_view(&n->name);
    size_t hash = s.len > HASH_DIGITS + 3 ? s.len - HASH_DIGITS : 0;
    bool hashed = pg_str_ends(pg_str_slice(s, 0, hash), "::h") && pg_skip(s, hash, pg_is_hex) == s.len;
    if (hashed)
        pg_edit_cut(&n->name, hash - 3, s.len);
    s = pg_edit_view(&n->name);
    if (!hashed && !(pg_naming_has(n, PG_HAS_DOLLAR) && !pg_str_starts(s, "_Z") &&
                     (pg_str_contains(s, "$LT$") || pg_str_contains(s, "$u7b$"))))
        return;
    if (pg_str_starts(s, "_$"))
        pg_edit_cut(&n->name, 0, 1);
    pg_edit_after(&n->name, "::", drop_underscore);
    pg_edit_at(&n->name, "..", decode_dots);
    pg_edit_at(&n->name, "$", decode_escape);
}

/* c++filt spells these out where other tools do not. */
static struct pg_change shorten_standard_type(struct pg_str rest)
{
    static const char *const types[][2] = {
        {"std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"},
        {"std::basic_istream<char, std::char_traits<char> >", "std::istream"},
        {"std::basic_ostream<char, std::char_traits<char> >", "std::ostream"},
        {"std::basic_iostream<char, std::char_traits<char> >", "std::iostream"},
    };
    for (size_t i = 0; i < PG_COUNT(types); i++)
        if (pg_str_cut_prefix(&rest, types[i][0]))
            return (struct pg_change){0, strlen(types[i][0]) + pg_str_starts(rest, " >"), types[i][1]};
    return (struct pg_change){0};
}

/* Go's own tools print [...] for the type arguments. */
static struct pg_change hide_go_shape(struct pg_str rest)
{
    size_t depth = 0;
    for (size_t at = 0; at < rest.len; at++) {
        depth += (size_t)(rest.ptr[at] == '[') - (size_t)(rest.ptr[at] == ']');
        if (depth == 0)
            return (struct pg_change){0, at + 1, "[...]"};
    }
    return (struct pg_change){rest.len, 0, NULL};
}

/* glibc chooses among __memcmp_sse2, __memcmp_avx2_movbe and others by the processor that it runs on. */
static void name_glibc_variant(struct pg_edit *name)
{
    static const char functions[] =
        "memchr memcmp memcmpeq memcpy memmove mempcpy memrchr memset rawmemchr bzero stpcpy stpncpy strcasecmp "
        "strcasecmp_l strcat strchr strchrnul strcmp strcpy strcspn strlen strncasecmp strncasecmp_l strncat strncmp "
        "strncpy strnlen strpbrk strrchr strspn strstr wcschr wcscmp wcscpy wcslen wcsncmp wcsnlen wcsrchr wmemchr "
        "wmemcmp wmemset memcpy_chk memmove_chk mempcpy_chk memset_chk acos asin atan atan2 ceil ceilf cos cosf exp "
        "exp2 exp2f expf expm1 floor floorf log log1p log2 log2f logf nearbyint pow powf rint sin sincos sincosf sinf "
        "sinh tan tanh trunc ";
    static const char processors[] =
        "sse2 ssse3 sse4 sse41 sse42 avx avx2 avx512 evex evex512 erms fma fma4 generic simd asimd sve neon mops "
        "aarch64 a64fx falkor thunderx thunderx2 emag kunpeng zva64 nosimd ppc power7 power8 power9 power10 vx z13 ";
    enum { LONGEST = 64 };
    struct pg_str s = pg_edit_view(name);
    if (s.len > LONGEST || !pg_str_cut_prefix(&s, "__"))
        return;
    pg_str_cut_prefix(&s, "ieee754_");
    struct pg_str rest = s;
    for (struct pg_str stem = pg_str_take_until(&rest, '_'); rest.len > 0;) {
        struct pg_str word = pg_str_take_until(&rest, '_');
        if (pg_is_listed(word, processors) && pg_is_listed(stem, functions)) {
            pg_edit_keep(name, pg_str_ends(stem, "_chk") ? "__" : "", stem, "");
            return;
        }
        stem.len += 1 + word.len;
    }
}

void pg_names_native(struct pg_naming *n)
{
    struct pg_edit *name = &n->name;
    if (pg_naming_has(n, PG_HAS_AT))
        cut_elf_version(name);
    if (pg_naming_has(n, PG_HAS_DOT))
        cut_clones(n);
    if (pg_char_at(pg_edit_view(name), 0) == '_' && !name->changed) {
        name_glibc_variant(name);
        pg_names_demangle(name);
    }
    if (n->marks & (PG_HAS_COLON | PG_HAS_DOLLAR))
        tidy_rust(n);
    if (pg_naming_has(n, PG_HAS_COLON | PG_HAS_SQUARE))
        pg_edit_at(name, "[", drop_crate_hash);
    if (pg_naming_has(n, PG_HAS_COLON | PG_HAS_ANGLE | PG_HAS_BLANK)) {
        pg_edit_at(name, "std::basic_", shorten_standard_type);
        pg_edit_at(name, ": usize", drop_constant_type);
    }
    if (pg_naming_has(n, PG_HAS_SQUARE | PG_HAS_DOT))
        pg_edit_at(name, "[go.shape.", hide_go_shape);
}
