/* The table of functions while an alignment is being made, and each run's map into it. Private to diff/. */
#ifndef PG_DIFF_ALIGN_CATALOG_H
#define PG_DIFF_ALIGN_CATALOG_H

#include "diff/align/align.h"

struct pg_catalog_run {
    const struct pg_profile *profile;
    size_t side;
    uint32_t *functions; /* per symbol */
};

struct pg_catalog {
    PG_VEC(struct pg_function) functions;
    struct pg_catalog_run *runs; /* side by side */
    size_t *side_starts;         /* side s has the runs from side_starts[s] up to side_starts[s + 1] */
    size_t run_count, side_count;
    size_t name_count;   /* every name_id is below it */
    size_t first_day;    /* the side after the last one that is reported */
    uint32_t *successor; /* per function: the one that it was merged into, or itself */
};

/* Gives every symbol of every run its function. False when memory runs out. */
bool pg_catalog_build(struct pg_arena *arena, const struct pg_side *sides, size_t side_count,
                      const struct pg_align_options *options, struct pg_catalog *catalog);

/* Says that `old` is now called `new`. Takes effect in the maps with pg_catalog_compact.
 * `sides` is for renamed_on; with none, the old name is forgotten. */
void pg_catalog_merge(struct pg_catalog *catalog, uint32_t old, uint32_t new, uint64_t sides);

/* Renumbers the functions, leaving out those that were merged or that no run maps to. False when memory runs out. */
bool pg_catalog_compact(struct pg_catalog *catalog);

#endif
