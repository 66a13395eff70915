/* Hashing, and the two tables built on it. Start a table zeroed and always pass it the same arena. */
#ifndef PG_BASE_HASH_H
#define PG_BASE_HASH_H

#include "base/arena.h"
#include "base/str.h"

#include <stdint.h>

/* "No such id", for ids of any kind. */
#define PG_NONE UINT32_MAX

/* XXH3, 64 bits. */
uint64_t pg_hash(const void *bytes, size_t length, uint64_t seed);
uint64_t pg_hash_text(struct pg_str text); /* the same as with seed 0, and quicker */

enum { PG_HASH_BLOCK = 128 }; /* bytes */

/* Sets hashes[i] to a hash of the first i + 1 of `count` blocks. */
void pg_hash_prefixes(const char *bytes, size_t count, uint64_t *hashes);

/* Spreads an integer over 32 bits, any of which may index a table. */
static inline uint32_t pg_hash_u64(uint64_t key)
{
    key *= UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)(((key ^ key >> 32) * UINT64_C(0xD6E8FEB86659FD93)) >> 32);
}

static inline uint64_t pg_pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

struct pg_idmap_slot {
    uint64_t key;
    uint32_t id;
} __attribute__((packed, aligned(4)));

/* Any 64-bit key to an id. */
struct pg_idmap {
    struct pg_idmap_slot *slots;
    size_t count, capacity;
};

/* How many items ahead of its look-ups a loop should fetch. */
enum { PG_FETCH_AHEAD = 16 };

/* Starts to bring the address into the cache. Without the empty statement, GCC takes a function that only does this
 * for one with no effect, and drops the calls to it. */
static inline void pg_fetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* Starts to bring the key's place into the cache, for a look-up that follows soon. */
static inline void pg_idmap_fetch(const struct pg_idmap *map, uint64_t key)
{
    if (map->capacity > 0)
        pg_fetch(&map->slots[pg_hash_u64(key) & (map->capacity - 1)]);
}

/* The key's slot, or the free one where it belongs. The map must have some. */
static inline struct pg_idmap_slot *pg_idmap_slot(const struct pg_idmap *map, uint64_t key)
{
    size_t mask = map->capacity - 1, at = pg_hash_u64(key) & mask;
    while (map->slots[at].id != PG_NONE && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

/* PG_NONE if the key is absent. */
static inline uint32_t pg_idmap_get(const struct pg_idmap *map, uint64_t key)
{
    return map->capacity > 0 ? pg_idmap_slot(map, key)->id : PG_NONE;
}

/* Makes room for this many keys in all. False when memory runs out. */
bool pg_idmap_reserve(struct pg_arena *arena, struct pg_idmap *map, size_t count);
/* Adds or replaces. `id` is not PG_NONE. False when memory runs out. */
bool pg_idmap_put(struct pg_arena *arena, struct pg_idmap *map, uint64_t key, uint32_t id);

/* The key's id, which becomes `fresh` if it had none. PG_NONE when memory runs out. */
static inline uint32_t pg_idmap_intern(struct pg_arena *arena, struct pg_idmap *map, uint64_t key, uint32_t fresh)
{
    if (map->count * 2 >= map->capacity && !pg_idmap_reserve(arena, map, map->count + 1))
        return PG_NONE;
    struct pg_idmap_slot *slot = pg_idmap_slot(map, key);
    if (slot->id == PG_NONE) {
        *slot = (struct pg_idmap_slot){key, fresh};
        map->count++;
    }
    return slot->id;
}

/* Distinct strings, numbered from 0 in order of arrival. Each is a terminated copy in the arena. */
struct pg_strings {
    PG_VEC(struct pg_str) list;
    struct pg_strings_slot *slots;
    size_t slot_count;
};

/* PG_NONE if the string is absent. */
uint32_t pg_strings_find(const struct pg_strings *table, struct pg_str text);
/* Finds or adds. PG_NONE when memory runs out. */
uint32_t pg_strings_intern(struct pg_arena *arena, struct pg_strings *table, struct pg_str text);

#endif
