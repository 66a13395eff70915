#include "store/checkout.h"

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

static const char *ci_commit(void)
{
    return either(variable("GITHUB_SHA"), variable("CI_COMMIT_SHA"));
}

/* Not GITHUB_REF_NAME or CI_COMMIT_REF_NAME, which may be "12/merge" or a tag. */
static const char *ci_branch(void)
{
    const char *source = either(variable("GITHUB_HEAD_REF"), variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"));
    return either(source, either(after(variable("GITHUB_REF"), "refs/heads/"), variable("CI_COMMIT_BRANCH")));
}

/* A merge that the service made to test a pull request. Its first parent is the target branch. */
static bool is_trial_merge(const char *commit)
{
    const char *pull = after(variable("GITHUB_REF"), "refs/pull/"), *event = variable("CI_MERGE_REQUEST_EVENT_TYPE");
    return same(commit, ci_commit()) &&
           ((pull && pg_str_ends(pg_str_of(pull), "/merge")) || same(event, "merged_result"));
}

static const char *default_branch(struct pg_git *git, const char *hash)
{
    const char *head = hash ? pg_git_commit(git, "HEAD") : NULL;
    if (head && !same(head, hash) && !same(hash, ci_commit()) && pg_git_distance(git, hash, head) == PG_NOT_FOUND)
        return "";
    const char *checked_out = after(pg_git_ask(git, "symbolic-ref", "--quiet", "HEAD"), "refs/heads/");
    return either(checked_out, either(ci_branch(), ""));
}

static pg_instant default_time(struct pg_git *git, const char *commit, const char *hash)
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

bool pg_make_stamp(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_stamp_request *request,
                   struct pg_stamp *stamp, const char **warning, struct pg_error *err)
{
    struct pg_git git = {.arena = arena, .err = err};
    if (request->time && !pg_instant_parse(pg_str_of(request->time), &stamp->time))
        return pg_fail(err, NULL, 0, "write it like 2026-03-01T10:20:30Z or 2026-03-01", "--time \"%s\" is not a time",
                       request->time);
    const char *hash = pg_git_commit(&git, either(request->commit, "HEAD"));
    bool recorded = request->commit && pg_suite_entry(suite, request->commit);
    stamp->commit = recorded ? request->commit : either(hash, either(request->commit, ci_commit()));
    if (git.failed)
        return false;
    if (!stamp->commit)
        return pg_fail(err, NULL, 0, "name it with --commit", "cannot tell which commit this is (%s)",
                       git.complaint[0] ? git.complaint : "the repository has none yet");
    stamp->branch = request->branch ? request->branch : default_branch(&git, hash);
    if (!request->time)
        stamp->time = default_time(&git, stamp->commit, hash);
    *warning = is_trial_merge(stamp->commit) ? "this commit is the trial merge of a pull request, which will be on no "
                                               "branch, so @merge-base will never find it; record after the merge"
                                             : NULL;
    return !git.failed && (pg_this_machine(arena, &stamp->machine) || pg_fail_memory(err));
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

static const char *guess_target(struct pg_git *git)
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
    return pg_git_commit(git, is_trial_merge(head) ? "HEAD^1" : told);
}

bool pg_find_merge_base(struct pg_git *git, const char *target, struct pg_merge_base *base)
{
    const char *head = pg_git_commit(git, "HEAD");
    if (!head)
        return !git->failed && pg_fail(git->err, NULL, 0, "run profgate in the repository, or use @latest",
                                       "@merge-base needs a git checkout (%s)",
                                       git->complaint[0] ? git->complaint : "the repository has no commit");
    struct tips tips;
    *base = (struct pg_merge_base){.target = target ? target : guess_target(git)};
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
