#include "git/changes.h"

#include "base/process.h"

struct patch {
    struct pg_arena *arena;
    const char *base, *head;
    struct pg_changed_file file;
    struct pg_changes *changes;
};

/* Git puts an unusual name in quotes, with the escapes of C, and a tab after one that has a blank. */
static const char *unquote(struct pg_arena *arena, struct pg_str text)
{
    static const char letters[] = "abtnvfr", meanings[] = "\a\b\t\n\v\f\r";
    pg_str_cut_suffix(&text, "\t");
    bool quoted = pg_str_cut_prefix(&text, "\"") && pg_str_cut_suffix(&text, "\"");
    char *name = PG_NEW(arena, char, text.len + 1), *end = name;
    for (size_t i = 0; name && i < text.len; i++) {
        const char *at = text.ptr + i;
        if (!quoted || *at != '\\' || i + 1 == text.len) {
            *end++ = *at;
        } else if (pg_is_digit(at[1]) && i + 3 < text.len) {
            *end++ = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
            i += 3;
        } else {
            const char *letter = strchr(letters, at[1]);
            *end++ = *(letter ? meanings + (letter - letters) : at + 1);
            i++;
        }
    }
    return name;
}

/* NULL for /dev/null, and for a file of git's own. */
static const char *path_within(struct patch *p, struct pg_str text, const char *prefix, const char *folder)
{
    const char *name = unquote(p->arena, text);
    struct pg_str path = pg_str_of(name ? name : "");
    bool inside = pg_str_cut_prefix(&path, prefix) && pg_str_cut_prefix(&path, folder) && pg_str_starts(path, "/");
    return inside && !pg_str_contains(path, "/.git/") ? path.ptr + 1 : NULL;
}

/* "12,3", or "12" for one line. An empty range is given by the line before it. */
static bool parse_range(struct pg_str text, const char *sign, uint32_t *first, uint32_t *count)
{
    uint64_t start = 0, length = 1;
    if (!pg_str_cut_prefix(&text, sign) || !pg_parse_u64(pg_str_take_until(&text, ','), &start) ||
        (text.len > 0 && !pg_parse_u64(text, &length)) || start >= INT32_MAX || length >= INT32_MAX)
        return false;
    *first = (uint32_t)start + (length == 0);
    *count = (uint32_t)length;
    return true;
}

/* Goes by the lines themselves, since GIT_DIFF_OPTS can add context whatever the options say. */
static bool read_hunk(struct patch *p, struct pg_hunk whole, struct pg_str *rest)
{
    struct pg_hunk hunk = {.base = whole.base, .head = whole.head};
    for (bool more = true; more;) {
        more = rest->len > 0 && (hunk.base + hunk.base_count < whole.base + whole.base_count ||
                                 hunk.head + hunk.head_count < whole.head + whole.head_count);
        struct pg_str line = more ? pg_str_take_until(rest, '\n') : PG_STR(" ");
        hunk.base_count += pg_str_starts(line, "-");
        hunk.head_count += pg_str_starts(line, "+");
        if (line.len > 0 && line.ptr[0] != ' ')
            continue;
        if (hunk.base_count + hunk.head_count > 0 && !PG_PUSH(p->arena, &p->file.hunks, hunk))
            return false;
        hunk = (struct pg_hunk){.base = hunk.base + hunk.base_count + 1, .head = hunk.head + hunk.head_count + 1};
    }
    return true;
}

static bool end_file(struct patch *p)
{
    struct pg_changed_file file = p->file;
    p->file = (struct pg_changed_file){0};
    return (!file.base && !file.head) || PG_PUSH(p->arena, p->changes, file);
}

static bool read_patch(struct patch *p, struct pg_str rest)
{
    bool ok = true;
    while (ok && rest.len > 0) {
        struct pg_str line = pg_str_take_until(&rest, '\n');
        struct pg_hunk hunk;
        if (pg_str_starts(line, "diff --git "))
            ok = end_file(p);
        else if (pg_str_cut_prefix(&line, "rename from "))
            p->file.base = path_within(p, line, "", p->base);
        else if (pg_str_cut_prefix(&line, "rename to "))
            p->file.head = path_within(p, line, "", p->head);
        else if (pg_str_cut_prefix(&line, "--- "))
            p->file.base = path_within(p, line, "a", p->base);
        else if (pg_str_cut_prefix(&line, "+++ "))
            p->file.head = path_within(p, line, "b", p->head);
        else if (pg_str_cut_prefix(&line, "@@ ") &&
                 parse_range(pg_str_take_word(&line), "-", &hunk.base, &hunk.base_count) &&
                 parse_range(pg_str_take_word(&line), "+", &hunk.head, &hunk.head_count))
            ok = read_hunk(p, hunk, &rest);
    }
    return ok && end_file(p) && !p->arena->failed;
}

/* The options undo whatever the user's configuration could change. A build leaves large files that are no source, and
 * the threshold makes git take them for binary. */
bool pg_changes_between(struct pg_arena *arena, const char *base, const char *head, struct pg_changes *changes,
                        struct pg_error *err)
{
    /* clang-format off */
    const char *const argv[] = {
        "git", "-C", "/", "-c", "core.bigFileThreshold=16m", "diff", "--no-index", "--unified=0", "--find-renames",
        "--diff-algorithm=histogram", "--ignore-cr-at-eol", "--no-color", "--no-ext-diff", "--no-textconv",
        "--src-prefix=a/", "--dst-prefix=b/", "-O/dev/null", "--", base, head, NULL};
    /* clang-format on */
    struct pg_process_result result;
    *changes = (struct pg_changes){0};
    if (!pg_process_run(arena, argv, &result, err))
        return false;
    if (result.status > 1 || (result.status == 1 && result.output.len == 0 && result.last_message.len > 0))
        return pg_fail(err, head, 0, "check that both folders can be read", "git cannot compare it with %s (%s)", base,
                       result.last_message.ptr);
    return read_patch(&(struct patch){arena, base, head, .changes = changes}, result.output) || pg_fail_memory(err);
}

uint32_t pg_line_in_head(const struct pg_changed_file *file, uint32_t line)
{
    size_t low = 0, high = file->hunks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->hunks.items[middle].base <= line)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return line;
    struct pg_hunk hunk = file->hunks.items[low - 1];
    uint32_t into = line - hunk.base;
    if (into >= hunk.base_count)
        return hunk.head + hunk.head_count + (into - hunk.base_count);
    if (hunk.head_count == 0)
        return 0;
    return hunk.head + (into < hunk.head_count ? into : hunk.head_count - 1);
}
