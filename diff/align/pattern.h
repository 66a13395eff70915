/* Patterns for functions and call paths.
 *
 * In a name, `*` stands for any text and nothing else is special, so `operator[]` and `App\Foo` match themselves.
 * A function answers to its name, its name without the parameter list, `module.name` and `module:name`, and to
 * the same forms of its old name. A path pattern is such names between `;`, with `**` for any number of frames,
 * none included. It matches the end of a path: `parse` matches every frame of that function. */
#ifndef PG_DIFF_ALIGN_PATTERN_H
#define PG_DIFF_ALIGN_PATTERN_H

#include "diff/align/alignment.h"

bool pg_glob_matches(struct pg_str pattern, struct pg_str text);
bool pg_function_matches(struct pg_str pattern, const struct pg_function *function);

/* Sets marks[node] to `mark` for each node that the path pattern matches, and says whether there was one. */
bool pg_pattern_mark(const struct pg_alignment *alignment, const char *pattern, uint16_t mark, uint16_t *marks,
                     bool *matched, struct pg_error *err);

/* Likewise, but a path also matches if it does without some of the functions that `passed` flags. */
bool pg_pattern_mark_passing(const struct pg_alignment *alignment, const char *pattern, const bool *passed,
                             uint16_t mark, uint16_t *marks, bool *matched, struct pg_error *err);

#endif
