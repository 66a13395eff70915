/* What the profilers of native code share: stacks that start at the leaf, and addresses with no symbol. */
#ifndef PG_READ_NATIVE_STACK_H
#define PG_READ_NATIVE_STACK_H

#include "read/reader.h"

/* Each step down a large tree misses the processor's cache, and most of a stack has been seen before. So every few
 * levels a path is remembered by its 64-bit hash, and a search starts from the deepest of those. Start it zeroed. */
struct pg_shortcuts {
    struct pg_idmap node_of;
    PG_VEC(uint64_t) hashes;
};

/* The node in r->out for a stack whose root is symbols[end - 1] and whose leaf is symbols[leaf]. PG_NONE on failure. */
uint32_t pg_descend(struct pg_shortcuts *shortcuts, struct pg_reading *r, const uint32_t *symbols, size_t leaf,
                    size_t end);

/* The stand-in for all nameless code in a binary, such as "[libc.so.6]". PG_NONE on failure. */
uint32_t pg_unnamed_symbol(struct pg_reading *r, struct pg_str binary);

#endif
