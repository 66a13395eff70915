#include "read/common/id_table.h"

enum { ALWAYS_NEAR = 4096, MOST_SLOTS_PER_PUT = 8 };

bool pg_id_table_put(struct pg_arena *arena, struct pg_id_table *table, uint64_t key, uint32_t id)
{
    if (key >= ALWAYS_NEAR + MOST_SLOTS_PER_PUT * table->puts++)
        return pg_idmap_put(arena, &table->far, key, id);
    if (!PG_RESERVE(arena, &table->near, (size_t)key + 1))
        return false;
    while (table->near.count <= key)
        table->near.items[table->near.count++] = PG_NONE;
    table->near.items[key] = id;
    return true;
}
