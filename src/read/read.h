/* Profiles from files, in any format that the registry knows. */
#ifndef PG_READ_READ_H
#define PG_READ_READ_H

#include "base/input.h"
#include "model/profile.h"

/* Column names for CSV profiles. NULL lets the reader find the column by its usual names. */
struct pg_csv_columns {
    const char *function, *path, *module, *run;
    const char *values; /* several, separated by commas */
};

struct pg_read_options {
    const char *format; /* NULL: detect it from the content */
    bool lenient;       /* skip malformed lines, with a warning that counts them */
    struct pg_csv_columns csv;
    size_t threads;         /* 0: one for each core */
    atomic_size_t *counter; /* may be NULL; bytes read from files are added to it as reading goes on */
};

/* Reads each of `specs` (a file, a folder of runs, a glob or "-") into the side of the same index, all in parallel.
 * Runs are ordered by file name. Any file that cannot be read whole fails the call, and no side is left empty. */
bool pg_read_sides(struct pg_arena *arena, const char *const *specs, size_t count,
                   const struct pg_read_options *options, struct pg_side *sides, struct pg_error *err);

/* Reads bytes as if they were the file `name`. */
bool pg_read_memory(struct pg_arena *arena, struct pg_str bytes, const char *name,
                    const struct pg_read_options *options, struct pg_side *side, struct pg_error *err);

/* The name of format number `index`, or NULL past the last. */
const char *pg_read_format_name(size_t index);

#endif
