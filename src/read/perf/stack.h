/* The frames of one sample, as its lines arrive. Private to the perf reader.
 *
 * Nearly every line of a large file has been seen before, so a line is taken apart once and then known by its
 * 64-bit hash. Comparing the text as well would double the time, to guard against odds of one in 10^8 at worst. */
#ifndef PG_READ_PERF_STACK_H
#define PG_READ_PERF_STACK_H

#include "read/perf/sites.h"

/* What a line stands for: a symbol, or else a name that waits for its module. */
struct pg_perf_known {
    uint32_t symbol, name, module;
    uint32_t address; /* a hash of it */
};

/* Start it zeroed but for `r`, `root_first` and `sites.r`. */
struct pg_perf_stack {
    struct pg_reading *r;
    bool root_first;
    PG_VEC(uint32_t) symbols; /* in the order of their lines */
    struct pg_perf_sites sites;

    /* Private. */
    PG_VEC(struct pg_perf_position) positions;       /* per frame; none until sites are wanted */
    PG_VEC(struct pg_perf_position) known_positions; /* per item of `known`, if lines were asked for */
    PG_VEC(struct pg_perf_known) waiting;            /* inlined frames, until the frame that holds them */
    struct pg_perf_known holder;                     /* with the root first: the last frame that was not inlined */
    struct pg_strings words;
    struct pg_idmap lines; /* from a hash to its place in `known` */
    PG_VEC(struct pg_perf_known) known;
    struct pg_idmap names; /* from the hash of a name and its module to their symbol */
};

/* What is remembered of a line that is about to be read. */
struct pg_perf_sighting {
    uint64_t hash;
    uint32_t known; /* PG_NONE if it was new then */
};

void pg_perf_stack_foresee(const struct pg_perf_stack *stack, const struct pg_str *lines, size_t count,
                           struct pg_perf_sighting *sightings);

/* Adds the frames of the lines up to the first that is not remembered, and counts them. False on failure. */
bool pg_perf_stack_recall(struct pg_perf_stack *stack, const struct pg_perf_sighting *sightings, size_t count,
                          size_t *recalled);

/* Adds `frame`, which was parsed from `line`. */
bool pg_perf_stack_push(struct pg_perf_stack *stack, struct pg_str line, const struct pg_perf_frame *frame);

/* Notes where the frame that was added last is in the source. */
bool pg_perf_stack_locate(struct pg_perf_stack *stack, struct pg_str file, uint64_t line);

/* Completes `symbols`. */
bool pg_perf_stack_close(struct pg_perf_stack *stack);

/* As pg_builder_enter_sites, for the closed stack. */
bool pg_perf_stack_enter_sites(struct pg_perf_stack *stack);

static inline size_t pg_perf_stack_depth(const struct pg_perf_stack *stack)
{
    return stack->symbols.count + stack->waiting.count;
}

static inline void pg_perf_stack_clear(struct pg_perf_stack *stack)
{
    stack->symbols.count = stack->waiting.count = stack->positions.count = 0;
}

#endif
