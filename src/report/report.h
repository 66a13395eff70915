/* One renderer for each output format. A renderer that runs out of memory fails its output; see base/output.h. */
#ifndef PG_REPORT_REPORT_H
#define PG_REPORT_REPORT_H

#include "base/output.h"
#include "gate/result.h"

struct pg_history;

struct pg_report_options {
    size_t top;   /* rows in a table meant for people; 0 for all */
    bool tree;    /* call paths too */
    size_t width; /* columns of the terminal */
    bool colour;
    const char *source_root; /* the checkout, so that source files can be named relative to it; may be NULL */
};

typedef void pg_result_renderer(struct pg_arena *scratch, const struct pg_result *result,
                                const struct pg_report_options *options, struct pg_output *out);
typedef void pg_history_renderer(struct pg_arena *scratch, const struct pg_history *history,
                                 const struct pg_report_options *options, struct pg_output *out);

struct pg_format {
    const char *name;       /* as typed after --format */
    const char *extensions; /* for -o, separated by blanks */
    bool all_metrics;       /* shows metrics that were not asked for, too */
    bool needs_comparison;  /* has nothing to say for `show` */
    pg_result_renderer *result;
    pg_history_renderer *history; /* NULL if the format has none */
};

/* Format number `index`, or NULL past the last. */
const struct pg_format *pg_format_at(size_t index);

pg_result_renderer pg_render_text, pg_render_json, pg_render_csv, pg_render_markdown, pg_render_html, pg_render_junit,
    pg_render_github;
pg_history_renderer pg_render_history_text, pg_render_history_json, pg_render_history_csv, pg_render_history_html;

#endif
