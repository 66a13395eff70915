#include "record/folder.h"

#include "base/instant.h"
#include "base/output.h"
#include "model/redact.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_PARENT "profgate-runs"

/* Makes NAME, or if that is taken NAME-2, NAME-3 and so on. */
static bool make_fresh(struct pg_arena *arena, const char *parent, const char *name, const char **path,
                       struct pg_error *err)
{
    for (size_t number = 1;; number++) {
        *path = number == 1 ? pg_arena_printf(arena, "%s/%s", parent, name)
                            : pg_arena_printf(arena, "%s/%s-%zu", parent, name, number);
        if (!*path)
            return pg_fail_memory(err);
        if (mkdir(*path, 0777) == 0)
            return true;
        if (errno != EEXIST)
            return pg_fail_errno(err, *path, "create the folder");
    }
}

static bool make_usual_root(struct pg_arena *arena, const char **root, struct pg_error *err)
{
    if (mkdir(USUAL_PARENT, 0777) == 0) {
        struct pg_output out;
        if (!pg_output_to_file(&out, arena, USUAL_PARENT "/.gitignore", err))
            return false;
        pg_puts(&out, "*\n");
        if (!pg_output_finish(&out, err))
            return false;
    } else if (errno != EEXIST) {
        return pg_fail(err, USUAL_PARENT, 0, "name another place for the runs with --out-dir",
                       "cannot create the folder: %s", strerror(errno));
    }
    pg_instant now = pg_instant_now();
    return make_fresh(arena, USUAL_PARENT, pg_instant_compact(now - now % PG_SECOND).text, root, err);
}

static bool make_root(struct pg_arena *arena, const char *wanted, const char **root, struct pg_error *err)
{
    if (!wanted)
        return make_usual_root(arena, root, err);
    struct pg_str name = pg_str_of(wanted);
    while (name.len > 1 && pg_str_cut_suffix(&name, "/"))
        continue;
    if (name.len == 0)
        return pg_fail(err, NULL, 0, NULL, "--out-dir needs the name of a folder");
    *root = pg_arena_strndup(arena, name.ptr, name.len);
    return (*root || pg_fail_memory(err)) && pg_make_folders(arena, *root, err);
}

static bool claim_side(struct pg_arena *arena, const char *root, const char *name, const char **side,
                       struct pg_error *err)
{
    const char *path = pg_arena_printf(arena, "%s/%s", root, name);
    if (!path)
        return pg_fail_memory(err);
    if (mkdir(path, 0777) != 0)
        return errno == EEXIST ? pg_fail(err, path, 0, "remove it, or give another --out-dir",
                                         "this exists already, and new runs must not mix with it")
                               : pg_fail_errno(err, path, "create the folder");
    *side = path;
    return true;
}

static bool make_work(struct pg_arena *arena, struct pg_run_folder *folder, struct pg_error *err)
{
    char absolute[PATH_MAX];
    if (!realpath(folder->root, absolute))
        return pg_fail_errno(err, folder->root, "find the folder");
    folder->rounds = pg_arena_printf(arena, "%s/" PG_ROUNDS_FILE, absolute);
    return (folder->rounds || pg_fail_memory(err)) && make_fresh(arena, absolute, "work", &folder->work, err);
}

static bool name_for_reports(struct pg_arena *arena, struct pg_run_folder *folder, struct pg_error *err)
{
    folder->shown_root = pg_shown_path(arena, folder->root);
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++)
        folder->shown_sides[s] = pg_shown_path(arena, folder->sides[s]);
    return !arena->failed || pg_fail_memory(err);
}

bool pg_run_folder_make(struct pg_arena *arena, const char *wanted, struct pg_run_folder *folder, struct pg_error *err)
{
    *folder = (struct pg_run_folder){0};
    bool ok = make_root(arena, wanted, &folder->root, err);
    for (size_t s = 0; ok && s < PG_RECORDED_SIDES; s++)
        ok = claim_side(arena, folder->root, pg_recorded_side_name(s), &folder->sides[s], err);
    ok = ok && make_work(arena, folder, err) && name_for_reports(arena, folder, err);
    if (!ok)
        pg_run_folder_give_up(folder);
    return ok;
}

bool pg_run_folder_divide(struct pg_arena *arena, const struct pg_run_folder *whole, const char *name,
                          struct pg_run_folder *part, struct pg_error *err)
{
    char *plain = pg_arena_strdup(arena, name);
    if (!plain)
        return pg_fail_memory(err);
    for (char *c = plain; *c; c++)
        if (!pg_is_letter(*c) && !pg_is_digit(*c) && *c != '_')
            *c = '-';
    const char *root;
    return make_fresh(arena, whole->root, plain, &root, err) && pg_run_folder_make(arena, root, part, err);
}

void pg_run_folder_give_up(const struct pg_run_folder *folder)
{
    for (size_t s = 0; s < PG_COUNT(folder->sides); s++)
        if (folder->sides[s])
            rmdir(folder->sides[s]);
}

bool pg_find_written(struct pg_arena *arena, const char *folder, const char **path, struct pg_error *err)
{
    struct pg_paths entries;
    if (!pg_list_folder(arena, folder, &entries, err))
        return false;
    *path = entries.count > 0 ? folder : NULL;
    for (size_t i = 0; i < entries.count; i++)
        if (entries.count == 1 || pg_str_ends(pg_str_of(entries.items[i]), "/" PG_OUT_NAME))
            *path = entries.items[i];
    if (!*path || !pg_is_folder(*path))
        return true;
    if (!pg_list_folder(arena, *path, &entries, err))
        return false;
    if (entries.count == 0)
        *path = NULL;
    return true;
}

static bool move(const char *from, const char *to, struct pg_error *err)
{
    return rename(from, to) == 0 || pg_fail_errno(err, to, "keep the run here");
}

/* Files are gathered under work/ first, so that the side never holds half a run. */
bool pg_keep_run(struct pg_arena *arena, const struct pg_run_folder *folder, size_t side, size_t round,
                 const struct pg_paths *files, const char **shown, struct pg_error *err)
{
    const char *whole = files->items[0];
    const char *path = pg_arena_printf(arena, "%s/%03zu", folder->sides[side], round);
    *shown = path ? pg_shown_path(arena, path) : NULL;
    if (!*shown)
        return pg_fail_memory(err);
    if (files->count > 1 && !make_fresh(arena, folder->work, "parts", &whole, err))
        return false;
    for (size_t i = 0; files->count > 1 && i < files->count; i++) {
        const char *part = pg_arena_printf(arena, "%s%s", whole, strrchr(files->items[i], '/'));
        if (!(part || pg_fail_memory(err)) || !move(files->items[i], part, err))
            return false;
    }
    return move(whole, path, err);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void pg_remove_tree(const char *path)
{
    enum { OPEN_FOLDERS = 4 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void pg_drop_run(const struct pg_paths *files)
{
    for (size_t i = 0; i < files->count; i++)
        pg_remove_tree(files->items[i]);
}

void pg_drop_round(const struct pg_run_folder *folder, size_t round)
{
    char path[PATH_MAX];
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        snprintf(path, sizeof path, "%s/%03zu", folder->sides[s], round);
        pg_remove_tree(path);
    }
}
