/* A set of ids below a bound, which lists them in order. Listing and clearing it take time for its members, not for
 * the bound, so that one set can serve many small questions about a large profile. */
#ifndef PG_BASE_SET_H
#define PG_BASE_SET_H

#include "base/hash.h"

struct pg_set {
    uint64_t *words;   /* a bit for each id */
    uint64_t *summary; /* a bit for each word that may have one set */
    size_t summary_count;
};

/* An empty set. Sets arena->failed, and is false, when memory runs out. */
bool pg_set_init(struct pg_arena *arena, struct pg_set *set, size_t bound);
void pg_set_clear(struct pg_set *set);

static inline void pg_set_add(struct pg_set *set, uint32_t id)
{
    set->words[id / 64] |= UINT64_C(1) << id % 64;
    set->summary[id / 64 / 64] |= UINT64_C(1) << id / 64 % 64;
}

static inline void pg_set_remove(struct pg_set *set, uint32_t id)
{
    set->words[id / 64] &= ~(UINT64_C(1) << id % 64);
}

static inline bool pg_set_has(const struct pg_set *set, uint32_t id)
{
    return set->words[id / 64] >> id % 64 & 1;
}

/* The least member in this word or a later one, or PG_NONE. */
uint32_t pg_set_from_word(const struct pg_set *set, size_t word);

/* The least member that is not below `id`, or PG_NONE. `id` may be the bound itself. */
static inline uint32_t pg_set_from(const struct pg_set *set, uint32_t id)
{
    uint64_t rest = set->words[id / 64] >> id % 64;
    return rest ? id + (uint32_t)__builtin_ctzll(rest) : pg_set_from_word(set, id / 64 + 1);
}

/* Declares `id` and runs it over the members. The loop's body may remove the current one. */
#define PG_FOR_SET(id, set) for (uint32_t id = pg_set_from(set, 0); (id) != PG_NONE; (id) = pg_set_from(set, (id) + 1))

#endif
