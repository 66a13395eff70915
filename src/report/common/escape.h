/* Text from a profile, made inert for each kind of output. All of these write valid UTF-8. */
#ifndef PG_REPORT_COMMON_ESCAPE_H
#define PG_REPORT_COMMON_ESCAPE_H

#include "base/output.h"

/* For a terminal: control characters, direction overrides and bytes that are not UTF-8 are spelt out, as \x1b.
 * So is one character of whatever a CI service would obey in its log: `::` at the start of a word, `##[`, `##vso[`. */
void pg_put_plain(struct pg_output *out, const char *text);

/* What pg_put_plain writes, which is `text` itself if that needs no change. "" when memory runs out. */
const char *pg_plain(struct pg_arena *arena, const char *text);

/* Likewise, but with its middle left out if it would take more than `columns`. 0 sets no limit. */
const char *pg_plain_within(struct pg_arena *arena, const char *text, size_t columns);

/* As pg_put_plain, for the content of an XML or HTML element or of a quoted attribute. */
void pg_put_xml(struct pg_output *out, const char *text);

/* A JSON string with its quotes, which is also safe inside an HTML script element. NULL is written as null.
 * A parser gets the text back as it was, but for bytes that are not UTF-8, which are spelt out. */
void pg_put_json_string(struct pg_output *out, const char *text);

/* Twelve significant digits, and all digits of a whole number below 1e18. NAN and infinities are written as null. */
void pg_put_json_number(struct pg_output *out, double value);

#endif
