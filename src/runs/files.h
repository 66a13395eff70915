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

/* The files of one side, each once. Start it zeroed but for the first two. */
struct pg_side_files {
    struct pg_arena *arena;
    struct pg_error *err;
    PG_VEC(struct pg_side_file) list;
    struct pg_strings paths;
};

/* Adds a file, a folder of runs, a glob or "-". `listed` says that it came with others like it. */
bool pg_find_files(struct pg_side_files *files, const char *spec, bool listed);

/* Adds just this file, unless it is there already. */
bool pg_add_file(struct pg_side_files *files, const char *path, bool listed, const char *folder);

#endif
