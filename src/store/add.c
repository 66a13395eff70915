#include "store/entry.h"
#include "store/listing.h"

#include <unistd.h>

static bool check_commit(const char *commit, struct pg_error *err)
{
    const char *remedy = "give --commit a hash, a tag or a name of your own";
    for (const char *c = commit; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7F')
            return pg_fail(err, NULL, 0, remedy, "the commit's name holds a control character");
    return (commit[0] != '\0' && !pg_is_reserved_name(commit)) ||
           pg_fail(err, NULL, 0, remedy, "\"%s\" cannot be the name of a commit", commit);
}

static bool measured_something(const struct pg_profile *run)
{
    for (size_t m = 0; m < run->metric_count; m++) {
        const struct pg_values *values = &run->values[m];
        if (values->total > 0)
            return true;
        for (size_t s = 0; values->function_inclusive && s < run->symbol_count; s++)
            if (values->function_inclusive[s] > 0)
                return true;
    }
    return false;
}

static bool check_runs(const struct pg_side *side, struct pg_error *err)
{
    for (size_t i = 0; i < side->run_count; i++) {
        const struct pg_profile *run = side->runs[i];
        if (run->incomplete)
            return pg_fail(err, run->source, 0, "record it again",
                           "the run did not finish, so it cannot be a baseline");
        if (!measured_something(run))
            return pg_fail(err, run->source, 0, "check that the profiler ran, and for long enough",
                           "the profile is empty, so it cannot be a baseline");
    }
    return true;
}

/* Bit m is set if `run` has metric m of `first`. */
static uint64_t shared_metrics(const struct pg_profile *first, const struct pg_profile *run)
{
    uint64_t shared = 0;
    for (size_t m = 0; m < first->metric_count; m++)
        shared |= (uint64_t)(pg_profile_find_metric(run, first->metrics[m].name) != PG_NOT_FOUND) << m;
    return shared;
}

/* Runs with no metric in common would leave a commit that nothing can be compared with. */
static bool check_metrics(const struct pg_record *old, const struct pg_side *side, struct pg_error *err)
{
    const struct pg_profile *first = old->runs.count > 0 ? old->runs.items[0].profile : side->runs[0];
    uint64_t shared = UINT64_MAX;
    for (size_t i = 0; i < old->runs.count; i++)
        shared &= shared_metrics(first, old->runs.items[i].profile);
    for (size_t i = 0; i < side->run_count; i++) {
        shared &= shared_metrics(first, side->runs[i]);
        if (shared == 0)
            return pg_fail(err, side->runs[i]->source, 0, "give each kind of profile a --suite of its own",
                           "this run has no metric in common with the commit's other runs (%s, from %s)",
                           first->metrics[first->default_metric].name, first->format);
    }
    return true;
}

/* In a repository that marks all files as text, git would rewrite line ends inside the packed records. */
static bool mark_as_binary(struct pg_arena *scratch, const char *folder, struct pg_error *err)
{
    const char *path = pg_arena_printf(scratch, "%s/.gitattributes", folder);
    if (!path)
        return pg_fail_memory(err);
    return access(path, F_OK) == 0 || pg_sheet_publish(scratch, path, PG_STR("*.gz binary\n"), err);
}

/* What could not be read back is not written. */
static bool write_record(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_record *record,
                         const char **path, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_store_file file = {.subject = record->stamp.commit, .time = record->stamp.time};
    struct pg_record read_back;
    struct pg_str text;
    bool ok = pg_record_spell(&scratch, record, &text, &file.checksum, err) &&
              pg_name_store_file(arena, suite->folder, ".csv.gz", &file, err) &&
              pg_record_parse(&scratch, &file, text, PG_WHOLE, &read_back, err) &&
              mark_as_binary(&scratch, suite->folder, err) && pg_sheet_publish(&scratch, file.path, text, err);
    *path = file.path;
    pg_arena_release(&scratch);
    return ok;
}

/* A stored run is read with its names redacted, and then has the id that its file would get today. */
static bool note_present_ids(struct pg_arena *arena, const struct pg_record *old, struct pg_idmap *seen,
                             struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_record again;
    const struct pg_profile **runs = PG_NEW(&scratch, const struct pg_profile *, old->runs.count);
    for (size_t i = 0; runs && i < old->runs.count; i++)
        runs[i] = old->runs.items[i].profile;
    bool ok = runs && pg_record_make(&scratch, &(struct pg_stamp){0}, &(struct pg_side){"", runs, old->runs.count},
                                     &again, err);
    for (size_t i = 0; ok && i < old->runs.count; i++)
        ok = pg_idmap_put(arena, seen, again.runs.items[i].id, 0);
    pg_arena_release(&scratch);
    return ok;
}

static bool add_new_runs(struct pg_arena *arena, const struct pg_suite *opened, const struct pg_side *side,
                         struct pg_record *record, struct pg_added *added, struct pg_error *err)
{
    struct pg_suite suite;
    struct pg_record old = {0};
    struct pg_idmap seen = {0};
    if (!pg_suite_open(arena, opened->store, opened->name, &suite, err))
        return false;
    struct pg_entry *entry = pg_suite_entry(&suite, record->stamp.commit);
    if (entry && !pg_entry_read(arena, entry, PG_WHOLE, &old, err))
        return false;
    /* Records do not say which came first, so a commit has one branch only if they agree. */
    if (entry && old.stamp.branch[0])
        record->stamp.branch = old.stamp.branch;
    /* A benchmark of `baseline record` stands by itself. */
    if (!check_metrics(record->stamp.reference ? &(struct pg_record){0} : &old, side, err))
        return false;
    if (!pg_keep_unseen_runs(arena, &seen, &old) || !note_present_ids(arena, &old, &seen, err) ||
        !pg_keep_unseen_runs(arena, &seen, record))
        return pg_fail_memory(err);
    *added = (struct pg_added){.new_runs = record->runs.count, .all_runs = old.runs.count + record->runs.count};
    return record->runs.count == 0 || write_record(arena, &suite, record, &added->path, err);
}

bool pg_suite_add(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_stamp *stamp,
                  const struct pg_side *side, struct pg_added *added, struct pg_error *err)
{
    struct pg_record record;
    if (!check_commit(stamp->commit, err) || !check_runs(side, err) ||
        !pg_record_make(arena, stamp, side, &record, err))
        return false;
    int lock = pg_lock_folder(arena, suite->folder, err);
    if (lock < 0)
        return false;
    bool ok = add_new_runs(arena, suite, side, &record, added, err);
    close(lock);
    return ok;
}
