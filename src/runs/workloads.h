/* The runs of a side may be of different benchmarks. Taken for repeats, their differences look like noise, and any
 * regression passes. Where the files' names tell them apart, each workload can be compared by itself. */
#ifndef PG_RUNS_WORKLOADS_H
#define PG_RUNS_WORKLOADS_H

#include "runs/naming.h"

struct pg_workload {
    const char *name;
    struct pg_naming naming;
};

/* If there are no items and `unlike` is NULL, the runs are repeats. */
struct pg_workloads {
    PG_VEC(struct pg_workload) items; /* two or more, of which at least one is on every side */
    const char *unlike;               /* a sentence that names two runs which plainly are no repeats, or NULL */
};

/* `equal_work` is false if the runs are going to be scaled, so that their totals say nothing. */
bool pg_find_workloads(struct pg_arena *arena, const struct pg_side *sides, size_t count, bool equal_work,
                       struct pg_workloads *workloads, struct pg_error *err);

/* The workload's runs, which may be none, of any side. */
bool pg_select_workload(struct pg_arena *arena, const struct pg_workload *workload, const struct pg_side *side,
                        struct pg_side *selected, struct pg_error *err);

#endif
