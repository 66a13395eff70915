#include "runs/runs.h"

#include "base/parallel.h"
#include "model/redact.h"
#include "runs/parts.h"
#include "runs/reports.h"

struct reading {
    struct pg_arena *arena;
    const struct pg_read_options *options;
    struct pg_side_files *sides;
    size_t side_count;
    PG_VEC(struct pg_side_file *) due;
    struct pg_error *err;
};

/* Reports with nothing beside them were meant: a table from `show` is a profile too. */
static void leave_out_reports(struct pg_side_files *files)
{
    size_t reports = 0;
    for (size_t i = 0; i < files->list.count; i++) {
        struct pg_side_file *entry = &files->list.items[i];
        entry->left_out = entry->file.listed && pg_is_report(entry->file.path);
        reports += entry->left_out;
    }
    for (size_t i = 0; reports == files->list.count && i < reports; i++)
        files->list.items[i].left_out = false;
}

static bool load_job(void *context, size_t index, struct pg_arena *arena, struct pg_error *err)
{
    const struct reading *r = context;
    struct pg_side_file *entry = r->due.items[index];
    entry->loaded = true;
    return pg_load_file(arena, &entry->file, r->options, err) &&
           (!entry->stands_for || entry->file.part.thread > 0 ||
            pg_fail(err, entry->stands_for, 0, "check that the profiler ran and wrote its output here",
                    "the file is empty"));
}

static bool load_new_files(struct reading *r)
{
    r->due.count = 0;
    for (struct pg_side_files *files = r->sides; files < r->sides + r->side_count; files++) {
        for (size_t i = 0; i < files->list.count; i++) {
            struct pg_side_file *entry = &files->list.items[i];
            if (!entry->loaded && !entry->left_out && !PG_PUSH(r->arena, &r->due, entry))
                return pg_fail_memory(r->err);
        }
    }
    return r->due.count == 0 || pg_parallel(r->arena, r->due.count, r->options->threads, load_job, r, r->err);
}

static bool list_used(const struct pg_side_files *files, struct pg_paths *used)
{
    for (size_t i = 0; used && i < files->list.count; i++) {
        const struct pg_side_file *entry = &files->list.items[i];
        const struct pg_file *file = &entry->file;
        if ((!entry->left_out && !PG_PUSH(files->arena, used, entry->is_folder ? entry->folder : file->path)) ||
            (file->companion && pg_strings_find(&files->paths, pg_str_of(file->companion)) == PG_NONE &&
             !PG_PUSH(files->arena, used, file->companion)))
            return pg_fail_memory(files->err);
    }
    return true;
}

static bool make_side(struct pg_side_files *files, const char *spec, bool lenient, struct pg_side *side)
{
    side->label = strcmp(spec, "-") == 0 ? "standard input" : pg_shown_path(files->arena, spec);
    return (side->label || pg_fail_memory(files->err)) && pg_join_parts(files, lenient, side) &&
           (side->run_count > 0 ||
            pg_fail(files->err, spec, 0, "include all files of the run", "the first part of the run is missing"));
}

static bool find_files(struct reading *r, const char *const *specs, size_t count)
{
    size_t from_standard_input = 0;
    for (size_t s = 0; s < r->side_count; s++)
        r->sides[s] = (struct pg_side_files){.arena = r->arena, .err = r->err};
    for (size_t i = 0; i < count; i++) {
        if (strcmp(specs[i], "-") == 0 && from_standard_input++ > 0)
            return pg_fail(r->err, NULL, 0, "save one of them to a file", "only one side can come from standard input");
        if (!pg_find_files(&r->sides[r->side_count == count ? i : 0], specs[i], r->side_count < count))
            return false;
    }
    for (size_t s = 0; s < r->side_count; s++)
        leave_out_reports(&r->sides[s]);
    return true;
}

static bool read_all(struct reading *r, const char *const *specs, size_t count, struct pg_side *sides,
                     struct pg_paths *used)
{
    r->sides = PG_NEW(r->arena, struct pg_side_files, r->side_count);
    if (!(r->sides || pg_fail_memory(r->err)) || !find_files(r, specs, count) || !load_new_files(r))
        return false;
    for (size_t s = 0; s < r->side_count; s++)
        if (!pg_find_earlier_parts(&r->sides[s]))
            return false;
    if (!load_new_files(r))
        return false;
    for (size_t s = 0; s < r->side_count; s++)
        if (!make_side(&r->sides[s], specs[s], r->options->lenient, &sides[s]) || !list_used(&r->sides[s], used))
            return false;
    return true;
}

bool pg_read_sides(struct pg_arena *arena, const char *const *specs, size_t count,
                   const struct pg_read_options *options, struct pg_side *sides, struct pg_paths *files,
                   struct pg_error *err)
{
    struct reading r = {.arena = arena, .options = options, .side_count = count, .err = err};
    return read_all(&r, specs, count, sides, files);
}

bool pg_read_side(struct pg_arena *arena, const char *const *specs, size_t count, const struct pg_read_options *options,
                  struct pg_side *side, struct pg_paths *files, struct pg_error *err)
{
    struct reading r = {.arena = arena, .options = options, .side_count = 1, .err = err};
    return read_all(&r, specs, count, side, files);
}
