/* Numbers as spreadsheets of any country write them. Private to the CSV reader. */
#ifndef PG_READ_CSV_NUMBER_H
#define PG_READ_CSV_NUMBER_H

#include "base/str.h"

/* Decimal marks, as a set. */
enum { PG_CSV_POINT = 1, PG_CSV_COMMA = 2 };

enum { PG_CSV_LONGEST_NUMBER = 64 };

struct pg_csv_number {
    double with_point, with_comma; /* its value under each decimal mark */
    unsigned marks;                /* those under which it is a number */
    struct pg_str unit;            /* of time or size, or "%"; may be empty */
    double share;                  /* the 61 of "1,500 ms (61%)", or 0 */
    bool has_share;
    char narrow[PG_CSV_LONGEST_NUMBER]; /* `unit` may lie here */
};

/* Takes "1234.5", "1.234,5", "1 234", "1'234", "12 ms" and "12 (3%)", in the digits of any script. False if it is a
 * number under neither mark. */
bool pg_csv_number_parse(struct pg_str cell, struct pg_csv_number *number);

/* Empty, or one of the ways to say so, such as "-" and "n/a". */
bool pg_csv_is_blank(struct pg_str cell);

#endif
