#include "git/contents.h"

#include "base/hash.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static FTS *start_walk(const char *folder)
{
    return fts_open((char *const[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* Removes the files changed after `limit`, and surveys the others. */
static bool survey(const char *folder, int64_t limit, struct pg_contents *contents)
{
    *contents = (struct pg_contents){0};
    FTS *walk = start_walk(folder);
    if (!walk)
        return false;
    for (FTSENT *entry; (entry = fts_read(walk)) != NULL;) {
        if (entry->fts_info == FTS_D && strcmp(entry->fts_name, ".git") == 0)
            fts_set(walk, entry, FTS_SKIP);
        if (entry->fts_info != FTS_F && entry->fts_info != FTS_SL && entry->fts_info != FTS_DEFAULT)
            continue;
        const struct stat *status = entry->fts_statp;
        int64_t changed = nanoseconds(status->st_mtim), facts[] = {status->st_size, changed};
        if (changed > limit && unlink(entry->fts_path) == 0)
            continue;
        contents->digest += pg_hash(facts, sizeof facts, pg_hash(entry->fts_path, entry->fts_pathlen, 0));
        contents->bytes += (uint64_t)status->st_blocks * S_BLKSIZE;
        contents->newest = changed > contents->newest ? changed : contents->newest;
    }
    bool ok = errno == 0; /* fts_read clears it at the end */
    return fts_close(walk) == 0 && ok;
}

bool pg_survey_contents(const char *folder, struct pg_contents *contents)
{
    return survey(folder, INT64_MAX, contents);
}

bool pg_restore_contents(const char *folder, const struct pg_contents *contents)
{
    struct pg_contents now;
    return survey(folder, contents->newest, &now) && now.digest == contents->digest;
}

bool pg_remove_folder(const char *folder)
{
    FTS *walk = start_walk(folder);
    if (!walk)
        return false;
    for (const FTSENT *entry; (entry = fts_read(walk)) != NULL;) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
        else if ((entry->fts_statp->st_mode & S_IRWXU) != S_IRWXU)
            chmod(entry->fts_path, S_IRWXU);
    }
    fts_close(walk);
    return rmdir(folder) == 0 || errno == ENOENT;
}
