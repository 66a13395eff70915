/* Bounds on the memory and the work that reading one file may take, in proportion to its size as it is stored.
 *
 * A byte of a profile can stand for a hundred in memory, and packing multiplies that. Bounding what a file unpacks
 * to would therefore still let a small one take gigabytes or minutes, and yet refuse a hot loop under a deep stack,
 * which packs thousands of times over and is quick to read.
 *
 * Work is counted, not timed, so that a file is read or refused alike on every machine. */
#ifndef PG_BASE_QUOTA_H
#define PG_BASE_QUOTA_H

#include "base/arena.h"

#include <stdint.h>

/* What things cost, in about the nanoseconds that they take at worst. */
enum {
    PG_WORK_BYTE = 2,         /* to unpack or copy */
    PG_WORK_PARSED_BYTE = 12, /* to take apart */
    PG_WORK_STEP = 30,        /* a line or frame that is only looked up */
    PG_WORK_ITEM = 150,       /* a line, frame or JSON value that is parsed and kept */
    PG_WORK_CELL = 450,       /* of a table, which may be a number in any spelling */
};

struct pg_quota {
    uint64_t left; /* bytes */
    uint64_t file_bytes, work;
    bool exceeded;
    struct pg_arena *arenas[2];
};

/* Until pg_quota_end, the two arenas run out of memory once they have gained more than the quota together. */
void pg_quota_begin(struct pg_quota *quota, struct pg_arena *arena, struct pg_arena *scratch);

/* Raises the arena's quota, if it has one, for so many more bytes of the file. Streams call it as they read. */
void pg_quota_earn(struct pg_arena *arena, size_t file_bytes);

static inline void pg_quota_spend(struct pg_arena *arena, uint64_t work)
{
    if (arena->quota)
        arena->quota->work += work;
}

/* Fails if too much work was spent. Streams ask before each read; so must a reader that holds its whole input. */
bool pg_quota_holds(const struct pg_arena *arena, struct pg_error *err);

/* Passes `ok` on. If memory exceeded the quota, that replaces the error. */
bool pg_quota_end(struct pg_quota *quota, bool ok, const char *file, struct pg_error *err);

#endif
