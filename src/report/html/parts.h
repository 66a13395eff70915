/* A page has one part for each benchmark, the worst first, and its flame graph and table show one part at a time. */
#ifndef PG_REPORT_HTML_PARTS_H
#define PG_REPORT_HTML_PARTS_H

#include "report/html/fold.h"

struct pg_html_part {
    const struct pg_result *benchmark; /* as findings refer to it */
    struct pg_result result;           /* the same, as the page shows it */
    struct pg_html_ranking ranking;
    struct pg_html_limits limits;
    struct pg_html_fold fold; /* of the present attempt at a page */
};

struct pg_html_parts {
    struct pg_html_part *items;
    size_t count; /* at least 1; of a very large suite, only the worst benchmarks */
};

/* With no base, a page shows the head alone, not the head against its copy. */
struct pg_result pg_html_shown(const struct pg_result *result);

/* "together" or "interleaved"; NULL unless the runs were made in rounds. */
const char *pg_html_rounds_of(const struct pg_result *result);

/* Sets all but the limits and the folds. False when memory runs out. */
bool pg_html_parts_of(struct pg_arena *arena, const struct pg_result *result, struct pg_html_parts *parts);

/* NULL if the finding's benchmark was left out. */
const struct pg_html_part *pg_html_part_of(const struct pg_html_parts *parts, const struct pg_finding *finding);

#endif
