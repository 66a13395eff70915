#include "base/set.h"

bool pg_set_init(struct pg_arena *arena, struct pg_set *set, size_t bound)
{
    size_t words = bound / 64 + 1, summary_count = words / 64 + 1;
    *set = (struct pg_set){PG_NEW(arena, uint64_t, words), PG_NEW(arena, uint64_t, summary_count), summary_count};
    return set->words && set->summary;
}

void pg_set_clear(struct pg_set *set)
{
    for (size_t s = 0; s < set->summary_count; s++)
        for (; set->summary[s]; set->summary[s] &= set->summary[s] - 1)
            set->words[s * 64 + (size_t)__builtin_ctzll(set->summary[s])] = 0;
}

uint32_t pg_set_from_word(const struct pg_set *set, size_t word)
{
    uint64_t wanted = ~UINT64_C(0) << word % 64;
    for (size_t s = word / 64; s < set->summary_count; s++, wanted = ~UINT64_C(0)) {
        for (uint64_t left = set->summary[s] & wanted; left; left &= left - 1) {
            size_t at = s * 64 + (size_t)__builtin_ctzll(left);
            if (set->words[at])
                return (uint32_t)(at * 64 + (size_t)__builtin_ctzll(set->words[at]));
        }
    }
    return PG_NONE;
}
