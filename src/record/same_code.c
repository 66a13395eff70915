#include "record/same_code.h"

#include "base/folder.h"
#include "model/redact.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum origin {
    ELSEWHERE, /* the system, or a dependency */
    OWN,
    BORROWED, /* from the original tree, and the side has nothing in its place */
    WRONG,
};

/* Removes the folder from the start of a profile's path. */
static bool cut_folder(struct pg_str *path, const char *folder)
{
    char prefix[PATH_MAX];
    if (!folder || snprintf(prefix, sizeof prefix, "%s/", folder) >= (int)sizeof prefix)
        return false;
    prefix[pg_redact(prefix, strlen(prefix))] = '\0';
    return pg_str_cut_prefix(path, prefix);
}

/* Removes all up to the last folder that packages are installed into. */
static bool cut_installation(struct pg_str *path)
{
    static const char *const folders[] = {"site-packages/", "dist-packages/", "node_modules/"};
    size_t length = path->len;
    for (size_t i = 0; i < PG_COUNT(folders); i++)
        for (size_t at; (at = pg_str_find(*path, folders[i])) != PG_NOT_FOUND;)
            *path = pg_str_from(*path, at + strlen(folders[i]));
    return path->len < length;
}

static bool find_in(const char *tree, const char *within, struct pg_str name, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s%.*s", tree, within, (int)name.len, name.ptr) < PATH_MAX &&
           access(path, F_OK) == 0;
}

static enum origin origin_of(const struct pg_benchmark *benchmark, size_t side, struct pg_str path)
{
    const char *tree = benchmark->trees[side];
    char own[PATH_MAX], original[PATH_MAX];
    pg_str_cut_prefix(&path, "file://");
    if (!pg_str_starts(path, "/") && !pg_str_starts(path, "~/"))
        return path.len > 0 && find_in(benchmark->folders[side] ? benchmark->folders[side] : tree, "", path, own)
                   ? OWN
                   : ELSEWHERE;
    if (cut_folder(&path, tree))
        return OWN;
    if (cut_folder(&path, benchmark->trees[1 - side]))
        return WRONG;
    if (cut_installation(&path))
        return pg_str_contains(path, "/") && (find_in(tree, "", path, own) || find_in(tree, "src/", path, own))
                   ? WRONG
                   : ELSEWHERE;
    if (!cut_folder(&path, benchmark->original))
        return ELSEWHERE;
    bool has_own = find_in(tree, "", path, own) && find_in(benchmark->original, "", path, original) &&
                   !pg_is_same_file(own, original);
    return has_own ? WRONG : BORROWED;
}

bool pg_check_own_code(const struct pg_benchmark *benchmark, size_t side, const struct pg_profile *run,
                       struct pg_error *err)
{
    const char *found[WRONG + 1] = {0}, *last = "";
    for (size_t s = 0; benchmark->trees[side] && s < run->symbol_count; s++) {
        const char *module = run->symbols[s].module;
        if (strcmp(module, last) != 0)
            found[origin_of(benchmark, side, pg_str_of(module))] = module;
        last = module;
    }
    const char *wrong = found[WRONG] || found[OWN] ? found[WRONG] : found[BORROWED];
    return !wrong || pg_fail(err, NULL, 0,
                             "use paths relative to the repository; instead of an installed package, set PYTHONPATH, "
                             "or let `build` install it within the side's folder",
                             "both sides run the same code: the %s ran %.500s, which is not its own copy",
                             pg_recorded_side_name(side), wrong);
}
