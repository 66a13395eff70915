/* The findings at the top of a report, and their links into the rest of it. */
#ifndef PG_REPORT_HTML_FINDINGS_H
#define PG_REPORT_HTML_FINDINGS_H

#include "report/html/summary.h"

/* The phrase, as a link to the finding's frame if the page has that. `finding` may be NULL. */
void pg_html_put_linked(const struct pg_html_summary *s, const struct pg_finding *finding, const char *phrase);

/* The phrase, as a link to the first finding of part number `index`, or else to its total. */
void pg_html_put_part_link(const struct pg_html_summary *s, size_t index, const char *phrase);

/* What one click opens: the finding's lines, and a place for the script to plot its runs. Nothing without either. */
void pg_html_put_evidence(const struct pg_html_summary *s, const struct pg_finding *finding);

/* The findings, and what to do about them. */
void pg_html_put_findings(const struct pg_html_summary *s);

#endif
