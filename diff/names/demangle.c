/* libiberty, kept on a lead: back-references let a name of a few hundred bytes stand for gigabytes. */
#include "diff/names/edit.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum { LONGEST_MANGLED = 4096, MOST_REFERENCES_WITH_PACKS = 30 };

struct output {
    jmp_buf escape;
    size_t length;
    bool full, may_escape;
    char text[PG_EDIT_ROOM - 64];
};

static bool is_wide(char c)
{
    return (unsigned char)c >= 0x80;
}

/* The only memory that a demangler holds, and that a jump would leak, is a Rust identifier beyond ASCII. */
static void collect(const char *text, size_t length, void *state)
{
    struct output *out = state;
    if (length == 0) /* `text` may be NULL then */
        return;
    out->full |= length > sizeof out->text - out->length;
    if (!out->full) {
        memcpy(out->text + out->length, text, length);
        out->length += length;
    } else if (out->may_escape || pg_count_of((struct pg_str){text, length}, is_wide) == 0) {
        longjmp(out->escape, 1);
    }
}

static bool run(int (*demangler)(const char *, int, demangle_callbackref, void *), const char *mangled,
                struct output *out)
{
    out->length = 0;
    out->full = false;
    out->may_escape = demangler != rust_demangle_callback;
    if (setjmp(out->escape) != 0)
        return false;
    return demangler(mangled, DMGL_PARAMS | DMGL_ANSI, collect, out) && !out->full && out->length > 0;
}

static bool is_base36(char c)
{
    return pg_is_digit(c) || pg_is_upper(c);
}

/* The search for a parameter pack follows every back-reference and prints nothing, so it cannot be stopped. */
static bool cxx_could_stall(struct pg_str s)
{
    size_t references = 0;
    for (size_t i = 0; i < s.len; i++)
        references += s.ptr[i] == '_' && pg_str_contains(pg_str_slice(s, pg_skip_back(s, i, is_base36), i), "S");
    return references > MOST_REFERENCES_WITH_PACKS && (pg_str_contains(s, "Dp") || pg_str_contains(s, "sp") ||
                                                       pg_str_contains(s, "sZ") || pg_str_contains(s, "sP"));
}

/* Likewise counting to a binder's number of lifetimes, in a part that is not printed. */
static bool rust_could_stall(struct pg_str s)
{
    for (size_t i = 1, end = 0; i < s.len; i++) {
        if (s.ptr[i] != 'G' || !pg_is_among(s.ptr[i - 1], "FD"))
            continue;
        end = end > i ? end : pg_skip(s, i, pg_is_alnum);
        if (end - i > 2 && pg_char_at(s, end) == '_')
            return true;
    }
    return false;
}

void pg_names_demangle(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name);
    if (pg_str_starts(s, "__")) /* Mach-O adds an underscore */
        s = pg_str_from(s, 1);
    bool cxx = pg_str_starts(s, "_Z");
    if (s.len > LONGEST_MANGLED || !(cxx || (pg_str_starts(s, "_R") && !rust_could_stall(s))))
        return;
    char mangled[LONGEST_MANGLED + 1];
    memcpy(mangled, s.ptr, s.len);
    mangled[s.len] = '\0';
    struct output out;
    /* Rust first: its older names are valid C++ too. */
    if (run(rust_demangle_callback, mangled, &out) ||
        (cxx && !cxx_could_stall(s) && run(cplus_demangle_v3_callback, mangled, &out)))
        pg_edit_replace(name, 0, name->len, (struct pg_str){out.text, out.length});
}
