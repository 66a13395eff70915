/* One file into its runs. Private to src/read. */
#ifndef PG_READ_LOAD_H
#define PG_READ_LOAD_H

#include "read/read.h"

struct pg_file {
    const char *path;
    bool listed; /* came from a folder or glob */
    bool nested; /* lies in a folder inside a folder of runs, which only a multipart format may */

    const struct pg_profile **runs; /* result; none if another file covers this one */
    size_t run_count;
};

bool pg_load_file(struct pg_arena *arena, struct pg_file *file, const struct pg_read_options *options,
                  struct pg_error *err);

#endif
