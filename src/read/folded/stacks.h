/* From the text of folded stacks to their nodes. Private to the folded reader.
 *
 * Files of hundreds of megabytes are common, and nearly all of a line repeats an earlier one. So a stack skips the
 * frames that it shares with the one before, which is enough for sorted files; otherwise it skips to the last
 * milestone that any stack has passed with the same text. Only the frames after that are looked at.
 *
 * The tables do not fit the processor's cache, so stacks come in batches, whose look-ups overlap. */
#ifndef PG_READ_FOLDED_STACKS_H
#define PG_READ_FOLDED_STACKS_H

#include "read/reader.h"

struct pg_folded_stack {
    struct pg_str text;
    size_t shared; /* bytes that its line starts with as that of the stack before does; PG_NOT_FOUND if unknown */

    /* Private. */
    size_t first_mile, mile_count; /* in `miles`; none if they are not worth hashing */
    size_t known_miles;            /* that lead to `milestone`, or that the kept frames cover */
    uint32_t milestone;            /* the node to go on from after the kept frames, or PG_NONE */
    size_t kept;                   /* frames of the stack before */
    size_t first_frame, frame_count;
};

/* A frame that has to be looked up. */
struct pg_folded_frame {
    size_t start, end;
    uint64_t hash;   /* of its text */
    uint32_t symbol; /* PG_NONE if it was new when the batch was prepared */
};

/* Start it zeroed but for `r`. */
struct pg_folded_stacks {
    struct pg_reading *r;

    /* Private. */
    struct pg_idmap symbols;    /* by the hash of a frame's text */
    struct pg_idmap sites;      /* likewise, for frames that give the line that was running */
    struct pg_idmap milestones; /* by the hash of a stack's first miles: the node of the last frame within them */
    PG_VEC(char) previous;      /* the last stack of the batch before */
    PG_VEC(uint64_t) miles;
    PG_VEC(struct pg_folded_frame) frames;
    PG_VEC(size_t) ends;    /* of some frames of the stack that was prepared last */
    PG_VEC(uint32_t) nodes; /* of the same frames, for the stack that was added last */
    PG_VEC(uint64_t) paths; /* the hashes that those nodes are expected to have */
    PG_VEC(uint32_t) site_stack;
};

/* Takes a batch, whose stacks must then all be added in turn. */
bool pg_folded_prepare(struct pg_folded_stacks *f, struct pg_folded_stack *batch, size_t count);
bool pg_folded_add(struct pg_folded_stacks *f, const struct pg_folded_stack *stack, uint32_t metric, double value);

#endif
