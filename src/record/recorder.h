/* One run: a command goes in, and a profile that a gate can use comes out. */
#ifndef PG_RECORD_RECORDER_H
#define PG_RECORD_RECORDER_H

#include "cli/command.h"
#include "record/folder.h"

struct pg_recorder {
    struct pg_context *context;
    struct pg_run_folder folder;
    const char *commands[2]; /* base and head */
    double time_limit;       /* for one command: seconds, or INFINITY */
    bool noisy;              /* some run had a gated metric that is not exact */
    PG_VEC(const struct pg_profile *) runs[2];
};

/* Runs the side's command and, unless this is a warm-up, keeps the run. If the command is at fault, it is shown on
 * standard error with its last output. If this program is told to end meanwhile, it stops the command and does. */
bool pg_record(struct pg_recorder *recorder, size_t side, size_t round, bool warm_up);

/* A line of progress on standard error. */
PG_PRINTF(2, 3) void pg_tell(struct pg_context *context, const char *format, ...);

#endif
