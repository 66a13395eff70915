/* When to look at runs that are still coming in, and how much of alpha each look may spend.
 *
 * The shares add up to 1, so the chance of a false alarm at any look is at most alpha, however the looks are
 * correlated. Early looks grow sparser (5, 7, 10, 14 rounds) and divide a small part equally. */
#ifndef PG_STATS_SEQUENTIAL_H
#define PG_STATS_SEQUENTIAL_H

#include <stddef.h>

struct pg_schedule {
    size_t least, most; /* rounds */
};

/* The share of an early look after this many rounds, or 0 if none is planned there. */
double pg_early_share(struct pg_schedule schedule, size_t rounds);

/* The share of a last look after this many rounds: all that the looks before it have left. */
double pg_last_share(struct pg_schedule schedule, size_t rounds);

#endif
