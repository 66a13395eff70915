/* Where the functions that only one of two sides has sit in the call tree: what a rename leaves unchanged.
 * Private to diff/. */
#ifndef PG_DIFF_ALIGN_FOOTPRINT_H
#define PG_DIFF_ALIGN_FOOTPRINT_H

#include "diff/align/catalog.h"

/* The part of a function's cost that comes through one caller, or goes to one callee. Callers and callees that
 * are on one side only cannot be compared, so the nearest caller on both sides stands in for such a caller, and
 * such a callee counts as the function's own code. PG_NONE is the root, or own code. */
struct pg_link {
    uint32_t function, neighbour;
    bool is_callee;
    double cost;
};

struct pg_footprint {
    double inclusive, samples; /* mean per run, and the count over all runs (infinite if not sampled) */
    double nested;             /* the part of `inclusive` whose direct caller is on one side only too */
    uint32_t runs;             /* in how many runs it has a cost */
    uint32_t main_caller;
    const struct pg_link *links; /* callers then callees, each by neighbour */
    size_t link_count;
};

struct pg_side_footprints {
    double total;
    double *self;                /* per function, whether on both sides or not */
    struct pg_footprint *prints; /* per function; empty unless `alone` */
};

/* False when memory runs out. */
bool pg_footprints_of(struct pg_arena *arena, const struct pg_catalog *catalog, size_t side, const char *metric,
                      const bool *alone, struct pg_side_footprints *footprints);

/* The part of their costs that two functions have in common among callers, or among callees: 0 to 1. */
double pg_footprint_overlap(const struct pg_footprint *a, const struct pg_footprint *b, bool callees);

#endif
