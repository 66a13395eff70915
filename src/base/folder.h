/* Listing folders, and looking at what is in them. */
#ifndef PG_BASE_FOLDER_H
#define PG_BASE_FOLDER_H

#include "base/arena.h"
#include "base/str.h"

#include <stdint.h>
#include <sys/stat.h>

struct pg_paths {
    const char **items;
    size_t count, capacity;
};

bool pg_is_folder(const char *path);

/* Both exist and are one regular file or folder, by whatever links. */
bool pg_is_same_file(const char *a, const char *b);

/* The first bytes of a regular file. Empty for anything else, since looking would use up a pipe. */
struct pg_str pg_peek_file(const char *path, char *buffer, size_t size);

/* The paths of the entries, less hidden ones, in byte order. */
bool pg_list_folder(struct pg_arena *arena, const char *folder, struct pg_paths *paths, struct pg_error *err);

/* When the file was last written, in nanoseconds. */
static inline int64_t pg_modified(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec);
}

#endif
