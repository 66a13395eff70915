/* Where a repository keeps its parts, whether it is a plain clone, a linked worktree or a submodule. */
#ifndef PG_GIT_REPOSITORY_H
#define PG_GIT_REPOSITORY_H

#include "git/git.h"

/* The paths are absolute, and have no links in them. */
struct pg_repository {
    const char *top; /* NULL if it has no working tree */
    const char *git_dir, *common_dir, *objects, *index;
    const char *hash_name; /* "sha1" or "sha256" */
};

/* Opens the repository around the working folder, and points `git` at it.
 *
 * It then clears GIT_DIR and its like, as git sets them for a hook, from this process's environment. They would lead a
 * git command that is meant for a snapshot, a build's included, back to the user's repository. */
bool pg_repository_open(struct pg_git *git, struct pg_repository *repository);

/* Finds the repository of the submodule at `path` in `tree`, which `git` can read and which belongs to `parent`.
 * False if it was never fetched. */
bool pg_submodule_open(struct pg_git *git, const struct pg_repository *parent, const char *tree, const char *path,
                       struct pg_repository *submodule);

/* The path from the top to an existing `folder`, which is "" or ends with a slash. NULL if it lies outside. */
const char *pg_repository_prefix(struct pg_git *git, const struct pg_repository *repository, const char *folder);

#endif
