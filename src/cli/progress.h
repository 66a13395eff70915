/* A line on standard error that shows what is going on, if that is a terminal and the work lasts over a second. */
#ifndef PG_CLI_PROGRESS_H
#define PG_CLI_PROGRESS_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

struct pg_progress {
    atomic_size_t bytes; /* read so far in this stage; readers add to it */
    bool running;        /* there is such a line, or will be */

    /* Private. */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    char stage[72];
    double due; /* when all should be done, or 0 */
    bool drawn;
};

void pg_progress_start(struct pg_progress *progress);

/* Names the current stage, in the program's own words. */
PG_PRINTF(2, 3) void pg_progress_stage(struct pg_progress *progress, const char *format, ...);

/* Counts down from `seconds`, if that is finite, until the next stage. */
void pg_progress_expect(struct pg_progress *progress, double seconds);

/* Prints a message above the line. */
void pg_progress_print(struct pg_progress *progress, const char *message);

/* Wipes the line for good. May be called again. */
void pg_progress_stop(struct pg_progress *progress);

#endif
