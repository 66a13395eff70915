/* The top of a report, which needs no script: the verdict, the findings, what to do, and the remarks. */
#ifndef PG_REPORT_HTML_SUMMARY_H
#define PG_REPORT_HTML_SUMMARY_H

#include "report/html/parts.h"
#include "report/wording/wording.h"

/* What the files that write it share. */
struct pg_html_summary {
    const struct pg_wording *wording;
    const struct pg_html_parts *parts;
    struct pg_arena *arena;
    struct pg_output *out; /* to memory */
};

/* Its size is bounded, however many findings there are. */
void pg_html_put_summary(const struct pg_wording *w, const struct pg_html_parts *parts, struct pg_output *out);

#endif
