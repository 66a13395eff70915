/* From a chunk's stack traces to call paths. Inlined methods are frames of their own in JFR, as they are here. */
#ifndef PG_READ_JFR_STACKS_H
#define PG_READ_JFR_STACKS_H

#include "read/jfr/chunk.h"

struct pg_jfr_frame {
    uint64_t method;
    int32_t line;
};

struct pg_jfr_stacks {
    const struct pg_jfr_chunk *chunk;
    struct pg_jfr_view traces, frames, methods;
    struct pg_id_table symbol_of; /* by a method's key */
    PG_VEC(struct pg_jfr_frame) decoded;
    PG_VEC(char) name;
    PG_VEC(uint32_t) symbols;
    PG_VEC(uint32_t) sites;
};

struct pg_jfr_stack {
    uint32_t node, leaf; /* `leaf` is a symbol */
    bool truncated;
};

struct pg_jfr_stacks pg_jfr_stacks_of(const struct pg_jfr_chunk *chunk);

/* Adds the path, and enters its sites if lines were asked for. One that lost its root stands under "[truncated]", and
 * one that the chunk lacks is "[unknown]". */
bool pg_jfr_enter_stack(struct pg_jfr_stacks *stacks, uint64_t key, struct pg_jfr_stack *stack);

#endif
