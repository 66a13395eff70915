#include "stats/random.h"

uint64_t pg_random_next(struct pg_random *random)
{
    uint64_t z = random->state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

size_t pg_random_below(struct pg_random *random, size_t limit)
{
    return (size_t)(pg_random_next(random) % limit);
}
