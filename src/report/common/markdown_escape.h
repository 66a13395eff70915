/* Phrases and code in the Markdown of GitHub and GitLab. */
#ifndef PG_REPORT_COMMON_MARKDOWN_ESCAPE_H
#define PG_REPORT_COMMON_MARKDOWN_ESCAPE_H

#include "base/output.h"

/* Names become code, and so does any other word that could be read as markup, a mention, a reference or a link:
 * a backslash would stop only the first of those. */
void pg_put_markdown(struct pg_output *out, const char *phrase);

/* The same, for a cell of a table. */
void pg_put_markdown_cell(struct pg_output *out, const char *phrase);

/* A fenced block. `lines` ends with a line end. */
void pg_put_markdown_block(struct pg_output *out, const char *language, struct pg_str lines);

#endif
