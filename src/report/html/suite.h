/* The table of a report's benchmarks, the worst first. */
#ifndef PG_REPORT_HTML_SUITE_H
#define PG_REPORT_HTML_SUITE_H

#include "report/html/summary.h"

void pg_html_put_suite(const struct pg_html_summary *s);

#endif
