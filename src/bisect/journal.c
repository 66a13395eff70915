#include "bisect/journal.h"

#include "base/instant.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

bool pg_journal_open(struct pg_arena *arena, const struct pg_cache *cache, uint64_t key, struct pg_journal *journal,
                     struct pg_error *err)
{
    *journal = (struct pg_journal){.path = pg_arena_printf(arena, "%s/bisect-%016" PRIx64, cache->root, key)};
    struct stat status;
    if (!journal->path || stat(journal->path, &status) != 0)
        return journal->path || pg_fail_memory(err);
    if (status.st_mtime < pg_instant_now() / PG_SECOND - (pg_instant)3600 * PG_CACHE_HOURS ||
        (size_t)status.st_size % sizeof(struct pg_journal_entry) != 0)
        pg_journal_remove(journal);
    FILE *file = fopen(journal->path, "rbe");
    if (!file)
        return true;
    bool ok = true;
    for (struct pg_journal_entry entry; ok && fread(&entry, sizeof entry, 1, file) == 1;)
        ok = PG_PUSH(arena, &journal->unused, entry);
    (void)fclose(file);
    return ok || pg_fail_memory(err);
}

bool pg_journal_take(struct pg_journal *journal, uint64_t key, struct pg_rise *rise)
{
    struct pg_journal_entry *entries = journal->unused.items;
    for (size_t i = 0; i < journal->unused.count; i++) {
        if (entries[i].key == key) {
            *rise = entries[i].rise;
            memmove(entries + i, entries + i + 1, (--journal->unused.count - i) * sizeof *entries);
            return true;
        }
    }
    return false;
}

void pg_journal_add(const struct pg_journal *journal, uint64_t key, struct pg_rise rise)
{
    FILE *file = fopen(journal->path, "abe");
    if (file) {
        (void)fwrite(&(struct pg_journal_entry){key, rise}, sizeof(struct pg_journal_entry), 1, file);
        (void)fclose(file);
    }
}

void pg_journal_remove(const struct pg_journal *journal)
{
    (void)remove(journal->path);
}
