#include "diff/names/names.h"

#include "diff/names/edit.h"

/* Real names settle in four rounds or fewer. One that is still changing after these is left as it came, which
 * keeps the whole both linear and idempotent. */
enum { MOST_ROUNDS = 8 };

static enum pg_dialect dialect_of(const char *format)
{
    static const struct {
        char format[12];
        enum pg_dialect dialect;
    } dialects[] = {
        {"folded", PG_DIALECT_FOLDED}, {"perf", PG_DIALECT_PERF},           {"perf-data", PG_DIALECT_PERF},
        {"gprof", PG_DIALECT_GPROF},   {"callgrind", PG_DIALECT_CALLGRIND}, {"pstats", PG_DIALECT_PSTATS},
        {"ghc", PG_DIALECT_GHC},       {"ghc-json", PG_DIALECT_GHC},        {"julia", PG_DIALECT_JULIA},
    };
    for (size_t i = 0; i < PG_COUNT(dialects); i++)
        if (format[0] == dialects[i].format[0] && strcmp(format, dialects[i].format) == 0)
            return dialects[i].dialect;
    return PG_DIALECT_ANY;
}

static bool is_address(struct pg_str s)
{
    enum { BARE_DIGITS = 12 }; /* with no 0x, fewer could be a word */
    bool marked = pg_str_cut_prefix(&s, "0x");
    return s.len >= (marked ? 1 : BARE_DIGITS) && pg_is_hex(s.ptr[0]) && (marked || pg_is_digit(s.ptr[0])) &&
           pg_skip(s, 0, pg_is_hex) == s.len;
}

static bool says_unknown(struct pg_str s)
{
    if (s.len == 0 || pg_is_digit(s.ptr[0]))
        return s.len == 0 || is_address(s);
    if (!pg_is_among(s.ptr[0], "[<(?@") && !pg_str_starts(s, "unknown "))
        return false;
    if (s.ptr[0] == '[' && pg_str_ends(s, "]") && is_address(pg_str_slice(s, 1, s.len - 1)))
        return true;
    if (pg_str_is(s, "[any unknown stackframes]") ||
        pg_is_listed(s, "? ?? ??? @plt [unknown] [Unknown] <unknown> <Unknown> (unknown) [unknown_Java] [[unknown]] "))
        return true;
    pg_str_cut_prefix(&s, "[");
    return pg_str_starts(s, "unknown stackframe") || pg_str_starts(s, "unknown function");
}

static bool is_binary(struct pg_str file)
{
    return pg_is_listed(file, "vdso vsyscall vmlinux ") ||
           (!pg_str_contains(file, " ") &&
            (pg_has_extension(file, "so dll exe dylib map ko kallsyms ") || pg_str_contains(file, ".so.")));
}

static struct pg_str without_brackets(struct pg_str s)
{
    while (s.len >= 2 && s.ptr[0] == '[' && s.ptr[s.len - 1] == ']')
        s = pg_str_slice(s, 1, s.len - 1);
    return s;
}

static bool is_program_character(char c)
{
    return pg_is_lower(c) || pg_is_digit(c) || pg_is_among(c, "_-.");
}

/* "[libc.so.6]" stands for code in that module. JavaScript's [Symbol.iterator] and Ruby's [] are real names. */
static bool is_stand_in(const struct pg_naming *n, struct pg_str inner, struct pg_str file)
{
    if (is_binary(inner))
        return true;
    if (file.len > 0) /* the module has lost its version or hash by now */
        return inner.len > file.len && memcmp(inner.ptr, file.ptr, file.len) == 0 && inner.ptr[file.len] == '-';
    return n->dialect == PG_DIALECT_FOLDED && pg_skip(inner, 0, is_program_character) == inner.len &&
           !pg_is_listed(inner, "thread self root truncated idle ");
}

/* Names a frame that has no symbol after its module, and says whether it was one. */
static bool name_unknown(struct pg_naming *n)
{
    struct pg_str name = pg_edit_view(&n->name), inner = without_brackets(name);
    bool nameless = says_unknown(name);
    if (!nameless && (inner.len == 0 || inner.len == name.len))
        return false;
    struct pg_str file = without_brackets(pg_str_base_name(pg_edit_view(&n->module)));
    if (nameless) {
        pg_edit_keep(&n->name, "[", inner, "]");
        pg_edit_replace(&n->name, 1, n->name.len - 1, says_unknown(file) ? PG_STR("unknown") : file);
        return true;
    }
    bool is_module = pg_str_same(inner, file);
    if (!is_module && !is_stand_in(n, inner, file))
        return false;
    pg_edit_keep(&n->name, "[", inner, "]");
    struct pg_edit within = {n->name.text + 1, inner.len, inner.len, false};
    if (!is_module)
        pg_names_module(&within);
    pg_edit_cut(&n->name, 1 + within.len, 1 + inner.len);
    n->name.changed |= within.changed;
    return true;
}

/* "parse+0x2a" is parse, and "libz.so.1+0x2a" is somewhere in that library. */
static void cut_offset(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name);
    s.len = pg_skip_back(s, s.len, pg_is_hex);
    if (s.len == name->len || !(pg_str_cut_suffix(&s, " + 0x") || pg_str_cut_suffix(&s, "+0x")))
        return;
    struct pg_str file = pg_str_base_name(s);
    if (is_binary(file))
        pg_edit_keep(name, "[", file, "]");
    else
        pg_edit_keep(name, "", s, "");
}

static void apply_name_rules(struct pg_naming *n)
{
    if (n->dialect == PG_DIALECT_GHC) {
        pg_names_ghc(n);
        return;
    }
    n->marks = pg_marks_of(pg_edit_view(&n->name));
    if (pg_naming_has(n, PG_HAS_PLUS | PG_HAS_DIGIT))
        cut_offset(&n->name);
    pg_names_native(n);
    pg_names_julia(n);
    if (n->dialect == PG_DIALECT_JULIA)
        return;
    pg_names_scripts(n);
    pg_names_managed(n);
    pg_names_threads(n);
}

/* False if the name or the module would not settle. */
static bool settle(struct pg_naming *n, bool *unknown)
{
    n->module.changed = n->module.len > 0 && n->dialect != PG_DIALECT_GHC;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (n->module.changed) {
            n->module.changed = false;
            pg_names_module(&n->module);
            if (n->dialect == PG_DIALECT_JULIA || pg_str_ends(pg_edit_view(&n->module), ".jl"))
                pg_names_julia_path(&n->module);
            if (n->module.changed) /* some rules for names look at the module */
                continue;
        }
        n->name.changed = false;
        *unknown = n->dialect != PG_DIALECT_GHC && name_unknown(n); /* ?? is a Haskell operator */
        if (!*unknown)
            apply_name_rules(n);
        if (!n->name.changed && !n->module.changed)
            return true;
    }
    return false;
}

static bool start_edit(struct pg_arena *scratch, struct pg_edit *e, struct pg_str text, size_t longest, char *room)
{
    bool fits = longest <= PG_EDIT_ROOM / 2;
    *e = (struct pg_edit){.len = text.len, .capacity = fits ? PG_EDIT_ROOM : longest + PG_EDIT_ROOM};
    e->text = fits ? room : pg_arena_resize(scratch, NULL, e->capacity, 1);
    if (!e->text)
        return false;
    memcpy(e->text, text.ptr, text.len);
    return true;
}

static const char *result_of(struct pg_arena *arena, const struct pg_edit *e, struct pg_str original)
{
    return pg_str_same(pg_edit_view(e), original) ? original.ptr : pg_arena_strndup(arena, e->text, e->len);
}

bool pg_stable_name(struct pg_arena *arena, const struct pg_symbol *symbol, const char *format,
                    struct pg_stable_name *stable)
{
    struct pg_str name = pg_str_of(symbol->alias ? symbol->alias : symbol->name), module = pg_str_of(symbol->module);
    if (name.len == 0)
        name = PG_STR("[unknown]");
    *stable = (struct pg_stable_name){name.ptr, module.ptr, pg_str_is(name, "[unknown]")};

    char name_room[PG_EDIT_ROOM], module_room[PG_EDIT_ROOM];
    size_t longest = name.len > module.len ? name.len : module.len; /* either may take text from the other */
    struct pg_naming n = {.dialect = dialect_of(format)};
    bool unknown = false;
    bool ok = start_edit(arena, &n.name, name, longest, name_room) &&
              start_edit(arena, &n.module, module, longest, module_room);
    if (ok && settle(&n, &unknown) && n.name.len > 0) {
        stable->module = result_of(arena, &n.module, module);
        if (!symbol->alias) { /* an alias is stable already, and may hold numbers on purpose */
            stable->name = result_of(arena, &n.name, name);
            stable->unknown |= unknown;
        }
        ok = stable->name && stable->module;
    }
    if (n.name.text != name_room) {
        pg_arena_free(arena, n.name.text);
        pg_arena_free(arena, n.module.text);
    }
    return ok;
}
