/* V8's profiles, which stand alone or come in pieces inside a trace. */
#ifndef PG_READ_CPUPROFILE_H
#define PG_READ_CPUPROFILE_H

#include "read/json/stacks.h"

struct pg_v8_node {
    struct pg_json_frame frame;
    double id, parent_id, hits, bytes;
    uint32_t parent; /* row */
};

struct pg_v8_call {
    uint32_t parent; /* row */
    double child_id;
};

/* How often a node's own code was on a line. */
struct pg_v8_ticks {
    uint32_t row;
    double line, count;
};

/* Start it zeroed. Times are as in the file. */
struct pg_v8_profile {
    PG_VEC(struct pg_v8_node) nodes;
    PG_VEC(struct pg_v8_call) calls;
    PG_VEC(struct pg_v8_ticks) ticks;
    struct pg_json_numbers samples, deltas, timestamps;
    double start, end;
    bool listed, nested; /* how the nodes came; the old layout and heap profiles nest them */

    /* While parsing. */
    struct pg_v8_node node;
    struct pg_v8_ticks tick;
    size_t depth;
    uint32_t row;
    double child_id;
};

/* The fields of a profile, for a base that is a struct pg_v8_profile. */
extern const struct pg_json_field pg_v8_fields[];

/* Adds the content of `chunk` to the end of `profile`. Clear the chunk before parsing into it again. */
bool pg_v8_join(struct pg_json_reader *j, struct pg_v8_profile *profile, struct pg_v8_profile *chunk);
void pg_v8_clear(struct pg_v8_profile *profile);

/* Adds the profile to j->r->out. */
bool pg_v8_add(struct pg_json_reader *j, struct pg_v8_profile *profile, struct pg_json_samples *samples);

#endif
