#include "write/csv_cell.h"

#include "base/formula.h"

#include <csv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Semicolons and tabs count too: where they are the separator, what follows one would start a cell. */
static bool needs_quotes(struct pg_str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == ',' || c == '"' || c == ';' || (unsigned char)c < ' ')
            return true;
    }
    return pg_str_trim(text).len < text.len;
}

void pg_put_csv_cell(struct pg_output *out, struct pg_str text)
{
    enum { PIECE = 256 };
    bool guarded = pg_formula_needs_guard(text);
    if (!guarded && !needs_quotes(text)) {
        pg_put(out, text);
        return;
    }
    pg_puts(out, guarded ? "\"'" : "\"");
    for (size_t at = 0; at < text.len; at += PIECE) { /* libcsv puts quotes round each piece; they are left off */
        char quoted[2 * PIECE + 2];
        size_t length = csv_write(quoted, sizeof quoted, text.ptr + at, text.len - at < PIECE ? text.len - at : PIECE);
        pg_put(out, (struct pg_str){quoted + 1, length - 2});
    }
    pg_putc(out, '"');
}

void pg_put_csv_number(struct pg_output *out, double value)
{
    char text[32] = "";
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    pg_puts(out, text);
}
