/* Runs of several sides, laid over one table of functions and one call tree.
 *
 * A function is a stable name plus its module; a node is a function at one path from the root. Runs are not
 * merged: each keeps its own values, and gains maps from its symbols and stacks to the shared ones. */
#ifndef PG_DIFF_ALIGN_ALIGNMENT_H
#define PG_DIFF_ALIGN_ALIGNMENT_H

#include "model/profile.h"

struct pg_function {
    const char *name;                  /* on the latest side that has it */
    const char *module;                /* "" if unknown; of a path, only as much of the end as tells it from others */
    const char *old_name, *old_module; /* both NULL unless it was renamed, or moved to another module */
    const char *file;                  /* as the latest side gives it: NULL and 0 if unknown */
    uint32_t line;
    uint32_t name_id;    /* the same for all functions of this name */
    uint64_t renamed_on; /* bit (side % 64) is set for each side on which that was seen */
    bool unknown;        /* stands for code that the profiler had no symbol for */
    bool library;        /* not the project's own code */
};

struct pg_aligned_run {
    const struct pg_profile *profile;
    const uint32_t *functions; /* per symbol: its function, or PG_NONE if it is hidden */
    const uint32_t *stacks;    /* per stack: the shared node that takes its value, or PG_NONE if it is dropped */
};

struct pg_aligned_side {
    const char *label;
    const struct pg_aligned_run *runs;
    size_t run_count;
};

struct pg_alignment {
    const struct pg_function *functions;
    const struct pg_node *nodes; /* `symbol` is a function; parents precede children; node 0 is PG_ROOT */
    const bool *outermost;       /* per node: its function is not also among its ancestors */
    const struct pg_aligned_side *sides;
    size_t function_count, node_count, side_count;
    size_t day_count; /* as in the options */

    bool estimated_paths; /* some run has no stacks, so paths are estimates and must be marked so */
    bool filtered;        /* stacks were dropped, so inclusive figures stated by a file no longer hold */
    const char *const *warnings;
    size_t warning_count;
};

/* NULL unless the functions are independent benchmarks; see model/results.h. */
static inline const struct pg_results_kind *pg_results_in(const struct pg_alignment *alignment)
{
    return alignment->sides[0].runs[0].profile->results;
}

struct pg_name_list {
    const char *const *items;
    size_t count;
};

struct pg_align_options {
    bool raw_names;
    struct pg_name_list hide, drop, focus, root; /* patterns for names; see pattern.h */
    struct pg_name_list project, library;        /* likewise, or for modules and files; `project` wins */
    struct pg_name_list rename_from, rename_to;  /* pairs that the user gave */
    struct pg_name_list watched;                 /* path patterns of rules, whose functions are paired more readily */
    const char *rename_metric; /* renames are detected by the costs in this metric; NULL detects none */
    bool in_sequence;          /* each side follows the one before it; otherwise each is set against the first */
    size_t day_count; /* this many sides at the end are earlier records of the first, there only to measure noise */
};

/* Orders, as strcmp gives them, that hold whatever the order of the input was: for breaking ties. */
int pg_function_order(const struct pg_function *a, const struct pg_function *b);
int pg_node_order(const struct pg_alignment *alignment, uint32_t a, uint32_t b);

/* The functions from the root down to `node`; none for PG_ROOT. */
struct pg_path {
    const uint32_t *functions;
    size_t length;
};

/* False when memory runs out. */
bool pg_path_to(struct pg_arena *arena, const struct pg_alignment *alignment, uint32_t node, struct pg_path *path);

#endif
