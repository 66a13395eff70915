/* Writes JSON, and minds the commas.
 *
 * Start with `struct pg_json json = {.out = out}`. A `key` is a plain literal, or NULL for an item of an array or
 * for the document itself. The two outer levels have an item on each line; closing the document ends the line. */
#ifndef PG_REPORT_COMMON_JSON_WRITER_H
#define PG_REPORT_COMMON_JSON_WRITER_H

#include "base/output.h"

struct pg_json {
    struct pg_output *out;
    size_t depth;
    bool has_items; /* the innermost open object or array */
};

void pg_json_object(struct pg_json *json, const char *key);
void pg_json_end_object(struct pg_json *json);
void pg_json_array(struct pg_json *json, const char *key);
void pg_json_end_array(struct pg_json *json);

/* NULL and NAN are written as null. */
void pg_json_string(struct pg_json *json, const char *key, const char *text);
void pg_json_number(struct pg_json *json, const char *key, double value);
void pg_json_count(struct pg_json *json, const char *key, size_t count);
void pg_json_bool(struct pg_json *json, const char *key, bool value);
void pg_json_null(struct pg_json *json, const char *key);

void pg_json_strings(struct pg_json *json, const char *key, const char *const *items, size_t count);
void pg_json_numbers(struct pg_json *json, const char *key, const double *values, size_t count);

#endif
