/* The cost of each leaf function in each run, which tells a change in a column from cost that only came to it from
 * elsewhere. Private to diff/. */
#ifndef PG_DIFF_LEAVES_H
#define PG_DIFF_LEAVES_H

#include "diff/view.h"

/* The entries that have one leaf and one run. */
struct pg_cell {
    double full, rest; /* all of them, and those that are not set aside */
    double chosen;     /* 0 between questions */
    uint32_t run;
};

struct pg_leaves {
    PG_VEC(struct pg_cell) cells;
    uint32_t *first_cell; /* per leaf, and one more for the end */
    uint32_t *cell_of;    /* per entry */
    struct pg_set asked;  /* room for the leaves of one question */
};

/* What the leaves of a column say of its change. */
struct pg_testimony {
    double made_up; /* the part of it that the same leaves lost elsewhere: 0 to 1 */
    bool clear;     /* that loss is beyond noise */
    bool vouched;   /* taken everywhere, the leaves clearly changed too */
};

/* False when memory runs out. */
bool pg_leaves_of(struct pg_arena *arena, const struct pg_view *view, size_t function_count, struct pg_leaves *leaves);

struct pg_trial;

/* Changes the trial's choice. */
struct pg_testimony pg_ask_leaves(struct pg_trial *t, uint32_t column);

#endif
