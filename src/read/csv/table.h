/* Where the table in a CSV file starts, what separates its cells, and its rows. Private to the CSV reader. */
#ifndef PG_READ_CSV_TABLE_H
#define PG_READ_CSV_TABLE_H

#include "read/reader.h"

/* Why a line is taken for the header, weakest first. A name is a usual or configured one for the functions. */
enum pg_csv_evidence { PG_CSV_NO_TABLE, PG_CSV_NAME_ONLY, PG_CSV_EVEN_ROWS, PG_CSV_NAME_AND_NUMBERS };

struct pg_csv_layout {
    size_t offset, line; /* of the header */
    char separator;
    enum pg_csv_evidence evidence;
};

/* Looks past title rows and `sep=` lines, and allocates nothing. `names` may be NULL. False if there is no table. */
bool pg_csv_find_table(struct pg_str text, const struct pg_csv_columns *names, struct pg_csv_layout *layout);

/* The cells are trimmed of blanks, and last until the visitor returns. */
struct pg_csv_row {
    const struct pg_str *cells;
    size_t count;
};

/* Visits the header and then each row that is not empty, with r->in->line set to the line where it starts. */
bool pg_csv_walk(struct pg_reading *r, struct pg_str text, const struct pg_csv_layout *layout,
                 bool (*visit)(void *context, struct pg_csv_row row), void *context);

#endif
