/* A command that is not measured, such as a build. It runs as a recorded one does, and nothing of it is left running.
 */
#ifndef PG_RECORD_ERRAND_H
#define PG_RECORD_ERRAND_H

#include "record/record.h"

struct pg_errand {
    const char *command; /* for the shell */
    const char *folder;  /* absolute, where it runs */
    const char *scratch; /* absolute and not there yet; for its log, and for {out} */
    const char *stage;   /* for the listener */
    double time_limit;   /* seconds, or INFINITY */
};

struct pg_errand_outcome {
    const char *failure; /* NULL, or what went wrong: "exited with status 2" */
    int signal;          /* as in pg_recording; the call then fails */
};

/* A command that fails is an outcome, and the listener is told its last output. */
bool pg_run_errand(struct pg_arena *arena, const struct pg_errand *errand, const struct pg_record_listener *listener,
                   struct pg_errand_outcome *outcome, struct pg_error *err);

#endif
