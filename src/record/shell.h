/* Runs jobs at the same time, each under a supervisor process of its own. Private to src/record. */
#ifndef PG_RECORD_SHELL_H
#define PG_RECORD_SHELL_H

#include "record/job.h"
#include "record/record.h"

enum { PG_MOST_JOBS = 16 };

struct pg_batch {
    struct pg_job_spec jobs[PG_MOST_JOBS];
    size_t count;
    const struct pg_record_listener *listener;
    const char *stage; /* these two are for the listener */
    double seconds_left;

    /* Results. */
    struct pg_job_outcome outcomes[PG_MOST_JOBS];
    int signal; /* this program got it, and passed it on */
};

/* The first job that goes wrong stops the others. Fails only if the jobs could not be set up. */
bool pg_run_batch(struct pg_arena *arena, struct pg_batch *batch, struct pg_error *err);

#endif
