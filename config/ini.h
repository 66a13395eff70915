/* The syntax of an INI file: inih, made to say where each line is.
 * Private to config/. */
#ifndef PG_CONFIG_INI_H
#define PG_CONFIG_INI_H

#include "base/input.h"

#define PG_INI_MAX_LINE 8192
#define PG_INI_MAX_SECTION 49 /* inih cuts longer headers without a word */

/* The texts last until the call returns. An error needs no place: the file and line are added. */
struct pg_ini_handler {
    bool (*section)(void *state, struct pg_str header, size_t line, struct pg_error *err);
    /* `rest` is the value with its comment and quotes, since their meaning depends on the key. */
    bool (*key)(void *state, struct pg_str key, struct pg_str rest, size_t line, struct pg_error *err);
    void *state;
};

/* Stops at the first error. Empty sections are reported too, and indentation means nothing. */
bool pg_ini_read(struct pg_input *in, const struct pg_ini_handler *handler, struct pg_error *err);

#endif
