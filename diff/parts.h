/* A profile cut into parts that do not overlap, for measuring machine speed on; see stats/speed.h.
 *
 * The parts are whole subtrees, since within one, cost strays from leaf to leaf with the machine's load. */
#ifndef PG_DIFF_PARTS_H
#define PG_DIFF_PARTS_H

#include "diff/measure/figures.h"

struct pg_parts {
    const double *rows; /* for each part, its unscaled value in each run */
    size_t count;       /* 0 if self values are unknown */
};

/* Of the first side's runs. False when memory runs out. */
bool pg_parts_of(struct pg_arena *arena, const struct pg_figures *figures, struct pg_parts *parts);

#endif
