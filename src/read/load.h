/* One file into its runs, for src/runs. */
#ifndef PG_READ_LOAD_H
#define PG_READ_LOAD_H

#include "read/read.h"

struct pg_file {
    const char *path;
    const char *root; /* as in reader.h */
    bool listed;      /* came from a folder or glob */

    const struct pg_profile **runs; /* result; none if another file covers this one */
    size_t run_count;
    bool multipart; /* these three as in reader.h */
    struct pg_part part;
    const char *companion;
};

bool pg_load_file(struct pg_arena *arena, struct pg_file *file, const struct pg_read_options *options,
                  struct pg_error *err);

#endif
