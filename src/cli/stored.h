/* Sides that come from the baseline store: @latest, @merge-base, @COMMIT and @PIN. */
#ifndef PG_CLI_STORED_H
#define PG_CLI_STORED_H

#include "cli/command.h"
#include "store/store.h"

struct pg_stored {
    struct pg_side side;
    struct pg_other_days other_days; /* only if asked for */
    struct pg_texts notes;           /* which record was taken, and how far behind it is */
    struct pg_texts warnings;        /* such as a machine that differs from this one */
    bool missing; /* set with the error when all is well but that the store has no such baseline yet */
};

/* The suite that the policy names. */
bool pg_open_suite(struct pg_context *context, struct pg_suite *suite);

/* `spec` starts with '@'. `head` is NULL, or the side that this one will be the base for: then the profiler and
 * sampling rate are compared with it, and the recent records are read into other_days. `benchmark` is NULL for all
 * runs; if the commit lacks it, the side has no runs. */
bool pg_load_stored(struct pg_context *context, const char *spec, const char *benchmark, const struct pg_side *head,
                    struct pg_stored *stored);

#endif
