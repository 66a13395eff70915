#include "runs/files.h"

#include "base/folder.h"
#include "read/perf/data.h"
#include "read/results/criterion.h"
#include "runs/rounds.h"

#include <errno.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

/* NULL if the side has no such file. */
static struct pg_side_file *entry_of(const struct pg_side_files *files, const char *path)
{
    uint32_t place = pg_idmap_get(&files->places, pg_strings_find(&files->paths, pg_str_of(path)));
    return place < files->list.count ? &files->list.items[place] : NULL;
}

/* A file that the user names twice counts twice. */
static bool add_file(struct pg_side_files *files, const char *path, struct pg_side_file entry)
{
    const struct pg_side_file *known = entry_of(files, path);
    if (known && (known->stands_for || entry.stands_for))
        return true;
    uint32_t id = pg_strings_intern(files->arena, &files->paths, pg_str_of(path));
    if (id == PG_NONE)
        return pg_fail_memory(files->err);
    entry.file.path = files->paths.list.items[id].ptr;
    return (pg_idmap_put(files->arena, &files->places, id, (uint32_t)files->list.count) &&
            PG_PUSH(files->arena, &files->list, entry)) ||
           pg_fail_memory(files->err);
}

bool pg_add_part(struct pg_side_files *files, const char *path, const char *folder)
{
    return entry_of(files, path) || add_file(files, path, (struct pg_side_file){.file.listed = true, .folder = folder});
}

/* Whether `name` is `stem` and then the suffix of one of callgrind's threads: -01, or .3-01 in a dump. */
static bool is_thread_of(struct pg_str name, struct pg_str stem)
{
    size_t dash = pg_str_find_last(name, '-');
    if (dash == PG_NOT_FOUND || dash < stem.len || !pg_str_same(pg_str_slice(name, 0, stem.len), stem))
        return false;
    struct pg_str dump = pg_str_slice(name, stem.len, dash), thread = pg_str_from(name, dash + 1);
    return thread.len >= 2 && pg_str_all_digits(thread) &&
           (dump.len == 0 || (pg_str_cut_prefix(&dump, ".") && pg_str_all_digits(dump)));
}

/* With --separate-threads, callgrind leaves the file that it was given empty, and writes the threads beside it. */
static bool add_threads(struct pg_side_files *files, const char *path, const char *folder, bool *found)
{
    struct pg_str stem = pg_str_base_name(pg_str_of(path));
    int parent_length = (int)(stem.ptr - path);
    const char *parent = pg_arena_printf(files->arena, "%.*s.", parent_length, path);
    const char *empty = pg_arena_strdup(files->arena, path);
    struct pg_paths entries;
    if (!((parent && empty) || pg_fail_memory(files->err)) ||
        !pg_list_folder(files->arena, parent, &entries, files->err))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        struct pg_str name = pg_str_base_name(pg_str_of(entries.items[i]));
        if (!is_thread_of(name, stem))
            continue;
        const char *thread = pg_arena_printf(files->arena, "%.*s%s", parent_length, path, name.ptr);
        if (!(thread || pg_fail_memory(files->err)) ||
            !add_file(files, thread, (struct pg_side_file){.file.listed = true, .folder = folder, .stands_for = empty}))
            return false;
        *found = true;
    }
    return true;
}

static bool add_profile(struct pg_side_files *files, const char *path, bool listed, const char *folder)
{
    struct stat status;
    bool found = false, empty = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
    return (!empty || add_threads(files, path, folder, &found)) &&
           (found || add_file(files, path, (struct pg_side_file){.file.listed = listed, .folder = folder}));
}

/* perf does not overwrite a recording, but moves it to FILE.old. That one is of an earlier build, as like as not. */
static bool is_superseded(struct pg_side_files *files, const char *path)
{
    struct pg_str name = pg_str_of(path);
    const char *current = pg_str_cut_suffix(&name, ".old") ? pg_arena_strndup(files->arena, name.ptr, name.len) : NULL;
    return current && access(current, F_OK) == 0 && (pg_is_perf_data(path) || pg_is_perf_folder(path));
}

static bool add_perf_folder(struct pg_side_files *files, const char *path, const char *folder)
{
    const char *slash = pg_str_ends(pg_str_of(path), "/") ? "" : "/";
    const char *header = pg_arena_printf(files->arena, "%s%s" PG_PERF_HEADER, path, slash);
    return header ? add_file(files, header, (struct pg_side_file){.folder = folder, .is_folder = true})
                  : pg_fail_memory(files->err);
}

static bool add_if_criterion(struct pg_side_files *files, const char *path, bool *found)
{
    struct pg_arena scratch = {0};
    struct pg_paths samples;
    const char *root = pg_arena_strdup(files->arena, path);
    bool ok = (root || pg_fail_memory(files->err)) && pg_find_criterion_samples(&scratch, root, &samples, files->err);
    *found = ok && samples.count > 0;
    if (*found)
        ok = add_file(files, samples.items[0],
                      (struct pg_side_file){.file.root = root, .folder = root, .is_folder = true});
    pg_arena_release(&scratch);
    return ok;
}

/* Adds one entry of a folder or glob. An entry that is itself a folder must hold one run. */
static bool add_entry(struct pg_side_files *files, const char *path)
{
    bool superseded = is_superseded(files, path);
    if (superseded || files->arena->failed)
        return superseded || pg_fail_memory(files->err);
    if (!pg_is_folder(path))
        return add_profile(files, path, true, NULL);
    struct pg_paths parts;
    const char *folder = pg_arena_strdup(files->arena, path);
    if (!folder)
        return pg_fail_memory(files->err);
    if (pg_is_perf_folder(path))
        return add_perf_folder(files, path, folder);
    bool found, ok = add_if_criterion(files, path, &found);
    if (!ok || found)
        return ok;
    if (!pg_list_folder(files->arena, path, &parts, files->err))
        return false;
    for (size_t i = 0; i < parts.count; i++)
        if (!add_profile(files, parts.items[i], true, folder))
            return false;
    return parts.count > 0 || pg_fail(files->err, path, 0, "check that the profiler ran", "the folder is empty");
}

/* Its runs are known by their names, and so are read one by one. */
static bool is_recorded_side(struct pg_side_files *files, const char *path)
{
    const char *rounds = pg_arena_printf(files->arena, "%s/../" PG_ROUNDS_FILE, path);
    return rounds && access(rounds, F_OK) == 0;
}

static bool add_folder(struct pg_side_files *files, const char *path)
{
    struct pg_paths entries;
    if (pg_is_perf_folder(path))
        return add_perf_folder(files, path, path);
    bool found = false, ok = is_recorded_side(files, path) || add_if_criterion(files, path, &found);
    if (!ok || found)
        return ok;
    if (!pg_list_folder(files->arena, path, &entries, files->err))
        return false;
    for (size_t i = 0; i < entries.count; i++)
        if (!add_entry(files, entries.items[i]))
            return false;
    return entries.count > 0 ||
           pg_fail(files->err, path, 0, "put one profile for each run in it", "the folder is empty");
}

static bool add_glob(struct pg_side_files *files, const char *pattern)
{
    glob_t matches;
    int status = glob(pattern, GLOB_ERR, NULL, &matches);
    bool ok = status == 0, no_memory = status == GLOB_NOSPACE || (status != 0 && errno == ENOMEM);
    for (size_t i = 0; ok && i < matches.gl_pathc; i++)
        ok = add_entry(files, matches.gl_pathv[i]);
    globfree(&matches);
    if (no_memory)
        return pg_fail_memory(files->err);
    if (status != 0)
        return pg_fail(files->err, pattern, 0, "check the path",
                       status == GLOB_NOMATCH ? "no file matches" : "a folder on this path cannot be read");
    return ok;
}

bool pg_find_files(struct pg_side_files *files, const char *spec, bool listed)
{
    struct stat status;
    if (strcmp(spec, "-") == 0)
        return add_file(files, spec, (struct pg_side_file){0});
    if (stat(spec, &status) != 0)
        return errno == ENOENT && strpbrk(spec, "*?[") ? add_glob(files, spec)
                                                       : pg_fail_errno(files->err, spec, "open");
    if (S_ISDIR(status.st_mode) && !(listed && is_superseded(files, spec)))
        return add_folder(files, spec);
    return listed ? add_entry(files, spec) : add_profile(files, spec, false, NULL);
}
