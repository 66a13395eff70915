/* The edit that lies nearest to a finding. Private to src/lines. */
#ifndef PG_LINES_CHANGED_H
#define PG_LINES_CHANGED_H

#include "lines/costs.h"

/* A changed line of code in the head, or the line next to code that was removed. */
struct pg_edit {
    const struct pg_source_file *file; /* NULL for none */
    uint32_t line;
    bool removal;
};

/* A line of a macro, a constant or a function, which other code may use by that name. */
struct pg_named_edit {
    struct pg_edit edit;
    struct pg_str name;
    bool is_function;
};

struct pg_named_edits {
    struct pg_named_edit *items;
    size_t count, capacity;
};

/* Both are false when memory runs out. */
bool pg_list_named_edits(struct pg_line_search *search, struct pg_named_edits *edits);

/* *function is the one on the finding's path that the edit was found for. */
bool pg_nearest_edit(struct pg_line_search *search, const struct pg_named_edits *named,
                     const struct pg_finding *finding, struct pg_edit *edit, uint32_t *function);

#endif
