#include "git/checkout.h"

#include <limits.h>
#include <stdlib.h>

/* NULL if it is empty too, as GitHub leaves those that do not apply. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static const char *after(const char *text, const char *prefix)
{
    return text && pg_str_starts(pg_str_of(text), prefix) ? text + strlen(prefix) : NULL;
}

const char *pg_ci_commit(void)
{
    return either(variable("GITHUB_SHA"), variable("CI_COMMIT_SHA"));
}

/* Not GITHUB_REF_NAME or CI_COMMIT_REF_NAME, which may be "12/merge" or a tag. */
static const char *ci_branch(void)
{
    const char *source = either(variable("GITHUB_HEAD_REF"), variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"));
    return either(source, either(after(variable("GITHUB_REF"), "refs/heads/"), variable("CI_COMMIT_BRANCH")));
}

bool pg_is_trial_merge(const char *commit)
{
    const char *pull = after(variable("GITHUB_REF"), "refs/pull/"), *event = variable("CI_MERGE_REQUEST_EVENT_TYPE");
    return same(commit, pg_ci_commit()) &&
           ((pull && pg_str_ends(pg_str_of(pull), "/merge")) || same(event, "merged_result"));
}

const char *pg_branch_of(struct pg_git *git, const char *hash)
{
    const char *head = hash ? pg_git_commit(git, "HEAD") : NULL;
    if (head && !same(head, hash) && !same(hash, pg_ci_commit()) && pg_git_distance(git, hash, head) == PG_NOT_FOUND)
        return "";
    const char *checked_out = after(pg_git_ask(git, "symbolic-ref", "--quiet", "HEAD"), "refs/heads/");
    return either(checked_out, either(ci_branch(), ""));
}

pg_instant pg_time_of(struct pg_git *git, const char *commit, const char *hash)
{
    const char *line = hash ? pg_git_ask(git, "rev-list", "--max-count=1", "--timestamp", hash, "--") : NULL;
    const char *from_ci = same(commit, variable("CI_COMMIT_SHA")) ? variable("CI_COMMIT_TIMESTAMP") : NULL;
    struct pg_str words = pg_str_of(either(line, ""));
    uint64_t seconds;
    pg_instant instant;
    if (pg_parse_u64(pg_str_take_word(&words), &seconds) && seconds <= PG_LAST_INSTANT / PG_SECOND)
        return (pg_instant)seconds * PG_SECOND;
    return from_ci && pg_instant_parse(pg_str_of(from_ci), &instant) ? instant : pg_instant_now();
}

/* `path` is relative to `top`, which is absolute and has no links in it. */
static bool is_ignored(struct pg_git *git, const char *top, struct pg_str path, const struct pg_paths *ignored)
{
    const char *whole = pg_git_printf(git, "%s/%.*s/", top, (int)path.len, path.ptr);
    char real[PATH_MAX];
    for (size_t i = 0; i < ignored->count; i++)
        if (realpath(ignored->items[i], real) && strlen(real) > strlen(top) && pg_str_starts(pg_str_of(whole), real) &&
            whole[strlen(real)] == '/')
            return true;
    return false;
}

const char *pg_find_edit(struct pg_git *git, const struct pg_paths *ignored)
{
    enum { STATUS_BYTES = 3 };
    struct pg_str entries;
    const char *top = pg_git_ask(git, "rev-parse", "--show-toplevel");
    if (!top || !pg_git_read(git,
                             (const char *const[]){"--no-optional-locks", "status", "--porcelain", "-z", "--no-renames",
                                                   "--untracked-files=no", "--ignore-submodules=untracked", NULL},
                             &entries))
        return NULL;
    while (entries.len > STATUS_BYTES) {
        struct pg_str path = pg_str_from(pg_str_take_until(&entries, '\0'), STATUS_BYTES);
        if (!is_ignored(git, top, path, ignored))
            return path.ptr;
    }
    return NULL;
}

static const char *ci_target(void)
{
    return either(variable("GITHUB_BASE_REF"), variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"));
}

/* Either copy of a branch may be stale, so both count. */
struct tips {
    const char *remote, *local;
};

static bool find_tips(struct pg_git *git, const char *branch, struct tips *tips)
{
    tips->remote = pg_git_commit(git, pg_git_printf(git, "refs/remotes/origin/%s", branch));
    tips->local = pg_git_commit(git, branch);
    return tips->remote || tips->local;
}

const char *pg_guess_target(struct pg_git *git)
{
    struct tips tips;
    const char *target = either(ci_target(), variable("CI_DEFAULT_BRANCH"));
    if (!target)
        target = after(pg_git_ask(git, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"), "refs/remotes/origin/");
    if (!target)
        target = !find_tips(git, "main", &tips) && find_tips(git, "master", &tips) ? "master" : "main";
    return target;
}

/* Neither service fetches the target branch by default, but both tell where the request meets it. */
static const char *ci_merge_base(struct pg_git *git, const char *head)
{
    const char *told =
        either(variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    return pg_git_commit(git, pg_is_trial_merge(head) ? "HEAD^1" : told);
}

bool pg_find_merge_base(struct pg_git *git, const char *target, struct pg_merge_base *base)
{
    const char *head = pg_git_commit(git, "HEAD");
    if (!head)
        return !git->failed && pg_fail(git->err, NULL, 0, "run profgate in the repository, or use @latest",
                                       "@merge-base needs a git checkout (%s)",
                                       git->complaint[0] ? git->complaint : "the repository has no commit");
    struct tips tips;
    *base = (struct pg_merge_base){.target = target ? target : pg_guess_target(git)};
    bool fetched = find_tips(git, base->target, &tips);
    if (fetched)
        base->commit =
            pg_git_ask(git, "merge-base", head, either(tips.remote, tips.local), either(tips.local, tips.remote));
    if (!base->commit && same(base->target, ci_target()))
        base->commit = ci_merge_base(git, head);
    bool shallow = !base->commit && pg_git_is_shallow(git);
    if (base->commit || git->failed)
        return !git->failed;
    if (shallow && fetched)
        return pg_fail(git->err, NULL, 0, PG_SHALLOW_REMEDY, "this shallow clone does not reach the merge base with %s",
                       base->target);
    if (shallow)
        return pg_fail(git->err, NULL, 0, PG_SHALLOW_REMEDY "; fetch that branch too",
                       "this shallow clone lacks the target branch %s", base->target);
    if (fetched)
        return pg_fail(git->err, NULL, 0, "name the right branch with --target-branch", "HEAD and %s share no history",
                       base->target);
    return pg_fail(git->err, NULL, 0,
                   "fetch it (`git fetch origin BRANCH:BRANCH`), or name another with --target-branch",
                   "git does not know the target branch %s", base->target);
}
