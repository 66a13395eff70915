/* The functions and paths of all sides, matched by name, with their plain figures and the patterns that pick them. */
#ifndef PG_DIFF_ALIGN_H
#define PG_DIFF_ALIGN_H

#include "diff/align/catalog.h"
#include "diff/align/figures.h"
#include "diff/align/pattern.h"
#include "model/outermost.h"

/* Merges the renamed functions, filters the stacks and builds the tree, which uses the catalog up. The result lives
 * in `arena` and points into the profiles, which are left as they are. */
bool pg_align(struct pg_arena *arena, struct pg_catalog *catalog, const struct pg_renames *renames,
              struct pg_alignment *alignment, struct pg_error *err);

#endif
