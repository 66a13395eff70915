/* One cell of a CSV file. The caller writes the commas and line ends. */
#ifndef PG_WRITE_CSV_CELL_H
#define PG_WRITE_CSV_CELL_H

#include "base/output.h"

/* Text, quoted where it must be and inert in a spreadsheet. pg_formula_unguard (base/formula.h) gives it back. */
void pg_put_csv_cell(struct pg_output *out, struct pg_str text);

/* The fewest digits that read back as the same number. Nothing if it is not finite: unknown is an empty cell. */
void pg_put_csv_number(struct pg_output *out, double value);

#endif
