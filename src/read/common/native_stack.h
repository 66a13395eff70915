/* What the profilers of native code share: stacks that start at the leaf, and addresses with no symbol. */
#ifndef PG_READ_COMMON_NATIVE_STACK_H
#define PG_READ_COMMON_NATIVE_STACK_H

#include "read/reader.h"

void pg_reverse_symbols(uint32_t *symbols, size_t from, size_t end);

/* The stand-in for all nameless code in a binary, such as "[libc.so.6]". PG_NONE on failure. */
uint32_t pg_unnamed_symbol(struct pg_reading *r, struct pg_str binary);

#endif
