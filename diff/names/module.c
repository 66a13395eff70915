/* Versions, hashes and process ids in the path of a binary or a source file. */
#include "diff/names/edit.h"

static bool is_version_character(char c)
{
    return pg_is_digit(c) || c == '.';
}

/* Where a version such as 2.27 that starts at `at` ends; `at` if there is none. */
static size_t skip_version(struct pg_str s, size_t at)
{
    size_t major = pg_skip(s, at, pg_is_digit), end = pg_skip(s, at, is_version_character);
    while (end > major && s.ptr[end - 1] == '.')
        end--;
    return major > at && end > major ? end : at;
}

static bool ends_segment(struct pg_str s, size_t at)
{
    return at == s.len || s.ptr[at] == '/';
}

/* Cargo's 16 hex digits or a bundler's 8 and more. A date, which has only digits, or a word is not a hash. */
static bool is_hex_hash(struct pg_str s)
{
    return s.len >= 16 || (s.len >= 8 && !pg_str_all_digits(s) && pg_count_of(s, pg_is_digit) > 0);
}

static bool is_base64(char c)
{
    return pg_is_alnum(c) || c == '_' || c == '-';
}

/* Vite's and Rollup's index-BxK3a9_z.js: too mixed to be words. */
static bool is_base64_hash(struct pg_str rest, size_t length)
{
    if (rest.len <= length || !pg_is_listed(pg_str_from(rest, length), ".js .mjs "))
        return false;
    struct pg_str hash = pg_str_slice(rest, 0, length);
    size_t capitals = pg_count_of(hash, pg_is_upper), digits = pg_count_of(hash, pg_is_digit);
    bool digit_inside = pg_count_of(pg_str_slice(hash, 0, pg_skip_back(hash, length, pg_is_digit)), pg_is_digit) > 0;
    return pg_skip(hash, 0, is_base64) == length && capitals > 0 && (digit_inside || capitals + digits >= 4);
}

static struct pg_change drop_hash(struct pg_str rest)
{
    size_t end = pg_skip(rest, 1, pg_is_hex);
    bool hash = is_hex_hash(pg_str_slice(rest, 1, end)) && (ends_segment(rest, end) || rest.ptr[end] == '.');
    return (struct pg_change){0, hash ? end : 0, NULL};
}

/* libc-2.27.so, serde-1.0.3/, guava-31.1.jar, trace-0f0e4af093fa4f97 */
static struct pg_change drop_after_dash(struct pg_str rest)
{
    enum { VITE_HASH = 8 };
    size_t end = skip_version(rest, 1);
    struct pg_str after = pg_str_from(rest, end);
    if (end > 1 && (ends_segment(rest, end) || pg_str_starts(after, ".so") || pg_str_starts(after, ".jar")))
        return (struct pg_change){0, end, NULL};
    if (is_base64_hash(pg_str_from(rest, 1), VITE_HASH))
        return (struct pg_change){0, 1 + VITE_HASH, NULL};
    return drop_hash(rest);
}

static bool is_go_version_character(char c)
{
    return pg_is_alnum(c) || pg_is_among(c, ".-+_");
}

/* Go's x/text@v0.14.0/ and pnpm's react@18.2.0/ */
static struct pg_change drop_package_version(struct pg_str rest)
{
    size_t start = pg_char_at(rest, 1) == 'v' ? 2 : 1, end = pg_skip(rest, start, is_go_version_character);
    return (struct pg_change){0, skip_version(rest, start) > start && ends_segment(rest, end) ? end : 0, NULL};
}

/* python3.11, Python311 and cpython-311-x86_64 */
static struct pg_change drop_python_version(struct pg_str rest)
{
    size_t start = pg_str_starts(rest, "-"), end = skip_version(rest, start);
    if (end == start && pg_char_at(rest, start) == '3' && pg_is_digit(pg_char_at(rest, start + 1)))
        end = pg_skip(rest, start, pg_is_digit);
    if (end == start && pg_is_listed(rest, "2 3 "))
        end = rest.len;
    return (struct pg_change){0, end > start ? end : 0, NULL};
}

static struct pg_change drop_number(struct pg_str rest)
{
    return (struct pg_change){0, pg_skip(rest, 0, pg_is_digit), NULL};
}

static struct pg_change drop_commit(struct pg_str rest)
{
    enum { COMMIT = 40 };
    return (struct pg_change){
        0, pg_skip(rest, 0, pg_is_hex) == COMMIT && pg_char_at(rest, COMMIT) == '/' ? COMMIT + 1 : 0, NULL};
}

static void tidy_file_name(struct pg_edit *module)
{
    struct pg_str file = pg_str_base_name(pg_edit_view(module)), stem = file;
    size_t start = module->len - file.len;
    stem.len = pg_skip_back(file, file.len, is_version_character);
    if (pg_str_starts(file, "perf-") && pg_str_ends(file, ".map") && pg_is_digit(file.ptr[5])) {
        pg_edit_replace(module, start, module->len, PG_STR("perf.map"));
    } else if (pg_str_starts(file, "jitted-") && pg_str_ends(file, ".so")) {
        pg_edit_replace(module, start, module->len, PG_STR("jitted.so"));
    } else if (pg_str_starts(file, "ld-linux")) {
        pg_edit_replace(module, start, module->len, PG_STR("ld.so"));
    } else if (pg_str_ends(stem, ".so") && pg_char_at(file, stem.len) == '.') {
        pg_edit_cut(module, start + stem.len, module->len);
    } else if (pg_str_cut_suffix(&file, ".dylib")) {
        size_t dot = pg_skip_back(file, file.len, is_version_character);
        while (dot < file.len && file.ptr[dot] != '.') /* the 3 of libsqlite3.0.dylib is part of its name */
            dot++;
        pg_edit_cut(module, start + dot, start + file.len);
    }
}

static struct pg_change turn_slash(struct pg_str rest)
{
    (void)rest;
    return (struct pg_change){0, 1, "/"};
}

void pg_names_module(struct pg_edit *module)
{
    struct pg_str s = pg_edit_view(module);
    unsigned marks = pg_marks_of(s);
    pg_str_cut_suffix(&s, " (deleted)");
    if (pg_str_cut_prefix(&s, "file://") && pg_char_at(s, 0) == '/' && pg_char_at(s, 2) == ':')
        s = pg_str_from(s, 1); /* a Windows drive */
    if (s.len < module->len)
        pg_edit_keep(module, "", s, "");
    if (marks & PG_HAS_BACKSLASH)
        pg_edit_at(module, "\\", turn_slash);
    if (marks & (PG_HAS_DIGIT | PG_HAS_DASH))
        tidy_file_name(module);
    if (marks & PG_HAS_DASH)
        pg_edit_at(module, "-", drop_after_dash);
    if (!(marks & PG_HAS_DIGIT))
        return;
    if (marks & PG_HAS_AT)
        pg_edit_at(module, "@", drop_package_version);
    s = pg_edit_view(module);
    if (pg_str_ends(s, "js") || pg_str_ends(s, ".wasm"))
        pg_edit_at(module, ".", drop_hash);
    if (pg_str_ends(s, ".rs"))
        pg_edit_after(module, "/rustc/", drop_commit);
    pg_edit_after(module, "ython", drop_python_version);
    pg_edit_after(module, "ykernel_", drop_number);
    if (marks & PG_HAS_DASH)
        pg_edit_after(module, "-build", drop_number); /* the folder of `go run` and `go test` */
}

bool pg_names_may_be_jit(struct pg_str module)
{
    return module.len == 0 || pg_is_listed(pg_str_base_name(module), "[jit] perf.map jitted.so ");
}
