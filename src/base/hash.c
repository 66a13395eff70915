#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Both tables probe linearly, stay at most half full, and mark a free slot with all bits set. */
enum { FIRST_CAPACITY = 64 };

struct pg_strings_slot {
    uint32_t hash, id;
};

uint64_t pg_hash(const void *bytes, size_t length, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, length, seed);
}

uint64_t pg_hash_text(struct pg_str text)
{
    return XXH3_64bits(text.ptr, text.len);
}

/* The blocks are hashed apart and then chained, so that the processor can overlap them. */
void pg_hash_prefixes(const char *bytes, size_t count, uint64_t *hashes)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash =
            (hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15) + XXH3_64bits(bytes + i * PG_HASH_BLOCK, PG_HASH_BLOCK);
        hashes[i] = hash;
    }
}

static void *new_slots(struct pg_arena *arena, size_t count, size_t size)
{
    void *slots = pg_arena_resize(arena, NULL, count, size);
    return slots ? memset(slots, 0xFF, count * size) : NULL;
}

bool pg_idmap_reserve(struct pg_arena *arena, struct pg_idmap *map, size_t count)
{
    if (count * 2 <= map->capacity)
        return true;
    struct pg_idmap grown = {.count = map->count, .capacity = FIRST_CAPACITY};
    while (grown.capacity < count * 2)
        grown.capacity *= 2;
    grown.slots = new_slots(arena, grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].id != PG_NONE)
            *pg_idmap_slot(&grown, map->slots[i].key) = map->slots[i];
    pg_arena_free(arena, map->slots);
    *map = grown;
    return true;
}

bool pg_idmap_put(struct pg_arena *arena, struct pg_idmap *map, uint64_t key, uint32_t id)
{
    if (!pg_idmap_reserve(arena, map, map->count + 1))
        return false;
    struct pg_idmap_slot *slot = pg_idmap_slot(map, key);
    map->count += slot->id == PG_NONE;
    *slot = (struct pg_idmap_slot){key, id};
    return true;
}

static struct pg_strings_slot *strings_slot(const struct pg_strings *table, struct pg_str text, uint32_t hash)
{
    size_t mask = table->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct pg_strings_slot *slot = &table->slots[at];
        if (slot->id == PG_NONE || (slot->hash == hash && pg_str_same(table->list.items[slot->id], text)))
            return slot;
    }
}

uint32_t pg_strings_find(const struct pg_strings *table, struct pg_str text)
{
    return table->slot_count > 0 ? strings_slot(table, text, (uint32_t)pg_hash_text(text))->id : PG_NONE;
}

static bool strings_grow(struct pg_arena *arena, struct pg_strings *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : FIRST_CAPACITY;
    struct pg_strings_slot *slots = new_slots(arena, count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < table->slot_count; i++) {
        if (table->slots[i].id == PG_NONE)
            continue;
        size_t at = table->slots[i].hash & (count - 1);
        while (slots[at].id != PG_NONE)
            at = (at + 1) & (count - 1);
        slots[at] = table->slots[i];
    }
    pg_arena_free(arena, table->slots);
    table->slots = slots;
    table->slot_count = count;
    return true;
}

uint32_t pg_strings_intern(struct pg_arena *arena, struct pg_strings *table, struct pg_str text)
{
    if (table->list.count * 2 >= table->slot_count && !strings_grow(arena, table))
        return PG_NONE;
    uint32_t hash = (uint32_t)pg_hash_text(text);
    struct pg_strings_slot *slot = strings_slot(table, text, hash);
    if (slot->id != PG_NONE)
        return slot->id;
    struct pg_str copy = {pg_arena_strndup(arena, text.ptr, text.len), text.len};
    if (!copy.ptr || !PG_PUSH(arena, &table->list, copy))
        return PG_NONE;
    *slot = (struct pg_strings_slot){hash, (uint32_t)(table->list.count - 1)};
    return slot->id;
}
