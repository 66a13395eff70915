/* The values of call paths, and the choice of those worth showing. All of this takes a pass over the whole tree. */
#ifndef PG_REPORT_PATHS_H
#define PG_REPORT_PATHS_H

#include "gate/result.h"

#include <math.h>

struct pg_path_values {
    const double **self, **inclusive; /* [side][node]; NULL for a side that does not say */
    size_t side_count, node_count;
};

/* False when memory runs out. */
bool pg_path_values_of(struct pg_arena *arena, const struct pg_result *result, const struct pg_figures *figures,
                       struct pg_path_values *values);

static inline double pg_value_at(const double *values, uint32_t index)
{
    return values ? values[index] : NAN;
}

/* Fills `nodes` with up to `limit` nodes whose self value changed most, the largest change first. Returns how many. */
size_t pg_most_changed_paths(const struct pg_path_values *values, uint32_t *nodes, size_t limit);

#endif
