#include "base/quota.h"

#include "base/bounds.h"

void pg_quota_begin(struct pg_quota *quota, struct pg_arena *arena, struct pg_arena *scratch)
{
    *quota = (struct pg_quota){.left = PG_FREE_READ_BYTES, .arenas = {arena, scratch}};
    arena->quota = scratch->quota = quota;
}

void pg_quota_earn(struct pg_arena *arena, size_t file_bytes)
{
    if (!arena->quota)
        return;
    arena->quota->left += (uint64_t)file_bytes * PG_MAX_READ_RATIO;
    arena->quota->file_bytes += file_bytes;
}

bool pg_quota_holds(const struct pg_arena *arena, struct pg_error *err)
{
    const struct pg_quota *quota = arena->quota;
    return !quota ||
           quota->work / PG_MAX_WORK_PER_BYTE <=
               (quota->file_bytes > PG_LEAST_FILE_BYTES ? quota->file_bytes : PG_LEAST_FILE_BYTES) ||
           pg_fail(err, NULL, 0, "if it really is a profile, unpack it first",
                   "it unpacks to more than can be read in the time that its size allows");
}

bool pg_quota_end(struct pg_quota *quota, bool ok, const char *file, struct pg_error *err)
{
    quota->arenas[0]->quota = quota->arenas[1]->quota = NULL;
    if (!ok)
        pg_error_locate(err, file, 0);
    if (!quota->exceeded)
        return ok;
    return pg_fail(err, file, 0, "if it really is a profile, unpack it first or split it into runs",
                   "reading it takes more memory than %d MiB plus %d times its size", (int)(PG_FREE_READ_BYTES >> 20),
                   PG_MAX_READ_RATIO);
}
