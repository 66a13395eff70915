/* Lays out phrases and tables for a terminal of a given width. No line ends in a blank. */
#ifndef PG_REPORT_LAYOUT_TERMINAL_H
#define PG_REPORT_LAYOUT_TERMINAL_H

#include "report/layout/table.h"

enum pg_style { PG_STYLE_PLAIN, PG_STYLE_BOLD, PG_STYLE_DIM, PG_STYLE_BAD, PG_STYLE_GOOD, PG_STYLE_CAUTION };

struct pg_terminal {
    struct pg_arena *arena;
    struct pg_output *out;
    size_t width;
    bool colour;

    size_t column; /* where the next character goes */
    size_t owed;   /* blanks before it that are not written yet */
    size_t indent; /* where a line goes on after wrapping; reset at its end */
    bool started, gap;
};

/* Adds to the line, and wraps between words. A name is broken only if no line could hold it. */
void pg_terminal_write(struct pg_terminal *t, enum pg_style style, const char *phrase);

void pg_terminal_skip_to(struct pg_terminal *t, size_t column);

/* Moves on to `column`, and makes it the indent. */
void pg_terminal_indent(struct pg_terminal *t, size_t column);

void pg_terminal_end_line(struct pg_terminal *t);

/* One empty line, if anything stands before it and anything follows. */
void pg_terminal_gap(struct pg_terminal *t);

/* Columns that do not fit go in a further table below. */
void pg_terminal_table(struct pg_terminal *t, const struct pg_table *table);

#endif
