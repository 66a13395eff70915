/* Julia's generated names, and the several ways in which its releases spell one file. */
#include "diff/names/edit.h"

/* julia_sum_4328 and jfptr_sum_4329. A C function may look so too, but only in a source file or a program. */
static void drop_native_counter(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name), module = pg_edit_view(&n->module);
    if (!pg_str_starts(s, "j") ||
        !pg_is_listed(pg_str_take_until(&(struct pg_str){s.ptr, s.len}, '_'), "julia jfptr japi1 japi3 ") ||
        (pg_str_starts(s, "julia_") && !pg_names_may_be_jit(module) && !pg_has_extension(module, "jl so dylib dll ") &&
         n->dialect != PG_DIALECT_JULIA))
        return;
    /* The underscore stays, so that the next round does not take the 64 of jfptr_hash_64_4329 too. */
    size_t digits = pg_skip_back(s, s.len, pg_is_digit);
    if (digits < s.len && digits > strlen("jfptr_") && s.ptr[digits - 1] == '_')
        pg_edit_cut(&n->name, digits, s.len);
}

/* What lies between `opening` and the next `closing`, or nothing. */
static struct pg_str between(struct pg_str s, const char *opening, char closing)
{
    size_t at = pg_str_find(s, opening);
    struct pg_str rest = pg_str_from(s, at == PG_NOT_FOUND ? s.len : at + strlen(opening));
    return pg_str_take_until(&rest, closing);
}

/* (::M.var"#idx#149"{T}), (::getfield(M, Symbol("##12#15"))), (::#kw##f) and (::Variogram{Float64}). */
static void name_callable(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name), type = s;
    if (!pg_str_cut_prefix(&type, "(::"))
        return;
    size_t brace = pg_str_find_char(type, '{');
    type = pg_str_take_until(&type, brace == PG_NOT_FOUND ? ')' : '{');
    size_t hash = pg_str_find_char(type, '#');
    if (hash != PG_NOT_FOUND) {
        type = pg_str_from(type, hash);
        pg_edit_keep(name, "", pg_str_take_until(&type, '"'), "");
    } else if (brace != PG_NOT_FOUND) {
        pg_edit_keep(name, "(::", type, ")");
    }
}

/* #f#3, #kw##f and f##kw are parts of f. #2#4 is a closure, and so is #f##0, which lies within f. */
static void name_gensym(struct pg_edit *name)
{
    struct pg_str rest = pg_edit_view(name);
    if (pg_str_cut_suffix(&rest, "##kw") && rest.len > 0) {
        pg_edit_keep(name, "", rest, "");
        return;
    }
    if (!pg_str_cut_prefix(&rest, "#kw##") && !pg_str_cut_prefix(&rest, "##") && !pg_str_cut_prefix(&rest, "#"))
        return;
    struct pg_str function = pg_str_take_until(&rest, '#');
    if (function.len == 0 || pg_str_starts(function, ".") || pg_str_starts(function, "\xE2\x80\xA6"))
        return; /* cut to the display's width */
    if (pg_is_digit(function.ptr[0]))
        pg_edit_replace(name, 0, name->len, PG_STR("(anonymous)"));
    else if (function.ptr[0] == 's' && pg_str_all_digits(pg_str_from(function, 1)) && rest.len > 0)
        pg_edit_replace(name, 0, name->len, PG_STR("(generated)"));
    else if (pg_str_starts(rest, "#") && pg_is_digit(pg_char_at(rest, 1)))
        pg_edit_keep(name, "(anonymous in ", function, ")");
    else
        pg_edit_keep(name, "", function, "");
}

void pg_names_julia(struct pg_naming *n)
{
    drop_native_counter(n);
    struct pg_str s = pg_edit_view(&n->name);
    /* Julia's profiles also arrive as folded stacks or pprof. JavaScript has #private, Ruby #<Class>#sha256. */
    bool gensym = pg_str_starts(s, "#") && pg_str_all_digits(pg_str_from(s, pg_str_find_last(s, '#') + 1)) &&
                  pg_str_contains(pg_str_from(s, 1), "#");
    if (n->dialect != PG_DIALECT_JULIA && !gensym && !pg_str_ends(pg_edit_view(&n->module), ".jl"))
        return;
    struct pg_str called = pg_str_starts(s, "kwcall(") ? between(s, "::typeof(", ')') : PG_STR("");
    if (called.len > 0)
        pg_edit_keep(&n->name, "", called, "");
    name_callable(&n->name);
    name_gensym(&n->name);
}

/* Finds `marker`, and leaves in `path` what follows it. */
static bool cut_through(struct pg_str *path, const char *marker)
{
    size_t at = pg_str_find(*path, marker);
    if (at != PG_NOT_FOUND)
        *path = pg_str_from(*path, at + strlen(marker));
    return at != PG_NOT_FOUND;
}

/* Removes the folders above a standard library, or a package under development. */
static bool cut_to_package(struct pg_str *path)
{
    struct pg_str rest = *path;
    if (!cut_through(&rest, "/stdlib/v") || !pg_is_digit(pg_char_at(rest, 0)) || !cut_through(&rest, "/"))
        return cut_through(path, ".julia/dev/") || pg_str_cut_prefix(path, "@stdlib/");
    *path = rest;
    return true;
}

/* Everything becomes @Base/array.jl or @Package/src/file.jl, as Julia prints it from 1.6 on. */
void pg_names_julia_path(struct pg_edit *module)
{
    enum { SLUG = 5 };
    struct pg_str all = pg_edit_view(module), path = all;
    if (cut_through(&path, "/packages/")) {
        size_t slash = pg_str_find_char(path, '/');
        if (slash != PG_NOT_FOUND && pg_skip(path, slash + 1, pg_is_alnum) == slash + 1 + SLUG &&
            pg_char_at(path, slash + 1 + SLUG) == '/' && pg_str_contains(all, "julia")) {
            pg_edit_keep(module, "@", path, "");
            pg_edit_cut(module, slash + 1, slash + 2 + SLUG);
        }
    } else if (cut_to_package(&path)) {
        pg_edit_keep(module, "@", path, "");
    } else if (cut_through(&path, "/share/julia/base/") ||
               (pg_str_ends(path, ".jl") && pg_str_cut_prefix(&path, "./"))) {
        pg_edit_keep(module, "@Base/", path, "");
    } else {
        pg_str_cut_prefix(&path, "./");
        if (pg_str_starts(path, "In[") || pg_str_starts(path, "REPL[")) /* the number of a notebook's cell */
            pg_edit_keep(module, "", pg_str_take_until(&path, '['), "");
    }
}
