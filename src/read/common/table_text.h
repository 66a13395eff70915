/* Tables that have no end mark and may stand in the middle of other text.
 *
 * A line that is no row may be damage or the first line after the table. Only what follows can tell: it was damage
 * if another row comes. */
#ifndef PG_READ_COMMON_TABLE_TEXT_H
#define PG_READ_COMMON_TABLE_TEXT_H

#include "read/reader.h"

#define PG_REMEDY_CUT_OFF "the file looks cut off; copy or record it again, whole"

/* Start it zeroed. */
struct pg_table {
    bool damaged;  /* lenient reading skipped a line, so sums need not agree */
    size_t strays; /* lines since the last row */

    /* Private. */
    size_t first_stray;
    char quote[81];
};

/* Each takes note of the current line, and is false if reading must stop. `row_like` says that a line which could
 * not be read has the looks of a row, and so is damage even if it is the last. */
bool pg_table_row(struct pg_table *table, struct pg_reading *r);
bool pg_table_stray(struct pg_table *table, struct pg_reading *r, struct pg_str line, bool row_like);

/* At a heading: whatever stood since the last row was outside the table. */
static inline void pg_table_begin(struct pg_table *table)
{
    table->strays = 0;
}

/* Digits, a point or comma, and digits. */
bool pg_table_decimal(struct pg_str word, double *value);

/* Whether `line` starts with the blank-separated `words`, however they are spaced. If so, removes them. */
bool pg_table_cut_words(struct pg_str *line, const char *words);

#endif
