/* Text from a profile, made inert for each kind of output. All of these write valid UTF-8. */
#ifndef PG_REPORT_ESCAPE_H
#define PG_REPORT_ESCAPE_H

#include "base/output.h"

/* For a terminal: control characters, direction overrides and bytes that are not UTF-8 are spelt out, as \x1b. */
void pg_put_plain(struct pg_output *out, const char *text);

/* A JSON string with its quotes, which is also safe inside an HTML script element. NULL is written as null. */
void pg_put_json_string(struct pg_output *out, const char *text);

/* NAN and infinities are written as null. */
void pg_put_json_number(struct pg_output *out, double value);

#endif
