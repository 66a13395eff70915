/* Samples into metrics: one for each event, and `samples`. Private to the perf reader.
 *
 * Events are never added together, so `samples` counts only the main one. Which that is, whether two events share a
 * name, and whether there are stacks at all, is known only at the end. */
#ifndef PG_READ_PERF_EVENTS_H
#define PG_READ_PERF_EVENTS_H

#include "base/bounds.h"
#include "read/perf/line.h"
#include "read/reader.h"

struct pg_perf_tally {
    double samples, weight;
};

struct pg_perf_event {
    struct pg_str name;
    uint32_t metric; /* PG_NONE if the file names no event */
    bool has_period;
    bool is_time; /* its periods are nanoseconds */
    struct pg_perf_tally total;
    PG_VEC(uint32_t) counts;           /* samples with a call graph, per node */
    PG_VEC(struct pg_perf_tally) flat; /* samples with none, per symbol */
};

/* Start it zeroed but for `r`. */
struct pg_perf_events {
    struct pg_reading *r;
    struct pg_strings spellings;
    struct pg_perf_event items[PG_MAX_METRICS]; /* per spelling */
};

/* NULL on failure. */
struct pg_perf_event *pg_perf_event_for(struct pg_perf_events *events, const struct pg_perf_header *header);

/* Both take PG_NONE, and fail. The sample also counts for the sites that the builder entered last. */
bool pg_perf_add_stack(struct pg_perf_events *events, struct pg_perf_event *event, uint32_t node, uint64_t period);
bool pg_perf_add_flat(struct pg_perf_events *events, struct pg_perf_event *event, uint32_t symbol, uint64_t period);

bool pg_perf_events_finish(struct pg_perf_events *events);

#endif
