/* The names that files give to units of time and size, in any letter case. */
#ifndef PG_READ_COMMON_UNITS_H
#define PG_READ_COMMON_UNITS_H

#include "base/str.h"

/* Whether `word` is among the blank-separated `words`, but for letter case. */
bool pg_is_one_of(struct pg_str word, const char *words);

/* How many of `unit` make a second, or 0 if it is no unit of time. Dividing by it keeps 10 ms at exactly 0.01. */
double pg_units_per_second(struct pg_str unit);

/* How many bytes one `unit` is, or 0 if it is no unit of size. */
double pg_bytes_per_unit(struct pg_str unit);

#endif
