/* Measurements that outlast an interrupted search, in a file of the cache. Private to src/bisect.
 *
 * It only saves time, so a file that cannot be read or written is no error. */
#ifndef PG_BISECT_JOURNAL_H
#define PG_BISECT_JOURNAL_H

#include "bisect/cost.h"
#include "git/cache.h"

/* A commit that could not be tested has a rise of NAN. */
struct pg_journal_entry {
    uint64_t key;
    struct pg_rise rise;
};

struct pg_journal {
    const char *path;
    PG_VEC(struct pg_journal_entry) unused; /* from earlier attempts */
};

/* `key` tells this search from others. Entries expire as builds do. */
bool pg_journal_open(struct pg_arena *arena, const struct pg_cache *cache, uint64_t key, struct pg_journal *journal,
                     struct pg_error *err);

/* Gives each entry once, since a comparison that is repeated wants new rounds. */
bool pg_journal_take(struct pg_journal *journal, uint64_t key, struct pg_rise *rise);

void pg_journal_add(const struct pg_journal *journal, uint64_t key, struct pg_rise rise);
void pg_journal_remove(const struct pg_journal *journal);

#endif
