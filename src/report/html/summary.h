/* The top of a report, which needs no script: the verdict, the findings, what to do, and the remarks. */
#ifndef PG_REPORT_HTML_SUMMARY_H
#define PG_REPORT_HTML_SUMMARY_H

#include "report/html/fold.h"
#include "report/wording/wording.h"

/* Its size is bounded, however many findings there are. */
void pg_html_put_summary(const struct pg_wording *w, const struct pg_html_fold *fold, struct pg_output *out);

#endif
