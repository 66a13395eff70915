/* The functions and calls of a callgrind file as it spells them, and how they become a profile. */
#ifndef PG_READ_CALLGRIND_GRAPH_H
#define PG_READ_CALLGRIND_GRAPH_H

#include "base/bounds.h"
#include "read/reader.h"

/* One name in one file and object. Recursion, call contexts and inlining make several of these for a function. */
struct pg_callgrind_piece {
    uint32_t name, file, object; /* in `strings` */
    uint64_t line;               /* the lowest; 0 if unknown */
    bool defined;                /* else it is only called, and its file may be a guess */
};

struct pg_callgrind_call {
    uint32_t caller, callee; /* pieces */
    double count;
};

/* Cost lines in a row that share their place in the source. */
struct pg_callgrind_line {
    uint32_t piece, file, line;
    uint32_t callee; /* a piece; PG_NONE for the function's own cost */
};

/* Columns may be shorter than the list that they belong to; the rest is 0. */
struct pg_callgrind_costs {
    struct pg_column self; /* per piece */
    struct pg_column call; /* per call */
    struct pg_column line; /* per line */
    double scale;          /* from the file's unit to the metric's */
};

struct pg_callgrind_graph {
    struct pg_strings strings;
    PG_VEC(struct pg_callgrind_piece) pieces;
    PG_VEC(struct pg_callgrind_call) calls;
    PG_VEC(struct pg_callgrind_line) lines;          /* if they were asked for */
    struct pg_callgrind_costs costs[PG_MAX_METRICS]; /* per metric of the builder */
    bool native;          /* from Valgrind, or shaped as if it were: files follow inlined code */
    bool splits_inlined;  /* even fl= follows it, so one name in two files may be one function */
    bool marks_recursion; /* the writer names a function `f'2` while it is on the stack twice */
};

/* Feeds `out`, whose metrics are the file's events. */
bool pg_callgrind_build(const struct pg_callgrind_graph *graph, struct pg_builder *out, struct pg_arena *scratch);

#endif
