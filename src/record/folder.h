/* The folder of one `profgate run`.
 *
 * A command writes into a folder of its own under work/, and only a sound profile moves on to base/ or head/. So
 * those hold nothing but whole runs, whatever else a command leaves and whenever it is stopped. */
#ifndef PG_RECORD_FOLDER_H
#define PG_RECORD_FOLDER_H

#include "base/arena.h"

struct pg_run_folder {
    const char *root;
    const char *sides[2]; /* base/ and head/ */
    const char *work;     /* absolute, since a command may change its directory */
};

/* In `wanted`, which must have no base or head yet; if that is NULL, in a new folder under profgate-runs/. */
bool pg_run_folder_make(struct pg_arena *arena, const char *wanted, struct pg_run_folder *folder, struct pg_error *err);

/* Removes base/ and head/ if they are empty, so that the same folder can be tried again. */
void pg_run_folder_give_up(const struct pg_run_folder *folder);

/* What a command wrote into `folder`: {out}, or else the only file there, as when a profiler adds an extension.
 * Of a folder that holds one file, that file. *path is NULL if there is no such thing. */
bool pg_find_written(struct pg_arena *arena, const char *folder, const char **path, struct pg_error *err);

#endif
