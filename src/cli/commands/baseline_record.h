/* `profgate baseline record`. */
#ifndef PG_CLI_COMMANDS_BASELINE_RECORD_H
#define PG_CLI_COMMANDS_BASELINE_RECORD_H

#include "cli/command.h"

bool pg_baseline_record(struct pg_context *context);

#endif
