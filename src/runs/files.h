/* From what the user typed for a side to the files behind it. Private to src/runs. */
#ifndef PG_RUNS_FILES_H
#define PG_RUNS_FILES_H

#include "base/hash.h"
#include "read/load.h"

struct pg_side_file {
    struct pg_file file;
    const char *folder;     /* NULL, or the folder within the side that it lies in, which holds one run */
    const char *stands_for; /* NULL, or the empty file that this must be a thread of */
    bool is_folder;         /* `folder` is the recording, and the file only its header */
    bool left_out, loaded;
};

/* The files of one side. Start it zeroed but for the first two. */
struct pg_side_files {
    struct pg_arena *arena;
    struct pg_error *err;
    PG_VEC(struct pg_side_file) list;
    struct pg_strings paths;
    struct pg_idmap places; /* a path's id to its place in the list */
};

/* Adds a file, a folder of runs, a glob or "-". `listed` says that it came with others like it. */
bool pg_find_files(struct pg_side_files *files, const char *spec, bool listed);

/* Adds a part that lies beside a file of the side, unless it is there already. */
bool pg_add_part(struct pg_side_files *files, const char *path, const char *folder);

#endif
