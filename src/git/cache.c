#include "git/cache.h"

#include "base/instant.h"
#include "base/output.h"
#include "git/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SLOTS = 1000 }; /* three digits */

/* The content of a kept slot's lock file. The file is empty otherwise, and is never removed. */
struct stamp {
    uint64_t key, family;
    struct pg_contents contents;
    pg_instant made, used;
};

static bool lies_in(const char *path, const char *folder)
{
    struct pg_str rest = pg_str_of(path);
    return pg_str_cut_prefix(&rest, folder) && (rest.len == 0 || rest.ptr[0] == '/');
}

/* Programs in it get run, so it must be this user's alone. */
static bool try_root(struct pg_arena *arena, const char *parent, const char *name, const char *avoid,
                     struct pg_cache *cache)
{
    char real[PATH_MAX];
    struct stat status;
    struct pg_error ignored;
    if (!parent || parent[0] != '/' || lies_in(parent, avoid) || !pg_make_folders(arena, parent, &ignored) ||
        !realpath(parent, real) || lies_in(real, avoid))
        return false;
    cache->root = pg_arena_printf(arena, "%s/%s", real, name);
    return cache->root && (mkdir(cache->root, 0700) == 0 || errno == EEXIST) && lstat(cache->root, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
           access(cache->root, W_OK) == 0;
}

bool pg_cache_open(struct pg_arena *arena, const char *avoid, struct pg_cache *cache, struct pg_error *err)
{
    const char *home = getenv("HOME"), *wanted = getenv("XDG_CACHE_HOME");
    if (!wanted || !wanted[0])
        wanted = home ? pg_arena_printf(arena, "%s/.cache", home) : NULL;
    char own[32];
    snprintf(own, sizeof own, "profgate-cache-%u", (unsigned)geteuid());
    if (try_root(arena, wanted, "profgate", avoid, cache) || try_root(arena, getenv("TMPDIR"), own, avoid, cache) ||
        try_root(arena, "/tmp", own, avoid, cache))
        return true;
    return arena->failed ? pg_fail_memory(err)
                         : pg_fail(err, NULL, 0, "set XDG_CACHE_HOME to a folder of your own outside the repository",
                                   "there is no place for snapshots");
}

static void name_slot(char path[PATH_MAX], const struct pg_cache *cache, size_t number, const char *suffix)
{
    snprintf(path, PATH_MAX, "%s/%03zu%s", cache->root, number, suffix);
}

/* Not closed on exec; see cache.h. Slots are made in order, so the first that is missing ends the list. */
static int open_lock(const struct pg_cache *cache, size_t number, int flags)
{
    char path[PATH_MAX];
    name_slot(path, cache, number, ".lock");
    return open(path, O_RDWR | flags, 0600);
}

/* All zero unless the slot is kept and young enough to trust: no key can tell of every update to a toolchain. */
static struct stamp read_stamp(int lock)
{
    struct stamp stamp;
    bool whole = pread(lock, &stamp, sizeof stamp, 0) == sizeof stamp;
    return whole && stamp.made > pg_instant_now() - PG_SECOND * 3600 * PG_CACHE_HOURS ? stamp : (struct stamp){0};
}

static bool write_stamp(int lock, struct stamp stamp)
{
    stamp.used = pg_instant_now();
    return pwrite(lock, &stamp, sizeof stamp, 0) == sizeof stamp;
}

static bool empty_slot(int lock, const char *folder)
{
    return ftruncate(lock, 0) == 0 && pg_remove_folder(folder);
}

enum wish { SAME_KEY, SAME_FAMILY, UNUSED, WISHES };

static bool suits(struct stamp stamp, enum wish wish, const struct pg_slot *slot)
{
    if (wish == SAME_KEY)
        return slot->key != 0 && stamp.key == slot->key;
    return wish == SAME_FAMILY ? slot->family != 0 && stamp.family == slot->family : stamp.made == 0;
}

/* The stamp is read again once locked, since another process may have used the slot in between. */
static bool claim(struct pg_slot *slot, enum wish wish, const char *folder)
{
    errno = 0;
    if (!suits(read_stamp(slot->lock), wish, slot) || flock(slot->lock, LOCK_EX | LOCK_NB) != 0)
        return false;
    struct stamp stamp = read_stamp(slot->lock);
    if (!suits(stamp, wish, slot))
        return false;
    slot->kept = wish == SAME_KEY && pg_restore_contents(folder, &stamp.contents) && write_stamp(slot->lock, stamp);
    return slot->kept || (empty_slot(slot->lock, folder) && mkdir(folder, 0777) == 0);
}

bool pg_slot_take(struct pg_arena *arena, const struct pg_cache *cache, uint64_t key, uint64_t family,
                  struct pg_slot *slot, struct pg_error *err)
{
    char *folder = PG_NEW(arena, char, PATH_MAX);
    *slot = (struct pg_slot){.key = key, .family = family};
    if (!folder)
        return pg_fail_memory(err);
    for (enum wish wish = 0; wish < WISHES; wish++) {
        for (size_t number = 0; number < MOST_SLOTS; number++) {
            if ((slot->lock = open_lock(cache, number, wish == UNUSED ? O_CREAT : 0)) < 0)
                break;
            name_slot(folder, cache, number, "");
            if (claim(slot, wish, folder)) {
                slot->folder = folder;
                return true;
            }
            int error = errno;
            close(slot->lock);
            errno = error;
            if (error == ENOSPC || error == EDQUOT || error == ENOLCK)
                break;
        }
    }
    return pg_fail_errno(err, cache->root, "make a folder there");
}

bool pg_slot_keep(struct pg_slot *slot, struct pg_error *err)
{
    struct stamp stamp = {.key = slot->key, .family = slot->family, .made = pg_instant_now()};
    slot->kept = pg_survey_contents(slot->folder, &stamp.contents) && write_stamp(slot->lock, stamp);
    return slot->kept || pg_fail_errno(err, slot->folder, "keep the folder");
}

void pg_slot_release(struct pg_slot *slot)
{
    if (!slot->folder)
        return;
    if (!slot->kept)
        empty_slot(slot->lock, slot->folder);
    flock(slot->lock, LOCK_UN);
    close(slot->lock);
    slot->folder = NULL;
}

struct usage {
    size_t number;
    pg_instant used;
    uint64_t bytes;
};

static int newest_first(const void *left, const void *right)
{
    const struct usage *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

static void evict(const struct pg_cache *cache, const struct usage *usage)
{
    char folder[PATH_MAX];
    name_slot(folder, cache, usage->number, "");
    int lock = access(folder, F_OK) == 0 ? open_lock(cache, usage->number, 0) : -1;
    if (lock < 0)
        return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 && read_stamp(lock).used == usage->used)
        empty_slot(lock, folder);
    close(lock);
}

void pg_cache_trim(const struct pg_cache *cache)
{
    struct usage usages[MOST_SLOTS];
    size_t count = 0;
    for (int lock; count < MOST_SLOTS && (lock = open_lock(cache, count, 0)) >= 0; count++) {
        struct stamp stamp = read_stamp(lock);
        usages[count] = (struct usage){count, stamp.used, stamp.contents.bytes};
        close(lock);
    }
    pg_sort(usages, count, sizeof *usages, newest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += usages[i].bytes;
        if (usages[i].used == 0 || i >= PG_CACHE_SLOTS_KEPT || bytes > (uint64_t)PG_CACHE_GIB << 30)
            evict(cache, &usages[i]);
    }
}
