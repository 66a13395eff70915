/* Undoes what terminals, CI logs and web pages do to text. Private to src/base.
 *
 *   colours and hyperlinks    removed
 *   no-break spaces           become blanks
 *   CR alone as the line end  becomes LF
 *   a timestamp on each line  removed, with the job and step columns or stream tag that some services add
 *   Markdown fences           the fences and all outside them become blank lines
 *   rows in `| ... | |`       unwrapped, and so are those in `| ... |`
 *
 * All but the first two are switched on by the start of the text, so clean text costs two searches for a byte. */
#ifndef PG_BASE_TIDY_H
#define PG_BASE_TIDY_H

#include "base/arena.h"
#include "base/str.h"

struct pg_tidy;

/* NULL when memory runs out. */
struct pg_tidy *pg_tidy_new(struct pg_arena *arena, struct pg_str head);

/* Tidies `text` in place and shortens *length. Returns how many of its bytes are finished; the others are an
 * incomplete line or character, to be passed again with more behind it. `fresh` counts the bytes at the end that
 * were not passed before. With `last`, all bytes are finished. */
size_t pg_tidy_apply(struct pg_tidy *tidy, char *text, size_t *length, size_t fresh, bool last);

/* Whether the text has no marks to undo but control sequences and no-break spaces. Each line can then be tidied alone,
 * and needs it only if pg_tidy_may_change says so of some part of it. pg_tidy_line returns its new length. */
bool pg_tidy_goes_by_line(const struct pg_tidy *tidy);
bool pg_tidy_may_change(struct pg_str text);
size_t pg_tidy_line(char *line, size_t length);

#endif
