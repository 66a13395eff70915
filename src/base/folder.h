/* Listing folders. */
#ifndef PG_BASE_FOLDER_H
#define PG_BASE_FOLDER_H

#include "base/arena.h"

struct pg_paths {
    const char **items;
    size_t count, capacity;
};

bool pg_is_folder(const char *path);

/* The paths of the entries, less hidden ones, in byte order. */
bool pg_list_folder(struct pg_arena *arena, const char *folder, struct pg_paths *paths, struct pg_error *err);

#endif
