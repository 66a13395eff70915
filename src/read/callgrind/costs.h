/* The numbers on a cost line of a callgrind file: positions, then a count for each event. */
#ifndef PG_READ_CALLGRIND_COSTS_H
#define PG_READ_CALLGRIND_COSTS_H

#include "base/bounds.h"
#include "base/str.h"

struct pg_callgrind_columns {
    size_t positions, events;
    size_t line_column; /* among the positions, or PG_NOT_FOUND */
};

struct pg_callgrind_numbers {
    uint64_t line; /* kept from one call to the next, as a position can be relative */
    size_t count;  /* of the costs that are given; the others are 0 */
    double costs[PG_MAX_METRICS];
};

/* False if the text is no such line. A negative cost, which is memory that Xdebug 2 saw freed, counts as 0, as it
 * does in Xdebug 3. */
bool pg_callgrind_parse_costs(struct pg_str text, const struct pg_callgrind_columns *columns,
                              struct pg_callgrind_numbers *numbers);

#endif
