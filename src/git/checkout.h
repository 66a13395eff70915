/* What is checked out and where it is to be merged, from git and from the variables of GitHub and GitLab. */
#ifndef PG_GIT_CHECKOUT_H
#define PG_GIT_CHECKOUT_H

#include "base/folder.h"
#include "base/instant.h"
#include "git/git.h"

/* The commit that the CI service is testing, or NULL. */
const char *pg_ci_commit(void);

/* A merge that the service made to test a pull request. Its first parent is the target branch. */
bool pg_is_trial_merge(const char *commit);

/* These two take the commit's hash, or NULL if git does not know it. The branch is "" if unknown; the time is then now.
 */
const char *pg_branch_of(struct pg_git *git, const char *hash);
pg_instant pg_time_of(struct pg_git *git, const char *commit, const char *hash);

/* A tracked file that differs from HEAD, by its path in the repository, or NULL. Those in `ignored`, which lists files
 * and folders, do not count. Leaves the index alone. */
const char *pg_find_edit(struct pg_git *git, const struct pg_paths *ignored);

/* The branch that changes are merged into: the CI's, or the repository's own. Never NULL. */
const char *pg_guess_target(struct pg_git *git);

struct pg_merge_base {
    const char *commit, *target;
};

#define PG_SHALLOW_REMEDY \
    "fetch the whole history: `git fetch --unshallow`, `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab"

/* Of HEAD and the branch `target`, which may be NULL for pg_guess_target. */
bool pg_find_merge_base(struct pg_git *git, const char *target, struct pg_merge_base *base);

#endif
