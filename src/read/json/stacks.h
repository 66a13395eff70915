/* What the JSON formats share once they are parsed: frames given as a name and a place, and tables of stacks. */
#ifndef PG_READ_JSON_STACKS_H
#define PG_READ_JSON_STACKS_H

#include "read/json/json.h"

/* `name` and `file` are texts. A line below 1 is unknown. */
struct pg_json_frame {
    uint32_t name, file;
    double line;
};

/* The frame's symbol, with its place noted. The module is the text `library`, or else the file, which may be packed
 * into the name. PG_NONE on failure. */
uint32_t pg_json_symbol(struct pg_json_reader *j, struct pg_json_frame frame, uint32_t library);

/* A table in which each row names its caller's row, in any order. Only rows that are asked for, and their callers,
 * become nodes of the profile. Fill in the first five members and zero the rest. */
struct pg_json_stacks {
    struct pg_json_reader *j;
    size_t count;
    void *context;
    /* Gives the caller's row, which is below `count`, or PG_NONE at a root. */
    bool (*caller)(void *context, uint32_t row, uint32_t *caller);
    /* As pg_builder_child, for the frame of `row`. */
    uint32_t (*descend)(void *context, uint32_t node, uint32_t row);

    uint32_t *nodes; /* per row: its node plus 1, or 0 if it has none yet */
    PG_VEC(uint32_t) pending;
};

/* The row PG_NONE is the empty stack. PG_NONE on failure. */
uint32_t pg_json_stacks_node(struct pg_json_stacks *stacks, uint32_t row);

/* The `time` and `samples` of a profiler whose samples differ in length. Start it zeroed. */
struct pg_json_samples {
    double seconds, count;
};

/* Adds `count` samples that together lasted `seconds`, which is NAN if the file does not say. */
bool pg_json_samples_add(struct pg_json_samples *samples, struct pg_builder *b, uint32_t node, double count,
                         double seconds);

#endif
