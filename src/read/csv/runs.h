/* The rows of a CSV profile, once understood, into runs. Private to the CSV reader. */
#ifndef PG_READ_CSV_RUNS_H
#define PG_READ_CSV_RUNS_H

#include "read/csv/columns.h"

struct pg_csv_record {
    struct pg_str run, name, module, file;
    uint64_t source_line;
    size_t line;    /* in the CSV file */
    double *values; /* per column; NAN if blank or not a value */
};

/* Start it zeroed but for the first two. */
struct pg_csv_runs {
    struct pg_reading *r;
    const struct pg_csv_schema *schema;

    /* Private. */
    struct pg_strings labels;
    PG_VEC(struct pg_csv_run) runs; /* per label */
    PG_VEC(struct pg_csv_record) doubtful;
    PG_VEC(char) name, module;
    PG_VEC(char) label; /* of the last row */
};

/* Whether a spreadsheet's row of totals might go by this name. */
bool pg_csv_is_total_label(struct pg_str name);

/* Copies what it keeps. */
bool pg_csv_runs_add(struct pg_csv_runs *runs, const struct pg_csv_record *given);
bool pg_csv_runs_finish(struct pg_csv_runs *runs);

#endif
