#include "base/groups.h"

bool pg_groups_of(struct pg_arena *arena, const uint32_t *keys, size_t count, size_t key_count,
                  struct pg_groups *groups)
{
    uint32_t *starts = PG_NEW(arena, uint32_t, key_count + 1);
    if (!starts)
        return false;
    for (size_t id = 0; id < count; id++)
        if (keys[id] != PG_NONE)
            starts[keys[id]]++;
    for (size_t key = 1; key <= key_count; key++) /* for now, where each group ends */
        starts[key] += starts[key - 1];
    uint32_t *ids = PG_NEW(arena, uint32_t, starts[key_count]);
    if (!ids)
        return false;
    for (size_t id = count; id-- > 0;)
        if (keys[id] != PG_NONE)
            ids[--starts[keys[id]]] = (uint32_t)id;
    *groups = (struct pg_groups){ids, starts};
    return true;
}
