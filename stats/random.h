/* Seeded random numbers that are the same on every platform (SplitMix64). Start with `struct pg_random r = {seed}`. */
#ifndef PG_STATS_RANDOM_H
#define PG_STATS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct pg_random {
    uint64_t state;
};

uint64_t pg_random_next(struct pg_random *random);

/* From 0 up to but not including `limit`, which must be positive and far below 2^64. */
size_t pg_random_below(struct pg_random *random, size_t limit);

#endif
