/* Values by side, and the choice of the call paths that are worth showing. */
#ifndef PG_REPORT_LAYOUT_PATHS_H
#define PG_REPORT_LAYOUT_PATHS_H

#include "gate/result.h"

#include <math.h>

struct pg_values_by_side {
    const double **self, **inclusive; /* [side][function or node]; NULL for a side that does not say */
    size_t side_count, count;
};

/* Both are false if the arena has run out of memory. pg_path_values takes a pass over the whole tree. */
bool pg_function_values(struct pg_arena *arena, const struct pg_result *result, const struct pg_figures *figures,
                        struct pg_values_by_side *values);
bool pg_path_values(struct pg_arena *arena, const struct pg_result *result, const struct pg_figures *figures,
                    struct pg_values_by_side *values);

static inline double pg_value_at(const double *values, uint32_t index)
{
    return values ? values[index] : NAN;
}

/* Fills `nodes` with up to `limit` nodes whose self value changed most or, with one side, is largest; the largest
 * first. Returns how many. */
size_t pg_notable_paths(const struct pg_alignment *alignment, const struct pg_values_by_side *values, uint32_t *nodes,
                        size_t limit);

/* A tree as lines from top to bottom, with the heavier of two siblings first. */
struct pg_outline {
    struct pg_outline_line {
        uint32_t node, depth;
        uint32_t skipped; /* if not 0, the line stands for this many frames, each of which only calls the next */
    } * items;
    size_t count, capacity;
};

/* The whole tree if it is small or `top` is 0; else the paths to a few notable nodes for each of `top`. */
bool pg_outline_of(struct pg_arena *arena, const struct pg_alignment *alignment, const struct pg_values_by_side *values,
                   size_t top, struct pg_outline *outline);

#endif
