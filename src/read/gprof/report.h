/* What the tables of a gprof report say, and how they are joined into one profile. */
#ifndef PG_READ_GPROF_REPORT_H
#define PG_READ_GPROF_REPORT_H

#include "read/reader.h"

struct pg_gprof_function {
    uint32_t name; /* in `names` */
    uint32_t file; /* in `names`, or PG_NONE; the index gives it for static functions */
    double self, children, calls;
    uint64_t cycle; /* 0 if none */
    bool has_entry; /* else the graph names it only in an arc */
};

struct pg_gprof_arc {
    uint32_t caller, callee; /* in `graph` */
    double time, calls;
};

struct pg_gprof_report {
    struct pg_strings names;
    PG_VEC(struct pg_gprof_function) flat;
    PG_VEC(struct pg_gprof_function) graph; /* without the entries for whole cycles */
    PG_VEC(struct pg_gprof_arc) arcs;
    double period; /* seconds for each sample, or 0 */
    bool per_line;
};

/* Feeds r->out. The report grew in r->scratch, and is spent. */
bool pg_gprof_build(struct pg_gprof_report *report, struct pg_reading *r);

#endif
