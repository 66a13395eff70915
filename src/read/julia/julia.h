/* The parts of the reader for Julia's Profile.print. */
#ifndef PG_READ_JULIA_H
#define PG_READ_JULIA_H

#include "read/reader.h"

/* One source line of one function, in a tree or a flat table. */
struct pg_julia_row {
    struct pg_str name, file; /* empty if unknown; text that was cut to the display width keeps its ellipsis */
    uint64_t line;            /* in `file`, or 0 */
    uint64_t count, overhead;
    uint64_t indent, depth; /* they differ after a +N mark */
    size_t input_line;
    bool barred;   /* a tree row in the newer style, with an Overhead column */
    bool squeezed; /* its bars show that runs of blanks were collapsed */
    bool adrift;   /* an unknown frame in the older style, which is printed without its depth */
};

struct pg_julia_printout {
    PG_VEC(struct pg_julia_row) rows;
    bool flat, has_overhead;
    size_t tables;      /* one for each group, else one */
    uint64_t snapshots; /* as stated, or 0 */
};

/* julia_row.c. Each is false if the line is no such row, and leaves views of `line` in *row. */
bool pg_julia_parse_tree_row(struct pg_str line, struct pg_julia_row *row);
bool pg_julia_parse_flat_row(struct pg_str line, bool has_overhead, struct pg_julia_row *row);

/* julia_cuts.c. Gives each cut file and name the longest spelling in the printout, where only one fits. */
bool pg_julia_join_cuts(struct pg_reading *r, struct pg_julia_printout *p);
/* Removes a final ellipsis, if there is one. */
bool pg_julia_drop_ellipsis(struct pg_str *text);

/* julia_counts.c. Feeds the builder. */
bool pg_julia_add_counts(struct pg_reading *r, struct pg_julia_printout *p);

/* julia.c. pg_reading_malformed, for a line that was read earlier. */
bool pg_julia_malformed(struct pg_reading *r, size_t line, const char *cause);

#endif
