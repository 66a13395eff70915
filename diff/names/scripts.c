/* JavaScript, Python and PHP: tiers, addresses, and source positions packed into a name. */
#include "diff/names/edit.h"

/* A path that leaves the name still keeps functions apart, as their module. */
static void adopt_path(struct pg_naming *n, struct pg_str path)
{
    if (path.len > 0 && (n->module.len == 0 || pg_names_is_jit_map(pg_edit_view(&n->module))))
        pg_edit_replace(&n->module, 0, n->module.len, path);
}

static void unpack(struct pg_naming *n, struct pg_str function, struct pg_str path)
{
    adopt_path(n, path);
    pg_edit_keep(&n->name, function.len > 0 ? "" : "(anonymous)", function, "");
}

/* Removes ":12", ":12:5", ":5-9" or ":-1". */
static bool cut_position(struct pg_str *s)
{
    size_t before = s->len;
    for (int part = 0; part < 2; part++) {
        size_t start = pg_skip_back(*s, s->len, pg_is_digit);
        if (start < s->len && pg_char_at(*s, start - 1) == '-')
            start = pg_skip_back(*s, start - 1, pg_is_digit);
        if (start < s->len && pg_char_at(*s, start - 1) == ':' && pg_char_at(*s, start - 2) != ':')
            s->len = start - 1;
    }
    return s->len < before;
}

static bool is_script(struct pg_str path)
{
    size_t dot = pg_str_find_last(path, '.');
    return pg_str_starts(path, "node:") ||
           (dot != PG_NOT_FOUND && pg_is_listed(pg_str_from(path, dot + 1), "js mjs cjs jsx ts tsx py rb php lua "));
}

/* Leaves only the file's name of the path at `from` up to `to`, and drops what lies between it and `end`. */
static void shorten_path(struct pg_naming *n, size_t from, size_t to, size_t end)
{
    struct pg_str path = pg_str_slice(pg_edit_view(&n->name), from, to);
    char copy[256];
    struct pg_str file = pg_str_base_name(path);
    if (file.len == 0 || file.len > sizeof copy)
        return;
    struct pg_edit stable = {memcpy(copy, file.ptr, file.len), file.len, sizeof copy, false};
    pg_names_module(&stable);
    if (file.len < path.len)
        adopt_path(n, path);
    pg_edit_replace(&n->name, from, end, pg_edit_view(&stable));
}

/* "JS:*parse app.js:3:9": the mark is the compiler tier, which depends on how warm the function is. */
static void drop_v8_tier(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    size_t colon = pg_skip(s, 0, pg_is_letter), start = colon + 1;
    if (pg_char_at(s, colon) != ':' || pg_char_at(s, start) == ':')
        return;
    struct pg_str kind = pg_str_slice(s, 0, colon);
    bool marked = pg_is_among(pg_char_at(s, start), "*~^+");
    if (!pg_is_listed(kind, "JS LazyCompile InterpretedFunction ") &&
        !(marked && pg_is_listed(kind, "Function Script Eval ")))
        return;
    start += marked;
    start += marked && pg_is_among(pg_char_at(s, start), "'+");
    struct pg_str function = pg_str_from(s, start), located = function, path = PG_STR("");
    if (cut_position(&located)) {
        path = pg_str_take_last_word(&located);
        function = located;
    }
    unpack(n, pg_str_trim(function), path);
}

/* speedscope's "(anonymous app.js:12)" and Xdebug's "Cart->{closure:/srv/app.php:5-9}". */
static void tidy_anonymous(struct pg_naming *n, const char *opening, const char *closing)
{
    struct pg_str s = pg_edit_view(&n->name);
    if (!pg_str_cut_suffix(&s, closing))
        return;
    size_t end = s.len, at = pg_str_find(s, opening);
    if (at != PG_NOT_FOUND && cut_position(&s) && at + strlen(opening) <= s.len) {
        if (pg_str_ends(s, ")") || pg_str_ends(s, "}")) /* PHP 8.4 names the enclosing function instead of a file */
            pg_edit_cut(&n->name, s.len, end);
        else
            shorten_path(n, at + strlen(opening), s.len, end);
    }
}

static void tidy_php_include(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    if (!pg_str_starts(s, "require") && !pg_str_starts(s, "include"))
        return;
    s = pg_str_from(s, strlen("require"));
    pg_str_cut_prefix(&s, "_once");
    if (pg_str_cut_prefix(&s, "::") && (pg_str_starts(s, "/") || pg_str_contains(s, ":\\") || is_script(s)))
        shorten_path(n, n->name.len - s.len, n->name.len, n->name.len);
}

/* "app.py:12 - run", "run (app.py:12)", "run app.js:12:3", "./app.ts:run:12", and lsprof's "run app:12". */
static void unpack_position(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    size_t dash = pg_naming_has(n, PG_HAS_DASH | PG_HAS_BLANK) ? pg_str_find(s, " - ") : PG_NOT_FOUND;
    struct pg_str path = pg_str_slice(s, 0, dash == PG_NOT_FOUND ? 0 : dash);
    if (cut_position(&path) && is_script(path)) {
        unpack(n, pg_str_from(s, dash + 3), path);
        return;
    }
    bool bracketed = pg_str_cut_suffix(&s, ")");
    if (!cut_position(&s))
        return;
    struct pg_str function = s;
    size_t colon = pg_str_find_last(s, ':');
    path = pg_str_take_last_word(&function);
    if (!bracketed && colon != PG_NOT_FOUND && is_script(pg_str_slice(s, 0, colon)))
        unpack(n, pg_str_from(s, colon + 1), pg_str_slice(s, 0, colon));
    else if (bracketed == pg_str_cut_prefix(&path, "(") &&
             (is_script(path) || (n->dialect == PG_DIALECT_CALLGRIND && function.len > 0)))
        unpack(n, pg_str_trim(function), path);
}

static struct pg_change drop_address(struct pg_str rest)
{
    size_t end = pg_skip(rest, strlen(" at 0x"), pg_is_hex);
    return (struct pg_change){0, pg_char_at(rest, end) == '>' ? end : 0, NULL};
}

/* Python 2 has <len> and <time.sleep>. */
static void respell_old_builtin(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    if ((n->module.len == 0 || pg_str_is(pg_edit_view(&n->module), "~")) && !pg_naming_has(n, PG_HAS_BLANK) &&
        pg_str_cut_prefix(&s, "<") && pg_str_cut_suffix(&s, ">") && !pg_is_listed(s, "module lambda genexpr "))
        pg_edit_keep(&n->name, pg_str_contains(s, ".") ? "<built-in method " : "<built-in method builtins.", s, ">");
}

void pg_names_scripts(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    if (pg_naming_has(n, PG_HAS_SQUARE) && s.len > 4 && pg_str_ends(s, "]") &&
        pg_str_starts(pg_str_from(s, s.len - 4), "_[") && pg_is_among(s.ptr[s.len - 2], "kjiw01"))
        pg_edit_cut(&n->name, s.len - 4, s.len); /* FlameGraph's marks for kernel, JIT and inlined code */
    if (pg_naming_has(n, PG_HAS_ANGLE | PG_HAS_BLANK | PG_HAS_DIGIT))
        pg_edit_at(&n->name, " at 0x", drop_address);
    if (n->dialect == PG_DIALECT_PSTATS)
        respell_old_builtin(n);
    if (!pg_naming_has(n, PG_HAS_COLON))
        return;
    drop_v8_tier(n);
    tidy_php_include(n);
    s = pg_edit_view(&n->name);
    if (!pg_naming_has(n, PG_HAS_DASH) && !pg_is_digit(pg_char_at(s, s.len - 1)) &&
        !pg_is_digit(pg_char_at(s, s.len - 2)))
        return; /* no position, as in nearly all C++ */
    tidy_anonymous(n, "(anonymous ", ")");
    tidy_anonymous(n, "{closure:", "}");
    unpack_position(n);
}
