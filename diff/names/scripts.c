/* JavaScript, Python, PHP and Ruby: tiers, addresses, and source positions packed into a name. */
#include "diff/names/edit.h"

#include "model/frame_text.h"

/* A path that leaves the name still keeps functions apart, as their module. */
static void adopt_path(struct pg_naming *n, struct pg_str path)
{
    if (path.len > 0 && pg_names_may_be_jit(pg_edit_view(&n->module)))
        pg_edit_replace(&n->module, 0, n->module.len, path);
}

static void unpack(struct pg_naming *n, struct pg_str function, struct pg_str path)
{
    adopt_path(n, path);
    pg_edit_keep(&n->name, function.len > 0 ? "" : "(anonymous)", function, "");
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
    if (pg_cut_position(&located, &(uint64_t){0})) {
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
    if (at != PG_NOT_FOUND && pg_cut_position(&s, &(uint64_t){0}) && at + strlen(opening) <= s.len) {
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
    if (pg_str_cut_prefix(&s, "::") && (pg_str_starts(s, "/") || pg_str_contains(s, "\\") || pg_str_contains(s, ".")))
        shorten_path(n, n->name.len - s.len, n->name.len, n->name.len);
}

/* PHP's "class@anonymous /srv/app.php:12$3::run". */
static void tidy_php_class(struct pg_naming *n)
{
    struct pg_str s = pg_edit_view(&n->name);
    size_t at = pg_str_find(s, "@anonymous "), counter = pg_str_find_last(s, '$');
    struct pg_str place = pg_str_slice(s, 0, counter == PG_NOT_FOUND ? 0 : counter);
    if (at != PG_NOT_FOUND && pg_cut_position(&place, &(uint64_t){0}) && at + strlen("@anonymous ") <= place.len)
        shorten_path(n, at + strlen("@anonymous "), place.len, pg_skip(s, counter + 1, pg_is_hex));
}

/* Readers of text take such frames apart themselves, but they also arrive in pprof, in CSV and from the store. */
static void unpack_position(struct pg_naming *n)
{
    struct pg_frame_text frame = pg_frame_text_split(pg_edit_view(&n->name));
    struct pg_str path = frame.name;
    if (!pg_str_contains(path, " ") && pg_cut_position(&path, &frame.line) && pg_has_extension(path, "js mjs cjs ts "))
        unpack(n, pg_str_slice(path, 0, 0), path);
    else if (frame.name.len > 0 && frame.name.len < n->name.len)
        unpack(n, frame.name, frame.file);
}

/* Python's "<function f at 0x7f3a>", and Ruby's "#<Class:0x7f3a>". */
static struct pg_change drop_address(struct pg_str rest)
{
    size_t end = pg_skip(rest, pg_str_find_char(rest, 'x') + 1, pg_is_hex);
    return (struct pg_change){0, pg_char_at(rest, end) == '>' ? end : 0, NULL};
}

/* Rails compiles a template to _app_views_show_html_erb__HASH_ID, with one more underscore for a negative hash. */
static void drop_template_ids(struct pg_edit *name)
{
    struct pg_str s = pg_edit_view(name), stem = s;
    for (int number = 0; number < 2; number++) {
        size_t digits = pg_skip_back(s, stem.len, pg_is_digit);
        if (digits == stem.len || pg_char_at(s, digits - 1) != '_')
            return;
        stem.len = digits - 1;
    }
    size_t word = pg_skip_back(s, stem.len, pg_is_word_character);
    if (pg_str_cut_suffix(&stem, "_") && s.ptr[word] == '_' && pg_count_of(pg_str_from(s, word), pg_is_upper) == 0)
        pg_edit_cut(name, stem.len - pg_str_ends(stem, "_"), s.len);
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
    if (pg_naming_has(n, PG_HAS_ANGLE | PG_HAS_DIGIT)) {
        pg_edit_at(&n->name, " at 0x", drop_address);
        pg_edit_at(&n->name, ":0x", drop_address);
    }
    if (pg_str_ends(pg_edit_view(&n->name), " -") && n->module.len > 0) /* rbspy's dash, as early records kept it */
        pg_edit_cut(&n->name, n->name.len - strlen(" -"), n->name.len);
    drop_template_ids(&n->name);
    if (n->dialect == PG_DIALECT_PSTATS)
        respell_old_builtin(n);
    if (!(n->marks & (PG_HAS_COLON | PG_HAS_SQUARE)))
        return;
    drop_v8_tier(n);
    tidy_php_include(n);
    tidy_php_class(n);
    tidy_anonymous(n, "(anonymous ", ")");
    tidy_anonymous(n, "{closure:", "}");
    unpack_position(n);
}
