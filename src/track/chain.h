/* Takes the machine out of paired records. Each run is scaled by how its reference fared in the same round, and the
 * references are placed against each other by the commits that link them.
 *
 *     chain.c   the level of each reference, and so the total of each run
 *     shares.h  how that total is divided among the functions */
#ifndef PG_TRACK_CHAIN_H
#define PG_TRACK_CHAIN_H

#include "track/split.h"

struct pg_chain {
    /* Per commit, as in the median round of its chain. Only the one metric holds. Unpaired runs stay as they are. */
    const struct pg_side *sides;
    const double *relative; /* per commit: its total over that of its chain's first reference; NAN if it is in none */
    bool whole;             /* all commits are in one chain */
    size_t last_break;      /* the newest commit that is not in the chain of the one before; else 0 */
};

/* Every run has the metric. False when memory runs out. */
bool pg_line_up(struct pg_arena *arena, const struct pg_track *track, const char *metric, struct pg_chain *chain);

#endif
