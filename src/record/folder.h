/* The folder of one recording.
 *
 * A command writes into a folder of its own under work/, and only a sound profile moves on to base/ or head/. So
 * those hold nothing but whole runs, whatever else a command leaves and whenever it is stopped. */
#ifndef PG_RECORD_FOLDER_H
#define PG_RECORD_FOLDER_H

#include "base/folder.h"
#include "record/benchmark.h"

/* What {out} is called, in a command's own folder. */
#define PG_OUT_NAME "profile"

struct pg_run_folder {
    const char *root, *sides[PG_RECORDED_SIDES];
    const char *shown_root, *shown_sides[PG_RECORDED_SIDES]; /* for reports */
    const char *rounds;                                      /* absolute; see runs/rounds.h */
    const char *work;                                        /* absolute, since a command may change its directory */
};

/* In `wanted`, which must have no base or head yet; if that is NULL, in a new folder under profgate-runs/. */
bool pg_run_folder_make(struct pg_arena *arena, const char *wanted, struct pg_run_folder *folder, struct pg_error *err);

/* A folder of the same kind within `whole`, for one of several benchmarks. */
bool pg_run_folder_divide(struct pg_arena *arena, const struct pg_run_folder *whole, const char *name,
                          struct pg_run_folder *part, struct pg_error *err);

/* Removes base/ and head/ if they are empty, so that the same folder can be tried again. */
void pg_run_folder_give_up(const struct pg_run_folder *folder);

/* What a command wrote into `folder`: {out}, or else all that is there, as when a profiler adds an extension.
 * *path is NULL if that is nothing. */
bool pg_find_written(struct pg_arena *arena, const char *folder, const char **path, struct pg_error *err);

/* Moves the files of a run to the side's folder, under the number of its round. Several go into a folder.
 * *shown is the new place, for reports. */
bool pg_keep_run(struct pg_arena *arena, const struct pg_run_folder *folder, size_t side, size_t round,
                 const struct pg_paths *files, const char **shown, struct pg_error *err);

/* These remove as much as they can: files that were not kept, the kept runs of a round, or any file or folder. */
void pg_drop_run(const struct pg_paths *files);
void pg_drop_round(const struct pg_run_folder *folder, size_t round);
void pg_remove_tree(const char *path);

#endif
