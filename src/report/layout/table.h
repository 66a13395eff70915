/* The tables of the text and Markdown reports: which rows, which columns and what each cell says. */
#ifndef PG_REPORT_LAYOUT_TABLE_H
#define PG_REPORT_LAYOUT_TABLE_H

#include "report/wording/wording.h"

struct pg_column {
    const char *group; /* a heading over neighbouring columns, or "" */
    const char *title;
};

enum pg_trend { PG_TREND_NONE, PG_TREND_UP, PG_TREND_DOWN };

struct pg_cell {
    const char *text;    /* ASCII */
    enum pg_trend trend; /* of the cost, in a change that is significant */
};

struct pg_row {
    const char *name;      /* as the profile has it, so not yet safe to show */
    size_t depth;          /* in a tree */
    struct pg_cell *cells; /* per column; NULL in a row that stands for frames left out */
};

struct pg_table {
    const char *title; /* a phrase that heads the names */
    PG_VEC(struct pg_column) columns;
    PG_VEC(struct pg_row) rows;
    const char *footnote; /* a phrase, or NULL */
};

/* `top` is the most functions to list, and sets the size of the tree; 0 is all. A table with nothing to show has no
 * rows. As in wording.h, check the arena at the end. Only the tree takes a pass over the call paths. */
struct pg_table pg_function_table(const struct pg_wording *w, const struct pg_metric_result *metric, size_t top);
struct pg_table pg_tree_table(const struct pg_wording *w, const struct pg_metric_result *metric, size_t top);

/* Of several benchmarks, those in which something changed, or else the first. */
bool pg_deserves_tables(const struct pg_result *result, size_t benchmark);

#endif
