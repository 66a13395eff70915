/* What commands that record take from the command line and the policy. */
#ifndef PG_CLI_BENCHMARKS_H
#define PG_CLI_BENCHMARKS_H

#include "check/check.h"
#include "cli/command.h"

/* Fills in the request's benchmarks, prefix and policy name: from the words of `command` if there are any, else from
 * the policy and --benchmark. The request has its repository. */
bool pg_choose_benchmarks(struct pg_context *context, struct pg_git *git, const struct pg_texts *command,
                          struct pg_check_request *request);

/* All but the benchmarks and the folder. */
bool pg_plan_recording(struct pg_context *context, struct pg_record_request *record);

/* Refuses an -o that cannot be written, before any long work. */
bool pg_check_outputs(struct pg_context *context);

/* The hash of a commit that the user named. */
bool pg_find_commit(struct pg_git *git, const char *name, const char **commit);

#endif
