/* Tells apart the functions of one name in one file, such as the methods of two classes. Private to the pstats reader.
 *
 * A dump gives no class, and lines move with each edit. But a class's body runs as a function of the class's name, so
 * a method goes by the nearest class above it: `step(after Reader)`. Where no class ran, and for a lambda, the nearest
 * function with a name of its own serves. Patterns match the part before the bracket, as they do for C++. */
#ifndef PG_READ_PSTATS_NAMESAKES_H
#define PG_READ_PSTATS_NAMESAKES_H

#include "base/arena.h"
#include "base/str.h"

struct pg_pstats_function {
    struct pg_str file, name;
    uint32_t line;
    bool is_class;
};

/* Gives each function that has a namesake a name of its own, in `arena`. False when memory runs out. */
bool pg_pstats_part_namesakes(struct pg_arena *arena, struct pg_pstats_function *functions, size_t count);

#endif
