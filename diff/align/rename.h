/* Functions that changed their name or module between two sides. Private to diff/. */
#ifndef PG_DIFF_ALIGN_RENAME_H
#define PG_DIFF_ALIGN_RENAME_H

#include "diff/align/filter.h"

/* Merge the pairs that the user gave, and those that the profiles show. False when memory runs out. */
bool pg_merge_given_renames(struct pg_arena *arena, struct pg_catalog *catalog, const struct pg_align_options *options,
                            struct pg_warnings *warnings);
bool pg_merge_found_renames(struct pg_arena *arena, struct pg_catalog *catalog, const struct pg_align_options *options,
                            struct pg_warnings *warnings);

#endif
