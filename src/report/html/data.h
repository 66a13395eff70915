/* The figures that the script of a report works on; assets/types.js describes them. */
#ifndef PG_REPORT_HTML_DATA_H
#define PG_REPORT_HTML_DATA_H

#include "report/html/parts.h"
#include "report/wording/wording.h"

/* `out` writes to memory. Returns how many of the bytes went to names. When memory runs out, either `out` or the
 * wording's arena fails. */
size_t pg_html_put_data(const struct pg_wording *wording, const struct pg_html_parts *parts, struct pg_output *out);

#endif
