/* Stacks from the way that the slices of each thread nest in time. Times are in microseconds. */
#ifndef PG_READ_CHROME_TRACE_SLICES_H
#define PG_READ_CHROME_TRACE_SLICES_H

#include "read/json/json.h"

struct pg_slice {
    double start, end;
    uint32_t thread, symbol;
    size_t order; /* of two slices with the same times, the lower is the caller */
};

struct pg_slice_list {
    struct pg_slice *items;
    size_t count, capacity;
};

/* Start it zeroed. */
struct pg_slices {
    struct pg_slice_list whole;
    struct pg_slice_list edges; /* begins and ends, each at its `start`; an end has the symbol PG_NONE */
};

/* Adds self time to the metric `time`, and 1 for each slice to `calls` unless that is PG_NONE. A slice that is
 * never closed lasts until `trace_end`. Warns of slices that are incomplete or do not nest. */
bool pg_slices_add(struct pg_json_reader *j, struct pg_slices *slices, double trace_end, uint32_t time, uint32_t calls);

#endif
