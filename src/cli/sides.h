/* The sides that a command's operands name, from files and from the store. */
#ifndef PG_CLI_SIDES_H
#define PG_CLI_SIDES_H

#include "cli/stored.h"
#include "runs/workloads.h"

struct pg_sides {
    struct pg_side *items;
    size_t count;
    struct pg_other_days other_days; /* applies if the first of several sides is stored */
    struct pg_texts notes, warnings;
    bool base_missing; /* set with the error if the store has no baseline for the first side yet */
};

bool pg_load_sides(struct pg_context *context, const char *const *specs, size_t count, struct pg_sides *sides);

/* Keeps only the runs of one workload, and the days that have some. */
bool pg_narrow_days(struct pg_context *context, const struct pg_workload *workload, struct pg_other_days *days);

#endif
