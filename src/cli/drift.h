/* The policy's [drift] rules, each of which also gates the head against a pinned baseline. */
#ifndef PG_CLI_DRIFT_H
#define PG_CLI_DRIFT_H

#include "cli/command.h"
#include "runs/workloads.h"

/* Only makes sure that every pin can be loaded, before any long work. */
bool pg_find_drift_pins(struct pg_context *context);

/* Adds what the rules find to the result of `request`.
 * `workload` is NULL, or the one that the request was narrowed to. */
bool pg_check_drifts(struct pg_context *context, const struct pg_request *request, const struct pg_workload *workload,
                     struct pg_result *result);

#endif
