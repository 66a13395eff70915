/* How a check shows its progress on standard error. */
#ifndef PG_CLI_LISTENER_H
#define PG_CLI_LISTENER_H

#include "cli/progress.h"
#include "record/record.h"

/* A terminal gets one line that changes, with the time left. A log gets a line for each step. */
struct pg_record_listener pg_listener_for(struct pg_progress *progress);

#endif
