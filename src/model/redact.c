#include "model/redact.h"

#include "base/str.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* The length of the start of `s` that has none of `stops`. */
static size_t span_until(struct pg_str s, const char *stops)
{
    size_t length = 0;
    while (length < s.len && !strchr(stops, s.ptr[length]))
        length++;
    return length;
}

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

/* Removes a separator and `name`, if another separator follows. */
static inline bool cut_folder(struct pg_str *s, const char *name)
{
    size_t end = 1 + strlen(name);
    if (s->len <= end || !is_separator(s->ptr[0]) || !is_separator(s->ptr[end]) ||
        !pg_str_starts(pg_str_from(*s, 1), name))
        return false;
    *s = pg_str_from(*s, end);
    return true;
}

static inline bool cut_root_home(struct pg_str *s)
{
    return cut_folder(s, "root");
}

static inline bool cut_homes(struct pg_str *s)
{
    return cut_folder(s, "home") || cut_folder(s, "Users");
}

/* Of the home folder that `path` starts with, less the separator after it; or 0. */
static size_t home_length(struct pg_str path)
{
    struct pg_str s = path;
    size_t drive = s.ptr[0] == '/'; /* a URL has /C:/Users */
    if (s.len > drive + 1 && pg_is_letter(s.ptr[drive]) && s.ptr[drive + 1] == ':')
        s = pg_str_from(s, drive + 2);
    else if (pg_str_starts(s, "/mnt/") && s.len > strlen("/mnt/c")) /* a drive under WSL */
        s = pg_str_from(s, strlen("/mnt/c"));
    else if (cut_root_home(&s))
        return path.len - s.len;
    else if (!cut_folder(&s, "var"))
        cut_folder(&s, "usr");
    if (!cut_homes(&s))
        return 0;
    size_t user = 1 + span_until(pg_str_from(s, 1), "/\\");
    return user < s.len ? path.len - s.len + user : 0;
}

/* Of the "user:password@" that `s` starts with, or 0. */
static size_t credentials_length(struct pg_str s)
{
    s.len = span_until(s, "/?# ");
    size_t at = pg_str_find_last(s, '@');
    return at == PG_NOT_FOUND || at == 0 ? 0 : at + 1;
}

/* A frame such as "draw (https://host/a.js?v=1:3:9)" goes on after the query. */
static size_t query_length(struct pg_str word)
{
    pg_str_cut_suffix(&word, ")");
    for (int part = 0; part < 2; part++) {
        size_t colon = pg_str_find_last(word, ':');
        if (colon != PG_NOT_FOUND && pg_str_all_digits(pg_str_from(word, colon + 1)))
            word.len = colon;
    }
    return word.len;
}

static bool can_start_path(struct pg_str before)
{
    if (before.len == 0)
        return true;
    char last = before.ptr[before.len - 1];
    return last == '/' ? pg_str_ends(before, "file://") : !pg_is_letter(last) && strchr(" (:=\"'<[@", last);
}

/* Java's and Go's names are full of slashes, so this is a quick test for what the rules need: a home folder, or a slash
 * and the mark of credentials or a query. */
static bool may_hold_secret(struct pg_str s)
{
    bool slash = false;
    for (const char *separator = "/\\"; *separator; separator++) {
        for (size_t at = 0, next; (next = pg_str_find_char(pg_str_from(s, at), *separator)) != PG_NOT_FOUND;) {
            struct pg_str rest = pg_str_from(s, at + next);
            if (cut_homes(&rest) || cut_root_home(&rest))
                return true;
            at += next + 1;
            slash = true;
        }
    }
    return slash && (memchr(s.ptr, '@', s.len) || memchr(s.ptr, '?', s.len) || memchr(s.ptr, '#', s.len));
}

size_t pg_redact(char *text, size_t length)
{
    if (!may_hold_secret((struct pg_str){text, length}))
        return length;
    enum { WORD, PATH, URL } within = WORD;
    size_t kept = 0;
    for (struct pg_str rest = {text, length}; rest.len > 0;) {
        char c = rest.ptr[0];
        size_t keep = 1, drop = 0;
        if (c == ' ') {
            within = WORD;
        } else if (c == ':' && pg_str_starts(rest, "://")) {
            within = URL;
            keep = strlen("://");
            drop = credentials_length(pg_str_from(rest, keep));
        } else if ((c == '?' && within != WORD) || (c == '#' && within == URL)) {
            struct pg_str query = pg_str_slice(rest, 0, span_until(rest, " \""));
            bool secret = within == URL || pg_str_contains(query, "="); /* Ruby's lib/a.rb:empty? is none */
            keep = secret ? 0 : query.len;
            drop = secret ? query_length(query) : 0;
        } else if (is_separator(c) || (rest.len > 1 && rest.ptr[1] == ':')) {
            size_t home = can_start_path((struct pg_str){text, kept}) ? home_length(rest) : 0;
            within = within == WORD && is_separator(c) ? PATH : within;
            if (home > 0) {
                c = '~';
                drop = home - 1;
            }
        }
        if (keep == 1)
            text[kept] = c;
        else
            memmove(text + kept, rest.ptr, keep);
        kept += keep;
        rest = pg_str_from(rest, keep + drop);
    }
    return kept;
}

/* The rest of `path`, which is empty or starts with a slash, if it lies in `folder`. The top folder holds nothing. */
static const char *below(const char *path, const char *folder)
{
    struct pg_str start = pg_str_of(folder ? folder : "");
    while (pg_str_cut_suffix(&start, "/"))
        continue;
    bool inside = start.len > 0 && strncmp(path, start.ptr, start.len) == 0 && strchr("/", path[start.len]);
    return inside ? path + start.len : NULL;
}

const char *pg_shown_path(struct pg_arena *arena, const char *path)
{
    char here[PATH_MAX];
    if (path[0] != '/')
        return path;
    size_t home = home_length(pg_str_of(path));
    const char *in_home = home > 0 ? path + home : below(path, getenv("HOME"));
    if (!in_home)
        return path;
    const char *in_here = below(path, getcwd(here, sizeof here));
    if (!in_here || in_here < in_home)
        return pg_arena_printf(arena, "~%s", in_home);
    in_here += strspn(in_here, "/");
    return *in_here ? in_here : ".";
}
