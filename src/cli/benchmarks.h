/* Which benchmarks the user means, and where their commands run. */
#ifndef PG_CLI_BENCHMARKS_H
#define PG_CLI_BENCHMARKS_H

#include "check/check.h"
#include "cli/command.h"

/* Fills in the request's benchmarks, prefix and policy name: from the words of `command` if there are any, else from
 * the policy and --benchmark. The request has its repository. */
bool pg_choose_benchmarks(struct pg_context *context, struct pg_git *git, const struct pg_texts *command,
                          struct pg_check_request *request);

#endif
