/* From the ids that a file gives its records to the reader's own.
 *
 * Most files count their ids up from 1. Those go in an array, a tenth the size of a hash table, which keeps a large
 * file's look-ups in the processor's cache. Any other id goes in a hash table, so memory stays linear. */
#ifndef PG_READ_COMMON_ID_TABLE_H
#define PG_READ_COMMON_ID_TABLE_H

#include "base/hash.h"

/* Start it zeroed, and always pass it the same arena. */
struct pg_id_table {
    PG_VEC(uint32_t) near;
    struct pg_idmap far;
    size_t puts;
};

/* PG_NONE if the key is absent. */
static inline uint32_t pg_id_table_get(const struct pg_id_table *table, uint64_t key)
{
    bool near = key < table->near.count && table->near.items[key] != PG_NONE;
    return near ? table->near.items[key] : pg_idmap_get(&table->far, key);
}

/* Adds or replaces. `id` is not PG_NONE. False when memory runs out. */
bool pg_id_table_put(struct pg_arena *arena, struct pg_id_table *table, uint64_t key, uint32_t id);

#endif
