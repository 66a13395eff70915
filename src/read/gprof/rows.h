/* The lines of a gprof report, each taken apart by itself. Columns shift, so they are read as words. */
#ifndef PG_READ_GPROF_ROWS_H
#define PG_READ_GPROF_ROWS_H

#include "base/str.h"

/* `NAME <cycle K> [I]`. The name still has the place that -l and --inline-file-names add. */
struct pg_gprof_label {
    struct pg_str name;
    uint64_t cycle, index; /* 0 if none */
    bool listed;           /* the index is in square brackets, which promise an entry in the graph */
};

struct pg_gprof_row {
    struct pg_gprof_label label;
    double percent, cumulative, self, children;
    uint64_t calls; /* the first number of `N`, `N+M` or `N/TOTAL` */
};

/* Each takes a trimmed line, and is false if it is not of that kind. */
bool pg_gprof_flat_row(struct pg_str line, struct pg_gprof_row *row);
bool pg_gprof_primary_row(struct pg_str line, struct pg_gprof_row *row);
bool pg_gprof_arc_row(struct pg_str line, struct pg_gprof_row *row);

/* Removes the next `[I] TEXT` from a line of the index by name. */
bool pg_gprof_take_index_cell(struct pg_str *line, uint64_t *index, struct pg_str *text);

struct pg_gprof_place {
    struct pg_str function, file;
    uint64_t line;
    bool per_line; /* from -l: the row is one source line of the function */
};

/* Takes apart `f (file.c:12 @ 4011a0)` and `f (file.c:12)`. Anything else is all function. */
struct pg_gprof_place pg_gprof_place_of(struct pg_str name);

#endif
