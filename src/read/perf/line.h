/* The lines of `perf script` output, taken apart. Private to the perf reader. */
#ifndef PG_READ_PERF_LINE_H
#define PG_READ_PERF_LINE_H

#include "base/str.h"

/* `comm tid [cpu] time: period event: rest`, of which only the event or the time need be there. */
struct pg_perf_header {
    struct pg_str event; /* with its terms and modifiers; may be empty */
    struct pg_str rest;  /* the frame of a sample with no call graph, or a tracepoint's text */
    uint64_t period;
    bool has_period, has_time;
    bool is_record; /* a PERF_RECORD_ line about the session, not a sample */
};

/* `address symbol+0xoffset (module)` */
struct pg_perf_frame {
    struct pg_str address;
    struct pg_str name;   /* empty if unknown */
    struct pg_str offset; /* its hex digits; empty if unknown */
    struct pg_str module; /* empty if unknown */
    bool closed;          /* it ends with a module or "(inlined)" */
    bool placed;          /* it ends with a module */
};

/* Each is false if the line is of another kind. */
bool pg_perf_parse_header(struct pg_str line, struct pg_perf_header *header);
bool pg_perf_parse_frame(struct pg_str line, struct pg_perf_frame *frame);

/* What `-F +srcline` adds after a frame. `file` is empty if the line says nothing. */
bool pg_perf_parse_source(struct pg_str line, struct pg_str *file, uint64_t *number);

/* "cycles" for "cycles:ppp", "cycles/period=9/u" and "cpu/cycles/". */
struct pg_str pg_perf_event_name(struct pg_str event);

#endif
