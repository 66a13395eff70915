/* A process id alone does not make files one run, since every container counts its processes from 1. Their names
 * must agree too, and a place that is taken starts the next run. */
#include "runs/parts.h"

#include "model/redact.h"
#include "runs/repeats.h"
#include "runs/rounds.h"
#include "runs/sum.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Where a file belongs. `family` is what it shares with the rest of its run, or NULL if it is a run by itself. */
struct place {
    const char *family;
    struct pg_str stem, packing; /* the path less the profiler's suffixes, and a ".gz" after those */
    struct pg_part part;
};

struct run {
    PG_VEC(const struct pg_profile *) parts;
    const struct pg_side_file *first;
    struct place place; /* of the first */
    struct pg_strings taken;
    struct pg_idmap numbers;
    uint64_t last_number; /* 0 until the part that ends the run has come */
};

struct joining {
    struct pg_side_files *files;
    struct pg_arena scratch;
    PG_VEC(struct run) runs;
    struct pg_strings families;
    struct pg_idmap latest; /* family to run */
};

static void cut_number(struct pg_str *stem, char mark, int digits, uint64_t number)
{
    char suffix[32];
    snprintf(suffix, sizeof suffix, "%c%0*" PRIu64, mark, digits, number);
    pg_str_cut_suffix(stem, suffix);
}

/* FILE ends the run, FILE.1 is its first dump, and FILE.1-02 a thread of that. */
static void place_dump(struct pg_arena *arena, const struct pg_file *file, struct place *place)
{
    struct pg_str path = pg_str_of(file->path);
    place->part = file->part;
    place->stem = path;
    if (!pg_str_cut_suffix(&place->stem, ".gz"))
        pg_str_cut_suffix(&place->stem, ".zst");
    place->packing = pg_str_from(path, place->stem.len);
    if (file->part.thread > 0)
        cut_number(&place->stem, '-', 2, file->part.thread);
    if (!file->part.last)
        cut_number(&place->stem, '.', 1, file->part.number);
    place->family = pg_arena_printf(arena, "%.*s %" PRIu64, (int)place->stem.len, place->stem.ptr, file->part.process);
}

/* Only the name says which thread a V8 profile is of: KIND.DATE.TIME.PROCESS.THREAD.COUNT.cpuprofile. The time is
 * that of the thread's start, so in the order of names a main thread comes before its workers. */
static void place_node_thread(struct pg_arena *arena, const struct pg_file *file, struct place *place)
{
    enum { DATE, TIME, PROCESS, THREAD, COUNT, FIELDS };
    struct pg_str rest = pg_str_base_name(pg_str_of(file->path)), kind = pg_str_take_until(&rest, '.');
    uint64_t fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        if (!pg_parse_u64(pg_str_take_until(&rest, '.'), &fields[i]))
            return;
    if (!pg_str_is(kind, "CPU") && !pg_str_is(kind, "Heap"))
        return;
    place->part = (struct pg_part){.process = fields[PROCESS], .thread = fields[THREAD]};
    place->family =
        pg_arena_printf(arena, "%.*s %" PRIu64, (int)(kind.ptr + kind.len - file->path), file->path, fields[PROCESS]);
}

/* The recorder names the files of one run so, whichever profiler wrote them. */
static bool place_recorded_part(struct pg_arena *arena, const struct pg_file *file, struct place *place)
{
    struct pg_str name = pg_str_base_name(pg_str_of(file->path));
    size_t folder_length = (size_t)(name.ptr - file->path);
    if (folder_length == 0 || !pg_str_cut_prefix(&name, PG_PART_PREFIX) || !pg_parse_u64(name, &place->part.thread))
        return false;
    place->stem = (struct pg_str){file->path, folder_length - 1};
    place->family = pg_arena_strndup(arena, file->path, folder_length);
    return true;
}

/* If memory runs out, the arena says so. */
static struct place place_of(struct pg_arena *arena, const struct pg_file *file)
{
    struct place place = {0};
    if (file->run_count == 1 && place_recorded_part(arena, file, &place))
        return place;
    if (file->run_count == 1 && file->part.number > 0)
        place_dump(arena, file, &place);
    else if (file->run_count == 1)
        place_node_thread(arena, file, &place);
    return place;
}

bool pg_find_earlier_parts(struct pg_side_files *files)
{
    for (size_t i = 0, count = files->list.count; i < count; i++) {
        struct pg_side_file end = files->list.items[i];
        if (!end.file.part.last || end.file.part.number < 2 || end.file.part.thread > 0)
            continue;
        struct place place = place_of(files->arena, &end.file);
        for (uint64_t number = 1; place.family && number < place.part.number; number++) {
            const char *path = pg_arena_printf(files->arena, "%.*s.%" PRIu64 "%s", (int)place.stem.len, place.stem.ptr,
                                               number, place.packing.ptr);
            if (!path || access(path, F_OK) != 0)
                break;
            if (!pg_add_part(files, path, end.folder))
                return false;
        }
    }
    return !files->arena->failed || pg_fail_memory(files->err);
}

static struct run *new_run(struct joining *j, const struct pg_side_file *entry, struct place place)
{
    return PG_PUSH(&j->scratch, &j->runs, (struct run){.first = entry, .place = place})
               ? &j->runs.items[j->runs.count - 1]
               : NULL;
}

static bool add_part(struct joining *j, const struct pg_side_file *entry, struct place place)
{
    const uint64_t slot[] = {place.part.number, place.part.thread};
    struct pg_str slot_key = {(const char *)slot, sizeof slot};
    uint32_t family = pg_strings_intern(&j->scratch, &j->families, pg_str_of(place.family));
    uint32_t latest = pg_idmap_get(&j->latest, family);
    bool joins = latest < j->runs.count && pg_strings_find(&j->runs.items[latest].taken, slot_key) == PG_NONE;
    struct run *run = joins ? &j->runs.items[latest] : new_run(j, entry, place);
    if (!run || family == PG_NONE)
        return false;
    if (place.part.last)
        run->last_number = place.part.number;
    return pg_idmap_put(&j->scratch, &j->latest, family, (uint32_t)(run - j->runs.items)) &&
           pg_strings_intern(&j->scratch, &run->taken, slot_key) != PG_NONE &&
           pg_idmap_put(&j->scratch, &run->numbers, place.part.number, 0) &&
           PG_PUSH(&j->scratch, &run->parts, entry->file.runs[0]);
}

static bool add_file(struct joining *j, const struct pg_side_file *entry)
{
    struct place place = place_of(&j->scratch, &entry->file);
    if (place.family)
        return add_part(j, entry, place);
    for (size_t i = 0; i < entry->file.run_count; i++) {
        struct run *run = new_run(j, entry, place);
        if (!run || !PG_PUSH(&j->scratch, &run->parts, entry->file.runs[i]))
            return false;
    }
    return !j->scratch.failed;
}

/* A dump by itself is a stretch of the program that the user chose. Beside whole runs, it is what remains of one. */
static bool check_whole(const struct run *run, bool others_end, struct pg_error *err)
{
    const char *path = run->first->file.path;
    if (run->place.part.number > 0 && run->last_number == 0 && others_end)
        return pg_fail(err, path, 0, "remove it if it is left from an earlier run, or record that run again",
                       "this is a dump of process %" PRIu64 ", whose last part is missing", run->place.part.process);
    uint64_t missing = 1;
    while (pg_idmap_get(&run->numbers, missing) != PG_NONE)
        missing++;
    return missing >= run->last_number || run->place.part.thread > 0 ||
           pg_fail(err, path, 0, "keep callgrind's numbered dumps beside it, or read it alone with --lenient",
                   "the run has %" PRIu64 " parts, and part %" PRIu64 " is missing", run->last_number, missing);
}

/* Anything else would take `runs`, which holds base/ and head/, for a side. */
static bool check_folder(const struct run *run, const struct run *before, struct pg_error *err)
{
    const struct pg_side_file *entry = run->first;
    bool second = before && entry != before->first && entry->folder == before->first->folder;
    return !entry->folder ||
           (!second && (entry->file.multipart || entry->file.companion || entry->is_folder || run->place.family)) ||
           pg_fail(err, entry->file.path, 0, "name the inner folder, or use a quoted glob such as 'runs/*/*'",
                   "this profile lies in a folder inside the folder of runs");
}

static const struct pg_profile *finish_run(const struct run *run, struct pg_arena *arena,
                                           const struct pg_rounds **rounds, struct pg_error *err)
{
    const struct pg_profile *sum =
        run->parts.count == 1 ? run->parts.items[0] : pg_sum_profiles(arena, run->parts.items, run->parts.count, err);
    if (!sum)
        return NULL;
    struct pg_str stem = run->place.stem;
    const char *source = run->first->folder && !sum->results ? run->first->folder
                         : stem.ptr && run->parts.count > 1  ? pg_arena_strndup(arena, stem.ptr, stem.len)
                                                             : sum->source;
    const char *path = run->first->folder ? run->first->folder : source == sum->source ? run->first->file.path : source;
    source = source ? pg_shown_path(arena, source) : NULL;
    struct pg_profile *named = PG_NEW(arena, struct pg_profile, 1);
    if (!named || !source) {
        (void)pg_fail_memory(err);
        return NULL;
    }
    *named = *sum;
    named->source = source;
    return pg_recall_round(arena, path, rounds, &named, err) ? named : NULL;
}

static bool join(struct joining *j, bool lenient, struct pg_side *side)
{
    struct pg_side_files *files = j->files;
    const struct pg_rounds *rounds = NULL;
    bool any_ends = false;
    for (size_t i = 0; i < files->list.count; i++) {
        if (!add_file(j, &files->list.items[i]))
            return pg_fail_memory(files->err);
        any_ends |= files->list.items[i].file.part.last;
    }
    const struct pg_profile **runs = PG_NEW(files->arena, const struct pg_profile *, j->runs.count);
    if (!runs)
        return pg_fail_memory(files->err);
    for (size_t i = 0; i < j->runs.count; i++) {
        const struct run *run = &j->runs.items[i];
        if (!check_folder(run, i > 0 ? run - 1 : NULL, files->err) ||
            !(lenient || check_whole(run, any_ends, files->err)))
            return false;
        runs[i] = finish_run(run, files->arena, &rounds, files->err);
        if (!runs[i])
            return false;
    }
    side->runs = runs;
    side->run_count = j->runs.count;
    return j->runs.count == 0 || !runs[0]->recorded.rounds || pg_join_invocations(files->arena, side, files->err);
}

bool pg_join_parts(struct pg_side_files *files, bool lenient, struct pg_side *side)
{
    struct joining j = {.files = files};
    bool ok = join(&j, lenient, side);
    pg_arena_release(&j.scratch);
    return ok;
}
