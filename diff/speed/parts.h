/* A profile cut into parts that do not overlap, each of which has one vote on the machine's speed. Private to
 * diff/speed. */
#ifndef PG_DIFF_SPEED_PARTS_H
#define PG_DIFF_SPEED_PARTS_H

#include "diff/speed/speed.h"

/* Machine and code can be told apart only by a majority. */
enum { PG_LEAST_VOTERS = 3 };

struct pg_part {
    double vote;       /* a notable branch has 1, which it shares with the functions taken out of it */
    uint32_t function; /* if the part is one function's own code that was taken out; else PG_NONE */
};

struct pg_parts {
    const struct pg_part *of;
    const double *rows; /* for each part, its value in each run */
    size_t count;       /* 0 if self values are unknown */
    double votes;       /* of all */
    bool enough;        /* there are several votes, and no part is nearly all */
};

/* Finds the branches, which is most of the work. NULL when memory runs out. */
struct pg_branches *pg_branches_of(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                                   const struct pg_setup *setup);

/* The functions that `apart` flags are taken out of their branches; all notable ones if it is NULL.
 * False when memory runs out. */
bool pg_parts_of(struct pg_arena *arena, struct pg_branches *branches, const bool *apart, struct pg_parts *parts);

#endif
