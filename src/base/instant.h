/* Points in time, and their ISO 8601 spelling. */
#ifndef PG_BASE_INSTANT_H
#define PG_BASE_INSTANT_H

#include "base/str.h"

/* Microseconds since 1970 UTC, up to the end of the year 9999. */
typedef int64_t pg_instant;

#define PG_SECOND INT64_C(1000000)
#define PG_LAST_INSTANT (INT64_C(253402300800) * PG_SECOND - 1)

struct pg_instant_text {
    char text[32];
};

pg_instant pg_instant_now(void);

/* For durations: on a clock that never jumps. */
double pg_seconds_now(void);

/* Year, month and day, with or without a time; what git or `date` prints; or seconds since 1970. With no zone it is
 * UTC. A date that starts with its day or month, in figures, is refused: countries differ on which. */
bool pg_instant_parse(struct pg_str text, pg_instant *instant);

/* Year, month and day alone, as the start of that day. */
bool pg_instant_parse_date(struct pg_str text, pg_instant *instant);

/* "2026-03-01T10:20:30Z", for reports. */
struct pg_instant_text pg_instant_show(pg_instant instant);

/* The same, with the fraction of a second if there is one. */
struct pg_instant_text pg_instant_exact(pg_instant instant);

/* The exact spelling less dashes and colons, for file names. */
struct pg_instant_text pg_instant_compact(pg_instant instant);

#endif
