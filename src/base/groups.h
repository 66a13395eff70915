/* Ids sorted into groups by a key, so that one group can be walked without a search. */
#ifndef PG_BASE_GROUPS_H
#define PG_BASE_GROUPS_H

#include "base/hash.h"

struct pg_groups {
    const uint32_t *ids;    /* group by group, and in order within each */
    const uint32_t *starts; /* group k has the places from starts[k] up to starts[k + 1] */
};

/* Groups the ids below `count` by keys[id], which is below `key_count`, or PG_NONE to leave the id out. False when
 * memory runs out. */
bool pg_groups_of(struct pg_arena *arena, const uint32_t *keys, size_t count, size_t key_count,
                  struct pg_groups *groups);

/* Declares the pointer `id` and runs it over one group. */
#define PG_FOR_GROUP(id, groups, key) \
    for (const uint32_t *(id) = (groups)->ids + (groups)->starts[key]; \
         (id) < (groups)->ids + (groups)->starts[(key) + 1]; (id)++)

#endif
