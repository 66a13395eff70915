/* UTF-8 and the width of text on a terminal. Nothing here depends on the locale. */
#ifndef PG_REPORT_COMMON_UNICODE_H
#define PG_REPORT_COMMON_UNICODE_H

#include "base/str.h"

struct pg_char {
    uint32_t code; /* if not `valid`, the byte */
    uint8_t length;
    bool valid;
};

/* The first character of `text`, which is not empty. A byte that starts no valid sequence is one invalid character. */
struct pg_char pg_first_char(struct pg_str text);

/* Controls, direction overrides and other characters that act on the text around them or cannot be seen. */
bool pg_char_is_hidden(uint32_t code);

/* Blanks outside ASCII too. */
bool pg_char_is_blank(uint32_t code);

/* Terminal columns: 2 for a wide character, 0 for a combining mark or a control. */
size_t pg_columns(struct pg_str text);

/* The longest start or end of `text` that takes at most `columns`. */
struct pg_str pg_first_columns(struct pg_str text, size_t columns);
struct pg_str pg_last_columns(struct pg_str text, size_t columns);

#endif
