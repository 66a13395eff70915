#include "config/search.h"

#include "base/str.h"
#include "config/policy.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

/* In another letter case, hidden, or with the extension that an editor added. A copy such as .bak is meant to rest. */
static bool is_misnamed(struct pg_str name)
{
    static const char *const endings[] = {".ini", ".ini.txt", ".ini.ini", ".txt.ini", ".cfg", ".conf"};
    const size_t stem = strlen("profgate");
    name = pg_str_trim(name);
    pg_str_cut_prefix(&name, ".");
    if (name.len < stem || !pg_str_is_nocase(pg_str_slice(name, 0, stem), "profgate"))
        return false;
    for (size_t i = 0; i < PG_COUNT(endings); i++)
        if (pg_str_is_nocase(pg_str_from(name, stem), endings[i]))
            return true;
    return false;
}

static bool check_names(const char *folder, struct pg_error *err)
{
    DIR *dir = opendir(*folder ? folder : ".");
    if (!dir)
        return errno != ENOMEM || pg_fail_memory(err);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(dir)) != NULL;)
        ok = !is_misnamed(pg_str_of(entry->d_name)) ||
             pg_fail(err, NULL, 0, "rename it to " PG_POLICY_FILE ", or name a policy with --config",
                     "%s%s looks like the policy, but is not called so", folder, entry->d_name);
    closedir(dir);
    return ok;
}

/* No further folder lies above: `folder` is the top of a git checkout, or of the file system. */
static bool is_top(const char *folder, const char *git, const char *parent)
{
    struct stat here, above;
    return lstat(git, &here) == 0 || stat(*folder ? folder : ".", &here) != 0 || stat(parent, &above) != 0 ||
           (here.st_dev == above.st_dev && here.st_ino == above.st_ino);
}

bool pg_find_policy(struct pg_arena *arena, const char **path, struct pg_error *err)
{
    for (const char *folder = "";;) {
        const char *git = pg_arena_printf(arena, "%s.git", folder), *parent = pg_arena_printf(arena, "%s../", folder);
        *path = pg_arena_printf(arena, "%s" PG_POLICY_FILE, folder);
        if (!*path || !git || !parent)
            return pg_fail_memory(err);
        struct stat status;
        if (lstat(*path, &status) == 0) /* a broken link is an error, not a quiet return to the defaults */
            return true;
        if (!check_names(folder, err))
            return false;
        if (is_top(folder, git, parent)) {
            *path = NULL;
            return true;
        }
        folder = parent;
    }
}
