/* `profgate baseline list`. */
#ifndef PG_CLI_COMMANDS_BASELINE_LIST_H
#define PG_CLI_COMMANDS_BASELINE_LIST_H

#include "cli/command.h"

bool pg_baseline_list(struct pg_context *context);

#endif
