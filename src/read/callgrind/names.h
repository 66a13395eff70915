/* Which function each piece of a callgrind file belongs to, and what its events measure. */
#ifndef PG_READ_CALLGRIND_NAMES_H
#define PG_READ_CALLGRIND_NAMES_H

#include "read/callgrind/graph.h"

struct pg_callgrind_owner {
    uint32_t symbol;
    bool nested; /* the piece ran while its function was already on the stack */
};

/* Makes the symbols, and returns one owner for each piece, or NULL. */
struct pg_callgrind_owner *pg_callgrind_find_owners(const struct pg_callgrind_graph *graph, struct pg_builder *out,
                                                    struct pg_arena *scratch);

/* False for what stands in for the name of a file or object. */
bool pg_callgrind_is_known(struct pg_str path);

/* The metric for an event, whose name it may borrow, and in *scale what one count is worth in the metric's unit. */
struct pg_metric pg_callgrind_metric(const char *event, bool xdebug, double *scale);

#endif
