/* A finding's lines of source, as a diff with each line's cost on both sides. */
#ifndef PG_REPORT_HTML_EXCERPTS_H
#define PG_REPORT_HTML_EXCERPTS_H

#include "report/wording/wording.h"

/* The finding must have `lines`. */
void pg_html_put_excerpts(const struct pg_wording *w, const struct pg_finding *finding, struct pg_output *out);

#endif
