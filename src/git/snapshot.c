#include "git/snapshot.h"

#include "base/hash.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return pg_hash(text, strlen(text), seed);
}

/* Any variable may bear on a build, except those that only tell one shell or terminal from another. */
static bool bears_on_builds(const char *variable)
{
    static const char *const patterns[] = {"_=*",     "PWD=*",     "OLDPWD=*",  "SHLVL=*",    "COLUMNS=*",
                                           "LINES=*", "TERM[=_]*", "TMUX[=_]*", "WINDOWID=*", "SSH_*"};
    for (size_t i = 0; i < PG_COUNT(patterns); i++)
        if (fnmatch(patterns[i], variable, 0) == 0)
            return false;
    return true;
}

/* To install or update a compiler changes a folder on PATH. */
static uint64_t hash_environment(void)
{
    uint64_t hash = 0;
    for (char **variable = environ; *variable; variable++)
        hash += bears_on_builds(*variable) ? hash_text(*variable, 0) : 0;
    const char *path = getenv("PATH");
    for (struct pg_str rest = pg_str_of(path ? path : ""); rest.len > 0;) {
        struct pg_str entry = pg_str_take_until(&rest, ':');
        char folder[PATH_MAX];
        struct stat status;
        snprintf(folder, sizeof folder, "%.*s", (int)entry.len, entry.ptr);
        if (folder[0] == '/' && stat(folder, &status) == 0)
            hash = pg_hash(&status.st_mtim, sizeof status.st_mtim, hash);
    }
    return hash;
}

bool pg_snapshot_take(struct pg_git *git, const struct pg_cache *cache, const struct pg_sources *sources,
                      const char *recipe, struct pg_snapshot *snapshot)
{
    const struct pg_sources_part *parts = sources->parts.items;
    uint64_t key = hash_text(recipe, hash_environment());
    for (const struct pg_sources_part *part = parts; part < parts + sources->parts.count; part++)
        key = hash_text(part->tree, hash_text(part->commit, hash_text(part->repository.objects, key)));
    /* A working tree replaces its last snapshot. That keeps its path, by which ccache and Go find their own caches. */
    uint64_t family = sources->scratch ? hash_text(recipe, hash_text(parts->repository.top, 0)) : 0;
    if (!pg_slot_take(git->arena, cache, key, family, &snapshot->slot, git->err))
        return false;
    /* One level down, so that a build in ../build stays apart from the other side's. */
    snapshot->root = pg_git_printf(git, "%s/tree", snapshot->slot.folder);
    return !git->failed && (snapshot->slot.kept || pg_sources_write(git, sources, snapshot->root));
}
