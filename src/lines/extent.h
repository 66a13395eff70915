/* Where functions and constants begin and end in source text. Private to src/lines.
 *
 * No language is parsed. Code in any of them is indented by its structure, so a block is a header and the lines after
 * it that stand further in. */
#ifndef PG_LINES_EXTENT_H
#define PG_LINES_EXTENT_H

#include "lines/source.h"

struct pg_extent {
    const struct pg_source_file *file;
    uint32_t first, last;
};

/* The word that a definition calls the function by: "get" for "ns::Map<int>::get(int)" and "pkg.(*Map).get". */
struct pg_str pg_short_name(const char *name);

/* Neither blank nor a comment. */
bool pg_is_code(const struct pg_source_file *file, uint32_t line);

size_t pg_indent_of(struct pg_str line);

/* The function that holds the line: the one called `name` if there is such, else the innermost. Outside any function,
 * the whole statement. `name` may be empty. */
struct pg_extent pg_extent_around(const struct pg_source_file *file, uint32_t line, struct pg_str name);

/* The first function of that name; `file` is NULL if there is none. */
struct pg_extent pg_extent_named(const struct pg_source_file *file, struct pg_str name);

enum pg_definition { PG_DEFINES_NOTHING, PG_DEFINES_VALUE, PG_DEFINES_FUNCTION };

/* What the line is part of: a macro, a constant or variable outside any function, or a function; and its name. */
enum pg_definition pg_definition_around(const struct pg_source_file *file, uint32_t line, struct pg_str *name);

/* Whether its code has that word. */
bool pg_extent_uses(struct pg_extent extent, struct pg_str word);

#endif
