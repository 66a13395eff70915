/* One metric over a series of commits: its course, the commits at which it stepped, and slow drift.
 * docs/history.md gives the method. */
#ifndef PG_DIFF_HISTORY_H
#define PG_DIFF_HISTORY_H

#include "diff/align/align.h"

struct pg_history_record {
    const char *commit;
    const char *branch;    /* "" if unknown */
    const char *time;      /* ISO 8601 */
    const char *cpu;       /* "" if unknown */
    size_t cores;          /* 0 if unknown */
    bool new_machine;      /* the machine is known to differ from that of the record before */
    bool new_profiler;     /* the total can be compared with that of the record before, but no function can */
    const char *reference; /* NULL, or the commit that it was recorded together with */
    double relative;       /* its total over that of the chain's first reference; NAN if it has none */

    /* Set by pg_history_of. */
    size_t first_run, run_count; /* its place in the arrays that hold a value for each run */
    double speed;                /* how long its machine took for the same work, relative to the others; else 1 */
};

/* NAN is unknown. Without a correction for machine speed, both arrays of a pair hold the same values. */
struct pg_history_values {
    const double *raw, *corrected;         /* per record: the mean of its runs */
    const double *run_raw, *run_corrected; /* per run */
};

/* The total, or a function. */
struct pg_history_series {
    uint32_t function; /* PG_NONE for the total */
    bool self_only;    /* the values are those of its own code; otherwise they are inclusive */
    struct pg_history_values values;
};

/* What moved, and how far. Values are means per run: raw for the total, corrected for speed for a function. */
struct pg_history_move {
    uint32_t function;   /* PG_NONE for the total */
    struct pg_path path; /* from the root down to the frame that moved most; empty for the total */
    uint32_t deepest;    /* the function at the end of the chain below it that carries the move; else `function` */
    size_t series;       /* index of its series */
    bool self_only;      /* its own code moved, and the values are self values */
    bool moved_together; /* of the total: no function stands out, so the machine may be the cause */
    double before, after;
    double collector;  /* how far the garbage collector's cost moved along with it; else 0 */
    double low, high;  /* the 95% interval of after - before */
    double p_adjusted; /* two-sided; corrected for all series and all commits. 0 for exact values */
};

/* A step. `before` is the level of the records from `first` up to `record`, and `after` that from `record` up to
 * `end`; neither range includes its upper bound. */
struct pg_history_change {
    size_t first, record, end;
    size_t earliest, latest; /* the records that could also be the first at the new level; both `record` if sure */
    struct pg_history_move move;
};

/* A slope with no one commit to blame. `before` and `after` are the fitted values at `first` and `last`. */
struct pg_history_drift {
    size_t first, last;
    struct pg_history_move move;
};

struct pg_history {
    const char *suite, *benchmark; /* the second is NULL if it has no name */
    bool lined_up;                 /* all values are relative to one reference, so no machine is in them */
    const struct pg_history *next; /* NULL, or that of another metric or benchmark */
    struct pg_metric metric;
    const struct pg_function *functions;
    size_t function_count;

    const struct pg_history_record *records; /* oldest first; at least one */
    size_t record_count, run_count;
    bool of_results; /* the functions are independent benchmarks, and the total is their geometric mean */
    bool speed_corrected;
    bool estimated_paths; /* some run has no stacks, so paths are estimates and must be marked so */
    double alpha;         /* the chance of any false change or drift; NAN if only thresholds were applied */
    size_t test_count;    /* how many series were tested */

    /* The total, then each function that moved, then the other main functions; the costliest first in each group. */
    const struct pg_history_series *series;
    const struct pg_history_change *changes; /* oldest first; within a record the largest first */
    const struct pg_history_drift *drifts;   /* the largest first */
    size_t series_count, change_count, drift_count;

    const char *const *warnings;
    size_t warning_count;
};

/* The least shift to report: both parts must be reached. */
struct pg_history_limit {
    struct pg_name_list patterns; /* path patterns; see pattern.h */
    double ratio;                 /* of the lower level; INFINITY reports nothing */
    double share;                 /* of the total */
};

struct pg_history_request {
    const struct pg_side *sides; /* one for each commit, oldest first; at least one */
    size_t count;
    const char *metric; /* every run must have it */
    struct pg_align_options align;
    struct pg_scaling scaling;
    struct pg_name_list match; /* path patterns that select frames; all if there is none */

    double alpha;                      /* NAN judges by the limits alone */
    double alpha_share;                /* what this history may spend of it */
    double total_spread, frame_spread; /* as in stats/setup.h */
    struct pg_history_limit total, frames;
    const struct pg_history_limit *rules; /* each replaces `frames` for the functions it matches; the last wins */
    size_t rule_count;
    size_t threads; /* as for pg_parallel */
};

/* `records` has one item for each side, and is completed here. The result lives in `arena` and points into both. */
bool pg_history_of(struct pg_arena *arena, const struct pg_history_request *request, struct pg_history_record *records,
                   struct pg_history *history, struct pg_error *err);

/* The first side since the last step in any series, or 0 if there was none. It blames nobody, and so is quick.
 * Cost that only moved counts too, since that would pass for noise just the same. */
bool pg_history_last_step(const struct pg_history_request *request, size_t *side, struct pg_error *err);

#endif
