/* The reports of `bisect`. As in report.h, a renderer that runs out of memory fails its output. */
#ifndef PG_REPORT_BISECTION_H
#define PG_REPORT_BISECTION_H

#include "bisect/bisection.h"
#include "report/report.h"

typedef void pg_bisection_renderer(struct pg_arena *scratch, const struct pg_bisection *bisection,
                                   const struct pg_report_options *options, struct pg_output *out);

pg_bisection_renderer pg_render_bisection_text, pg_render_bisection_json;

#endif
