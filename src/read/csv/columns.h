/* What the columns of a CSV file mean, from their headers and a first look at their cells. Private to its reader. */
#ifndef PG_READ_CSV_COLUMNS_H
#define PG_READ_CSV_COLUMNS_H

#include "read/reader.h"

struct pg_csv_column {
    /* From the first look. */
    struct pg_str header;
    size_t numbers, texts;
    size_t numerals;    /* texts that start with a digit */
    unsigned marks;     /* the decimal marks that some cell leaves no doubt about */
    struct pg_str unit; /* the first that follows a number */
    bool has_separator; /* some cell holds a semicolon */
    bool has_shares;    /* values come with their percentage, as in "960 (39%)" */
    double share,
        per_share;     /* the largest such percentage beside a plain value, and what one per cent is worth there */
    bool counts_calls; /* pstats writes "30/3" for 30 calls, of which 3 are not recursive */

    /* For a column of values. */
    uint32_t metric; /* PG_NONE for any other */
    bool inclusive;
    double per_second, bytes; /* what the header's unit is worth; 0 if it is of another kind */
};

struct pg_csv_schema {
    struct pg_csv_column *columns;
    size_t count;
    size_t name, module, file, line, run; /* PG_NOT_FOUND if absent; `name` never is */
    bool has_paths;                       /* `name` holds call paths */
    bool is_own;                          /* profgate wrote it */
};

/* Whether this is the header of a function or path column. `names` may be NULL. */
bool pg_csv_names_functions(struct pg_str header, const struct pg_csv_columns *names);

/* Fills in all that follows from the first look, and declares the metrics in r->out. */
bool pg_csv_choose_columns(struct pg_reading *r, struct pg_csv_schema *schema);

#endif
