/* The [normalize] keys that reshape stacks: hide, drop, focus and root. Private to diff/. */
#ifndef PG_DIFF_ALIGN_FILTER_H
#define PG_DIFF_ALIGN_FILTER_H

#include "diff/align/catalog.h"

/* What becomes of one node of a run. */
enum pg_fate {
    PG_FATE_FRAME = 1,  /* it is a frame of the aligned tree; without this its children move up to its parent */
    PG_FATE_COUNTS = 2, /* its self value stays */
};

struct pg_warnings {
    const char **items;
    size_t count, capacity;
};

/* Sets *fates to NULL if nothing is filtered, and otherwise to an array of fates for each run, in `scratch`.
 * Symbols that are left without a frame lose their function. False when memory runs out. */
bool pg_filter_stacks(struct pg_arena *arena, struct pg_arena *scratch, struct pg_catalog *catalog,
                      const struct pg_align_options *options, uint8_t ***fates, struct pg_warnings *warnings);

#endif
