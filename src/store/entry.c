#include "store/entry.h"

#include "base/parallel.h"

#include <strings.h>

bool pg_keep_unseen_runs(struct pg_arena *arena, struct pg_idmap *seen, struct pg_record *record)
{
    size_t kept = 0;
    for (size_t i = 0; i < record->runs.count; i++) {
        struct pg_stored_run run = record->runs.items[i];
        if (pg_idmap_get(seen, run.id) != PG_NONE)
            continue;
        if (!pg_idmap_put(arena, seen, run.id, 0))
            return false;
        record->runs.items[kept++] = run;
    }
    record->runs.count = kept;
    return true;
}

bool pg_entry_read(struct pg_arena *arena, struct pg_entry *entry, enum pg_depth depth, struct pg_record *merged,
                   struct pg_error *err)
{
    struct pg_idmap seen = {0};
    if (!pg_record_read(arena, &entry->records[0], depth, merged, err))
        return false;
    for (size_t i = 1; i < entry->record_count; i++) {
        struct pg_record record;
        if (!pg_record_read(arena, &entry->records[i], depth, &record, err))
            return false;
        for (size_t j = 0; j < record.runs.count; j++)
            if (!PG_PUSH(arena, &merged->runs, record.runs.items[j]))
                return pg_fail_memory(err);
    }
    if (!pg_keep_unseen_runs(arena, &seen, merged))
        return pg_fail_memory(err);
    pg_arena_free(arena, seen.slots);
    entry->branch = merged->stamp.branch;
    entry->machine = merged->stamp.machine;
    entry->format = merged->runs.items[0].format;
    entry->run_count = merged->runs.count;
    struct pg_run_origin *origins = PG_NEW(arena, struct pg_run_origin, merged->runs.count);
    for (size_t i = 0; origins && i < merged->runs.count; i++)
        origins[i] = merged->runs.items[i].origin;
    entry->origins = origins;
    return origins || pg_fail_memory(err);
}

bool pg_select_benchmark(struct pg_arena *arena, const struct pg_entry *entry, const char *benchmark,
                         struct pg_side *side)
{
    const struct pg_profile **runs = PG_NEW(arena, const struct pg_profile *, side->run_count);
    const char *const names[] = {benchmark, ""};
    size_t count = 0;
    for (size_t n = 0; runs && count == 0 && n < PG_COUNT(names); n++)
        for (size_t i = 0; i < side->run_count; i++)
            if (strcasecmp(entry->origins[i].benchmark ? entry->origins[i].benchmark : "", names[n]) == 0)
                runs[count++] = side->runs[i];
    *side = (struct pg_side){side->label, runs, count};
    return runs != NULL;
}

struct loading {
    struct pg_entry *entries;
    struct pg_side *sides; /* NULL to describe only */
};

static bool load_entry(void *context, size_t index, struct pg_arena *arena, struct pg_error *err)
{
    const struct loading *loading = context;
    struct pg_entry *entry = &loading->entries[index];
    struct pg_record merged;
    if (!pg_entry_read(arena, entry, loading->sides ? PG_WHOLE : PG_HEAD_ONLY, &merged, err))
        return false;
    if (!loading->sides)
        return true;
    const struct pg_profile **runs = PG_NEW(arena, const struct pg_profile *, merged.runs.count);
    if (!runs)
        return pg_fail_memory(err);
    for (size_t i = 0; i < merged.runs.count; i++)
        runs[i] = merged.runs.items[i].profile;
    loading->sides[index] = (struct pg_side){entry->commit, runs, merged.runs.count};
    return true;
}

bool pg_entries_load(struct pg_arena *arena, struct pg_entry *entries, size_t count, size_t threads,
                     struct pg_side *sides, struct pg_error *err)
{
    struct loading loading = {entries, sides};
    return count == 1 ? load_entry(&loading, 0, arena, err)
                      : pg_parallel(arena, count, threads, load_entry, &loading, err);
}

bool pg_entries_describe(struct pg_arena *arena, struct pg_entry *entries, size_t count, size_t threads,
                         struct pg_error *err)
{
    return pg_entries_load(arena, entries, count, threads, NULL, err);
}
