/* Undoes what terminals, CI logs and web pages do to text. Private to src/base.
 *
 *   colour codes              removed
 *   CR alone as the line end  becomes LF
 *   a timestamp on each line  removed, with the job and step columns or stream tag that some services add
 *   Markdown fences           the fences and all outside them become blank lines
 *   rows in `| ... | |`       unwrapped
 *
 * All but the first are switched on by the start of the text, so clean text costs one search for ESC. */
#ifndef PG_BASE_TIDY_H
#define PG_BASE_TIDY_H

#include "base/arena.h"
#include "base/str.h"

struct pg_tidy;

/* NULL when memory runs out. */
struct pg_tidy *pg_tidy_new(struct pg_arena *arena, struct pg_str head);

/* Tidies `text` in place and shortens *length. Returns how many of its bytes are finished; the others are an
 * incomplete line, to be passed again with more behind it. `fresh` counts the bytes at the end that were not
 * passed before. With `last`, all bytes are finished. */
size_t pg_tidy_apply(struct pg_tidy *tidy, char *text, size_t *length, size_t fresh, bool last);

#endif
