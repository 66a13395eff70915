/* A bound on the memory that reading one file may take, in proportion to its size as it is stored.
 *
 * A byte of a profile can stand for a hundred in memory, and packing multiplies that. Bounding what a file unpacks
 * to would therefore still let a small one take gigabytes. */
#ifndef PG_BASE_QUOTA_H
#define PG_BASE_QUOTA_H

#include "base/arena.h"

#include <stdint.h>

struct pg_quota {
    uint64_t left; /* bytes */
    bool exceeded;
    struct pg_arena *arenas[2];
};

/* Until pg_quota_end, the two arenas run out of memory once they have gained more than the quota together. */
void pg_quota_begin(struct pg_quota *quota, struct pg_arena *arena, struct pg_arena *scratch);

/* Raises the arena's quota, if it has one, for so many more bytes of the file. Streams call it as they read. */
void pg_quota_earn(struct pg_arena *arena, size_t file_bytes);

/* Passes `ok` on. If the quota was exceeded, that replaces the error. */
bool pg_quota_end(struct pg_quota *quota, bool ok, const char *file, struct pg_error *err);

#endif
