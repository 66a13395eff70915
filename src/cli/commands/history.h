/* The policy in the terms of diff/history.h, for `history` and for gates against a stored baseline. */
#ifndef PG_CLI_COMMANDS_HISTORY_H
#define PG_CLI_COMMANDS_HISTORY_H

#include "cli/command.h"

/* Shortens `days`, which is oldest first, to the records since the last step in any gated metric. Too few
 * records to measure a spread are left as they are. */
bool pg_stop_at_last_step(struct pg_context *context, struct pg_other_days *days);

#endif
