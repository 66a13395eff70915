/* Which of many ids has the highest score, while scores change. Each call takes logarithmic time. */
#ifndef PG_BASE_TOURNAMENT_H
#define PG_BASE_TOURNAMENT_H

#include "base/hash.h"

struct pg_tournament {
    double *scores;
    uint32_t *winners; /* a binary tree with its root at 1 and the ids from `count` on; PG_NONE where none plays */
    size_t count;
};

/* For the ids below `count`, none of which plays yet. False when memory runs out. */
bool pg_tournament_init(struct pg_arena *arena, struct pg_tournament *tournament, size_t count);

/* Enters the id, or changes its score. */
void pg_tournament_enter(struct pg_tournament *tournament, uint32_t id, double score);
void pg_tournament_withdraw(struct pg_tournament *tournament, uint32_t id);

/* Among the ids from `first` up to `end`, or PG_NONE if none of them plays. The lower id wins a tie. */
uint32_t pg_tournament_winner(const struct pg_tournament *tournament, size_t first, size_t end);

#endif
