/* From what the user typed for a side to the files behind it. */
#include "base/folder.h"
#include "base/parallel.h"
#include "read/load.h"

#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

struct plan {
    struct pg_arena *arena;
    const struct pg_read_options *options;
    PG_VEC(struct pg_file) files;
    struct pg_error *err;
};

static bool add_file(struct plan *plan, const char *path, bool listed, bool nested)
{
    struct pg_file file = {.path = pg_arena_strdup(plan->arena, path), .listed = listed, .nested = nested};
    return (file.path && PG_PUSH(plan->arena, &plan->files, file)) || pg_fail_memory(plan->err);
}

/* Adds one entry of a folder or glob. An entry that is itself a folder must hold the parts of one run. */
static bool add_entry(struct plan *plan, const char *path)
{
    if (!pg_is_folder(path))
        return add_file(plan, path, true, false);
    struct pg_paths parts;
    if (!pg_list_folder(plan->arena, path, &parts, plan->err))
        return false;
    for (size_t i = 0; i < parts.count; i++)
        if (!add_file(plan, parts.items[i], true, true))
            return false;
    return parts.count > 0 || pg_fail(plan->err, path, 0, "check that the profiler ran", "the folder is empty");
}

static bool add_entries(struct plan *plan, const char **paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_entry(plan, paths[i]))
            return false;
    return true;
}

static bool add_folder(struct plan *plan, const char *path)
{
    struct pg_paths entries;
    if (!pg_list_folder(plan->arena, path, &entries, plan->err))
        return false;
    if (entries.count == 0)
        return pg_fail(plan->err, path, 0, "put one profile for each run in it", "the folder is empty");
    return add_entries(plan, entries.items, entries.count);
}

static bool add_glob(struct plan *plan, const char *pattern)
{
    glob_t matches;
    int status = glob(pattern, GLOB_ERR, NULL, &matches);
    bool ok = status == 0, no_memory = status == GLOB_NOSPACE || (status != 0 && errno == ENOMEM);
    for (size_t i = 0; ok && i < matches.gl_pathc; i++)
        ok = add_entry(plan, matches.gl_pathv[i]);
    globfree(&matches);
    if (no_memory)
        return pg_fail_memory(plan->err);
    if (status != 0)
        return pg_fail(plan->err, pattern, 0, "check the path",
                       status == GLOB_NOMATCH ? "no file matches" : "a folder on this path cannot be read");
    return ok;
}

static bool add_side(struct plan *plan, const char *spec)
{
    struct stat status;
    if (strcmp(spec, "-") == 0)
        return add_file(plan, spec, false, false);
    if (stat(spec, &status) == 0)
        return S_ISDIR(status.st_mode) ? add_folder(plan, spec) : add_file(plan, spec, false, false);
    if (errno == ENOENT && strpbrk(spec, "*?["))
        return add_glob(plan, spec);
    return pg_fail_errno(plan->err, spec, "open");
}

static bool load_job(void *context, size_t index, struct pg_arena *arena, struct pg_error *err)
{
    struct plan *plan = context;
    return pg_load_file(arena, &plan->files.items[index], plan->options, err);
}

static bool gather(struct plan *plan, const char *spec, size_t first, size_t end, struct pg_side *side)
{
    PG_VEC(const struct pg_profile *) runs = {0};
    for (size_t i = first; i < end; i++)
        for (size_t j = 0; j < plan->files.items[i].run_count; j++)
            if (!PG_PUSH(plan->arena, &runs, plan->files.items[i].runs[j]))
                return pg_fail_memory(plan->err);
    *side = (struct pg_side){strcmp(spec, "-") == 0 ? "standard input" : spec, runs.items, runs.count};
    return runs.count > 0 ||
           pg_fail(plan->err, spec, 0, "include all files of the run", "the first part of the run is missing");
}

bool pg_read_sides(struct pg_arena *arena, const char *const *specs, size_t count,
                   const struct pg_read_options *options, struct pg_side *sides, struct pg_error *err)
{
    struct plan plan = {.arena = arena, .options = options, .err = err};
    size_t *starts = PG_NEW(arena, size_t, count + 1), from_standard_input = 0;
    if (!starts)
        return pg_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(specs[i], "-") == 0 && from_standard_input++ > 0)
            return pg_fail(err, NULL, 0, "save one of them to a file", "only one side can come from standard input");
        if (!add_side(&plan, specs[i]))
            return false;
        starts[i + 1] = plan.files.count;
    }
    if (!pg_parallel(arena, plan.files.count, options->threads, load_job, &plan, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!gather(&plan, specs[i], starts[i], starts[i + 1], &sides[i]))
            return false;
    return true;
}
