/* Spreadsheets run a CSV cell that starts like a formula. An apostrophe in front makes it text.
 *
 * Text that already has apostrophes before such a start gets one more, so taking one off always restores it. */
#ifndef PG_BASE_FORMULA_H
#define PG_BASE_FORMULA_H

#include "base/str.h"

static inline bool pg_formula_needs_guard(struct pg_str text)
{
    while (pg_str_starts(text, "'"))
        text = pg_str_from(text, 1);
    return text.len > 0 && text.ptr[0] != '\0' && strchr("=+-@\t\r\n", text.ptr[0]);
}

/* The text that a cell stands for. */
static inline struct pg_str pg_formula_unguard(struct pg_str cell)
{
    return pg_str_starts(cell, "'") && pg_formula_needs_guard(cell) ? pg_str_from(cell, 1) : cell;
}

#endif
