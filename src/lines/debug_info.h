/* The source of an instruction, by the DWARF in its binary. Private to src/lines. */
#ifndef PG_LINES_DEBUG_INFO_H
#define PG_LINES_DEBUG_INFO_H

#include "model/profile.h"

struct pg_position {
    const char *file;
    uint32_t line;
};

/* Where the function starts, where in it the instruction is, and then where in each call that was inlined there.
 * Empty if that is unknown. */
struct pg_positions {
    struct pg_position *items;
    size_t count, capacity;
};

struct pg_debug_info;

/* NULL if the binary has none, or memory runs out. */
struct pg_debug_info *pg_debug_info_open(struct pg_arena *arena, const char *binary);
void pg_debug_info_close(struct pg_debug_info *info);

/* `name` is the function's short name. Nothing is found if the binary was written again since the address was read.
 * Files are spelt as a profile would. False when memory runs out. */
bool pg_debug_info_find(struct pg_debug_info *info, const struct pg_address *address, struct pg_str name,
                        struct pg_positions *positions);

#endif
