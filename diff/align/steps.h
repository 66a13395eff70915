/* The steps of pg_catalog_of and pg_align. Each is false when memory runs out. Private to diff/align. */
#ifndef PG_DIFF_ALIGN_STEPS_H
#define PG_DIFF_ALIGN_STEPS_H

#include "diff/align/align.h"

/* merge.c */

bool pg_merge_given_renames(struct pg_arena *arena, struct pg_catalog *catalog);
bool pg_merge_namesakes(struct pg_arena *arena, struct pg_catalog *catalog);
bool pg_merge_renames(struct pg_catalog *catalog, const struct pg_renames *renames);
/* Renumbers the functions, leaving out those that were merged or that no run maps to. */
bool pg_catalog_compact(struct pg_catalog *catalog);

/* library.c */

bool pg_is_library(const struct pg_symbol *symbol, const char *stable_module);
/* Lets the policy's patterns override what pg_is_library said. */
void pg_apply_ownership(struct pg_catalog *catalog);

/* filter.c: the [normalize] keys that reshape stacks: hide, drop, focus and root */

/* What becomes of one node of a run. */
enum pg_fate {
    PG_FATE_FRAME = 1,  /* it is a frame of the aligned tree; without this its children move up to its parent */
    PG_FATE_COUNTS = 2, /* its self value stays */
};

/* Sets *fates to NULL if nothing is filtered, and otherwise to an array of fates for each run, in `scratch`.
 * Symbols that are left without a frame lose their function. */
bool pg_filter_stacks(struct pg_arena *arena, struct pg_arena *scratch, struct pg_catalog *catalog, uint8_t ***fates);

#endif
