/* The table of functions, and each run's map into it, before there is a tree. */
#ifndef PG_DIFF_ALIGN_CATALOG_H
#define PG_DIFF_ALIGN_CATALOG_H

#include "diff/align/alignment.h"

struct pg_catalog_run {
    const struct pg_profile *profile;
    size_t side;
    uint32_t *functions; /* per symbol */
};

struct pg_catalog {
    const struct pg_side *sides;
    const struct pg_align_options *options;
    PG_VEC(struct pg_function) functions;
    struct pg_catalog_run *runs; /* side by side */
    size_t *side_starts;         /* side s has the runs from side_starts[s] up to side_starts[s + 1] */
    size_t run_count, side_count;
    size_t name_count;   /* every name_id is below it */
    size_t first_day;    /* the side after the last one that is reported */
    uint32_t *successor; /* per function: the one that it was merged into, or itself */
    uint8_t *present;    /* see pg_side_has */
    PG_VEC(const char *) warnings;
};

/* Two sides between which functions may have been renamed. */
struct pg_step {
    size_t before, after;
};

/* Function `old` is called `new` after the step. */
struct pg_renaming {
    uint32_t old, new;
    struct pg_step step;
};

struct pg_renames {
    struct pg_renaming *items;
    size_t count, capacity;
};

/* Gives every symbol of every run its function: by stable name, by the renames that the user gave, and by name alone
 * where a function changed its module. False when memory runs out. */
bool pg_catalog_of(struct pg_arena *arena, const struct pg_side *sides, size_t side_count,
                   const struct pg_align_options *options, struct pg_catalog *catalog);

static inline bool pg_side_has(const struct pg_catalog *catalog, size_t side, uint32_t function)
{
    size_t bit = side * catalog->functions.count + function;
    return catalog->present[bit / 8] >> bit % 8 & 1;
}

/* The step that links a side other than the first to the rest. */
struct pg_step pg_step_of(const struct pg_catalog *catalog, size_t side);

/* Two functions that some side has both of are not one. */
bool pg_ever_together(const struct pg_catalog *catalog, uint32_t a, uint32_t b);

#endif
