/* From sides to a result, whatever their runs turn out to be. */
#ifndef PG_CLI_JUDGE_H
#define PG_CLI_JUDGE_H

#include "cli/command.h"
#include "runs/workloads.h"

/* pg_evaluate, the findings' lines, and for a gate the [drift] rules, which share alpha. Sides that hold several
 * benchmarks are compared one benchmark at a time, and the results merged. */
bool pg_judge_sides(struct pg_context *context, const struct pg_request *request, struct pg_result *result);

/* Keeps a result from passing if the runs of a side are no repeats. */
bool pg_doubt_unlike_runs(struct pg_context *context, const struct pg_side *sides, size_t count,
                          struct pg_result *result);

/* pg_find_workloads, under the policy. */
bool pg_workloads_of(struct pg_context *context, const struct pg_side *sides, size_t count,
                     struct pg_workloads *workloads);

#endif
