#include "git/lineage.h"

#include "base/hash.h"
#include "git/checkout.h"

/* Lines read "COMMIT PARENT...". The commits are numbered by line, and `from` comes after them. */
bool pg_git_lineage(struct pg_git *git, const char *from, const char *to, struct pg_paths *commits)
{
    const char *listed = pg_git_ask(git, "rev-list", "--ancestry-path", "--parents", to, "--not", from, "--");
    if (!listed)
        return !git->failed &&
               pg_fail(git->err, NULL, 0, "`git fsck` may tell more", "git cannot list the commits up to %.*s (%s)",
                       PG_SHORT_COMMIT(to), git->complaint);
    struct pg_strings between = {0};
    PG_VEC(struct pg_str) parents = {0};
    for (struct pg_str rest = pg_str_of(listed), line; pg_str_take_line(&rest, &line);)
        if (pg_strings_intern(git->arena, &between, pg_str_take_word(&line)) == PG_NONE ||
            !PG_PUSH(git->arena, &parents, line))
            return pg_fail_memory(git->err);
    if (pg_strings_intern(git->arena, &between, pg_str_of(from)) == PG_NONE)
        return pg_fail_memory(git->err);
    *commits = (struct pg_paths){0};
    for (uint32_t id = pg_strings_find(&between, pg_str_of(to)); id != PG_NONE;) {
        if (!PG_PUSH(git->arena, commits, between.list.items[id].ptr))
            return pg_fail_memory(git->err);
        struct pg_str rest = id < parents.count ? parents.items[id] : PG_STR("");
        for (id = PG_NONE; id == PG_NONE && rest.len > 0;)
            id = pg_strings_find(&between, pg_str_take_word(&rest));
    }
    for (size_t i = 0; i < commits->count / 2; i++) {
        const char *newer = commits->items[i];
        commits->items[i] = commits->items[commits->count - 1 - i];
        commits->items[commits->count - 1 - i] = newer;
    }
    return true;
}

bool pg_git_range(struct pg_git *git, const char *range, struct pg_paths *commits)
{
    const char *listed = pg_git_commit(git, range);
    if (!listed && range[0] != '-' && (strstr(range, "..") || strchr(range, '^')))
        listed = pg_git_ask(git, "rev-list", "--first-parent", "--reverse", range, "--");
    if (!listed)
        return !git->failed &&
               pg_fail(git->err, NULL, 0,
                       pg_git_is_shallow(git) ? PG_SHALLOW_REMEDY : "write it like HEAD, v1.2..main or HEAD~20..HEAD",
                       "git knows no commit or range \"%s\"", range);
    *commits = (struct pg_paths){0};
    for (struct pg_str rest = pg_str_of(listed), line; pg_str_take_line(&rest, &line);)
        if (!PG_PUSH(git->arena, commits, pg_git_printf(git, "%.*s", (int)line.len, line.ptr)))
            return pg_fail_memory(git->err);
    return !git->failed;
}

const char *pg_git_subject(struct pg_git *git, const char *commit)
{
    const char *subject =
        pg_git_ask(git, "log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%s", commit, "--");
    return subject ? subject : "";
}
