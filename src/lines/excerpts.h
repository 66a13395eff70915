/* The source around an edit and a function's costliest lines, with the cost of each line. Private to src/lines. */
#ifndef PG_LINES_EXCERPTS_H
#define PG_LINES_EXCERPTS_H

#include "lines/changed.h"
#include "lines/lines.h"

struct pg_excerpt_request {
    const struct pg_function_costs *costs;
    const char *function; /* whose costs they are */
    bool self_only;
    struct pg_edit edit; /* its file may be NULL */
    bool edit_alone;     /* the costliest lines are not wanted */
    double least_growth; /* of a line that counts as grown */
};

/* Adds to lines->excerpts, which live in `arena`. False when memory runs out. */
bool pg_add_excerpts(struct pg_arena *arena, struct pg_line_search *search, const struct pg_excerpt_request *request,
                     struct pg_lines *lines);

#endif
