#include "store/listing.h"

static int by_time(const void *left, const void *right)
{
    const struct pg_entry *a = left, *b = right;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : strcmp(a->commit, b->commit);
}

static bool group_by_commit(struct pg_arena *arena, const struct pg_store_files *files, struct pg_suite *suite)
{
    suite->entries = PG_NEW(arena, struct pg_entry, files->count);
    if (!suite->entries)
        return false;
    for (size_t i = 0; i < files->count; i++) {
        const struct pg_store_file *file = &files->items[i];
        if (i == 0 || strcmp(file->subject, file[-1].subject) != 0)
            suite->entries[suite->entry_count++] =
                (struct pg_entry){.commit = file->subject, .time = file->time, .records = file};
        suite->entries[suite->entry_count - 1].record_count++;
    }
    pg_sort(suite->entries, suite->entry_count, sizeof *suite->entries, by_time);
    return true;
}

bool pg_suite_open(struct pg_arena *arena, const char *store, const char *name, struct pg_suite *suite,
                   struct pg_error *err)
{
    struct pg_store_files files;
    *suite = (struct pg_suite){.store = store ? store : PG_DEFAULT_STORE, .name = name ? name : PG_DEFAULT_SUITE};
    if (!pg_check_plain_name("suite", suite->name, err))
        return false;
    if (suite->store[0] == '\0')
        return pg_fail(err, NULL, 0, "name a folder", "the store's path is empty");
    const char *slash = pg_str_ends(pg_str_of(suite->store), "/") ? "" : "/";
    suite->folder = pg_arena_printf(arena, "%s%s%s", suite->store, slash, suite->name);
    if (!suite->folder)
        return pg_fail_memory(err);
    return pg_list_store_files(arena, suite->folder, &files, err) &&
           (group_by_commit(arena, &files, suite) || pg_fail_memory(err));
}

struct pg_entry *pg_suite_entry(const struct pg_suite *suite, const char *commit)
{
    for (size_t i = 0; i < suite->entry_count; i++)
        if (strcmp(suite->entries[i].commit, commit) == 0)
            return &suite->entries[i];
    return NULL;
}

bool pg_store_suites(struct pg_arena *arena, const char *store, struct pg_paths *names, struct pg_error *err)
{
    struct pg_paths paths = {0};
    *names = (struct pg_paths){0};
    if (pg_is_folder(store) && !pg_list_folder(arena, store, &paths, err))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = strrchr(paths.items[i], '/') + 1;
        if (pg_is_folder(paths.items[i]) && !PG_PUSH(arena, names, name))
            return pg_fail_memory(err);
    }
    return true;
}

bool pg_is_reserved_name(const char *name)
{
    return strcmp(name, "latest") == 0 || strcmp(name, "merge-base") == 0;
}
