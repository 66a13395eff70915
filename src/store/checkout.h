/* What is checked out and where it is to be merged, from git and from the variables of GitHub and GitLab. */
#ifndef PG_STORE_CHECKOUT_H
#define PG_STORE_CHECKOUT_H

#include "git/git.h"
#include "store/store.h"

/* What the user said; NULL for each default. */
struct pg_stamp_request {
    const char *commit, *branch, *time;
};

/* `warning` is NULL, or something that the user should know about the commit. */
bool pg_make_stamp(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_stamp_request *request,
                   struct pg_stamp *stamp, const char **warning, struct pg_error *err);

struct pg_merge_base {
    const char *commit, *target;
};

#define PG_SHALLOW_REMEDY \
    "fetch the whole history: `git fetch --unshallow`, `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab"

/* Of HEAD and the branch `target`, which may be NULL for the CI's or the repository's own. */
bool pg_find_merge_base(struct pg_git *git, const char *target, struct pg_merge_base *base);

#endif
