/* All the files of one version of a project, submodules included: a commit, or the working tree as it is now.
 *
 * Both kinds are git trees and are written out by git, so line endings, filters such as LFS, and sparse checkouts treat
 * them alike. The user's files, index, objects and references are only read. */
#ifndef PG_GIT_SOURCES_H
#define PG_GIT_SOURCES_H

#include "base/folder.h"
#include "git/repository.h"

struct pg_sources_part {
    struct pg_repository repository;
    const char *path;    /* from the project's top: "" or, for a submodule, ending with a slash */
    const char *commit;  /* of a working tree, its HEAD */
    const char *tree;    /* the hash of its files */
    const char *objects; /* NULL, or where the objects of uncommitted files are */
};

struct pg_sources {
    PG_VEC(struct pg_sources_part) parts; /* the project itself, and then each submodule after its parent */
    struct pg_paths unfetched;            /* submodules that stay empty, as they are in the user's tree */
    const char *scratch;                  /* NULL for a commit */
};

/* `commit` is a hash. */
bool pg_sources_of_commit(struct pg_git *git, const struct pg_repository *repository, const char *commit,
                          struct pg_sources *sources);

/* Tracked and untracked files, but not ignored ones. `scratch` is an empty folder, which must outlast the result. */
bool pg_sources_of_work(struct pg_git *git, const struct pg_repository *repository, const char *scratch,
                        struct pg_sources *sources);

/* Whether the project itself has a file or folder at `path`, which leads from its top. */
bool pg_sources_have(struct pg_git *git, const struct pg_sources *sources, const char *path);

/* The files of `work`, a working tree, that `commit` lacks. A file that was only renamed since is not among them. */
bool pg_sources_added_since(struct pg_git *git, const struct pg_sources *work, const char *commit,
                            struct pg_paths *paths);

/* Gives the sources of a commit these files of `work`: all of them, or with `replace` false those that they lack. */
bool pg_sources_take(struct pg_git *git, struct pg_sources *sources, const struct pg_sources *work,
                     const struct pg_paths *paths, bool replace);

bool pg_sources_same_files(const struct pg_sources *a, const struct pg_sources *b);

/* Makes `folder` a checkout with a repository of its own, which borrows the user's objects and has the tags, so that
 * a build can run `git describe`. */
bool pg_sources_write(struct pg_git *git, const struct pg_sources *sources, const char *folder);

#endif
