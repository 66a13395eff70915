#include "base/quota.h"

#include "base/bounds.h"

void pg_quota_begin(struct pg_quota *quota, struct pg_arena *arena, struct pg_arena *scratch)
{
    *quota = (struct pg_quota){.left = PG_FREE_READ_BYTES, .arenas = {arena, scratch}};
    arena->quota = scratch->quota = quota;
}

void pg_quota_earn(struct pg_arena *arena, size_t file_bytes)
{
    if (arena->quota)
        arena->quota->left += (uint64_t)file_bytes * PG_MAX_READ_RATIO;
}

bool pg_quota_end(struct pg_quota *quota, bool ok, const char *file, struct pg_error *err)
{
    quota->arenas[0]->quota = quota->arenas[1]->quota = NULL;
    if (!quota->exceeded)
        return ok;
    return pg_fail(err, file, 0, "if it really is a profile, unpack it first or split it into runs",
                   "reading it takes more memory than %d MiB plus %d times its size", (int)(PG_FREE_READ_BYTES >> 20),
                   PG_MAX_READ_RATIO);
}
