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
    bool lines;         /* also keep costs by place within each function, where the format has them */
    struct pg_csv_columns csv;
    size_t threads;         /* 0: one for each core */
    atomic_size_t *counter; /* may be NULL; bytes read from files are added to it as reading goes on */
};

/* A file's place in a run that was written in several. All zero if the file does not say. */
struct pg_part {
    uint64_t process, number, thread;
    bool last; /* it was written when the program ended */
};

/* Reads bytes as if they were the file `name`. */
bool pg_read_memory(struct pg_arena *arena, struct pg_str bytes, const char *name,
                    const struct pg_read_options *options, struct pg_side *side, struct pg_error *err);

/* The name of format number `index`, or NULL past the last. */
const char *pg_read_format_name(size_t index);

#endif
