/* Chooses the part of a result that goes into a page of bounded size. */
#ifndef PG_REPORT_HTML_FOLD_H
#define PG_REPORT_HTML_FOLD_H

#include "gate/result.h"

/* The nodes that have any cost, the most important first. */
struct pg_html_ranking {
    const uint32_t *nodes;
    size_t count;
    size_t pinned; /* the first ones, which are never folded: the root and those of findings */
};

struct pg_html_limits {
    size_t metrics, nodes, functions, name_columns;
    size_t runs;      /* a side, to draw as dots */
    size_t with_runs; /* how many functions, and how many nodes, get dots */
};

struct pg_html_node {
    uint32_t source; /* in the alignment */
    uint32_t parent; /* in the page */
    uint32_t gap;    /* if not 0, this stands for so many folded callers of `source`, which comes next */
};

struct pg_html_fold {
    struct pg_html_limits limits;
    PG_VEC(struct pg_html_node) nodes; /* parents precede children */
    PG_VEC(uint32_t) functions;        /* of the alignment, the most important first */
    const uint32_t *ranked_nodes;      /* of the alignment, the most important first */
    size_t kept_nodes, folded_nodes;   /* gaps are not counted */
    uint32_t *node_ids, *function_ids; /* from the alignment's to the page's, or PG_NONE */
};

/* Each is false when memory runs out. */
bool pg_html_rank(struct pg_arena *arena, const struct pg_result *result, struct pg_html_ranking *ranking);
bool pg_html_fold(struct pg_arena *arena, const struct pg_result *result, const struct pg_html_ranking *ranking,
                  struct pg_html_limits limits, struct pg_html_fold *fold);

#endif
