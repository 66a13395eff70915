#include "git/repository.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *take_line(struct pg_git *git, struct pg_str *lines)
{
    struct pg_str line = pg_str_take_until(lines, '\n');
    return pg_git_printf(git, "%.*s", (int)line.len, line.ptr);
}

static bool locate(struct pg_git *git, struct pg_repository *repository)
{
    const char *answer = pg_git_ask(git, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir",
                                    "--git-path", "objects", "--git-path", "index", "--show-object-format");
    if (!answer || answer[0] != '/')
        return false;
    struct pg_str lines = pg_str_of(answer);
    repository->git_dir = take_line(git, &lines);
    repository->common_dir = take_line(git, &lines);
    repository->objects = take_line(git, &lines);
    repository->index = take_line(git, &lines);
    repository->hash_name = take_line(git, &lines);
    return !git->failed;
}

/* Settings given with `git -c` stay, as they do when git enters a submodule. */
static bool forget_location(struct pg_git *git)
{
    const char *names = pg_git_ask(git, "rev-parse", "--local-env-vars");
    for (struct pg_str rest = pg_str_of(names ? names : ""); rest.len > 0;) {
        const char *name = take_line(git, &rest);
        if (!pg_str_starts(pg_str_of(name), "GIT_CONFIG_"))
            unsetenv(name);
    }
    return !git->failed;
}

bool pg_repository_open(struct pg_git *git, struct pg_repository *repository)
{
    *repository = (struct pg_repository){.top = pg_git_ask(git, "rev-parse", "--show-toplevel")};
    if (!repository->top)
        return !git->failed &&
               pg_fail(git->err, NULL, 0, "run it in a git checkout, or compare two folders with `profgate run`",
                       "this command needs git and a working tree (%s)", git->complaint);
    if (!locate(git, repository))
        return !git->failed && pg_fail(git->err, NULL, 0, "install git 2.31 or later",
                                       "git cannot say where the parts of this repository are");
    const char *const words[] = {"git", "--git-dir", repository->git_dir, "--work-tree", repository->top, NULL};
    return forget_location(git) && pg_git_launch_as(git, words);
}

/* What .gitmodules calls it. Entries read "submodule.NAME.path\nPATH\0". */
static const char *submodule_name(struct pg_git *git, const char *tree, const char *path)
{
    struct pg_str entries;
    const char *blob = pg_git_printf(git, "%s:.gitmodules", tree);
    if (!pg_git_read(git, (const char *const[]){"config", "-z", "--blob", blob, "--list", NULL}, &entries))
        return path;
    while (entries.len > 0) {
        struct pg_str value = pg_str_take_until(&entries, '\0'), key = pg_str_take_until(&value, '\n');
        if (pg_str_is(value, path) && pg_str_cut_prefix(&key, "submodule.") && pg_str_cut_suffix(&key, ".path"))
            return pg_git_printf(git, "%.*s", (int)key.len, key.ptr);
    }
    return path;
}

/* The submodule's own idea of its working tree may be a folder that is gone, so it is given one. */
static bool open_at(struct pg_git *git, const char *git_dir, struct pg_repository *repository)
{
    struct pg_git inner = *git;
    const char *const words[] = {"git", "--git-dir", git_dir, "--work-tree", "/", NULL};
    inner.launch = words;
    bool found = access(git_dir, F_OK) == 0 && locate(&inner, repository);
    git->failed |= inner.failed;
    return found;
}

bool pg_submodule_open(struct pg_git *git, const struct pg_repository *parent, const char *tree, const char *path,
                       struct pg_repository *submodule)
{
    submodule->top = parent->top ? pg_git_printf(git, "%s/%s", parent->top, path) : NULL;
    if (submodule->top && open_at(git, pg_git_printf(git, "%s/.git", submodule->top), submodule))
        return true;
    submodule->top = NULL;
    const char *name = submodule_name(git, tree, path);
    return open_at(git, pg_git_printf(git, "%s/modules/%s", parent->git_dir, name), submodule) ||
           open_at(git, pg_git_printf(git, "%s/modules/%s", parent->common_dir, name), submodule);
}

const char *pg_repository_prefix(struct pg_git *git, const struct pg_repository *repository, const char *folder)
{
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return NULL;
    struct pg_str rest = pg_str_of(pg_git_printf(git, "%s/", real));
    return pg_str_cut_prefix(&rest, repository->top) && pg_str_cut_prefix(&rest, "/") ? rest.ptr : NULL;
}
