/* The process that runs one job. All that descends from it is the job's, so it can measure that, and end it. Private
 * to src/record. */
#ifndef PG_RECORD_SUPERVISOR_H
#define PG_RECORD_SUPERVISOR_H

#include "record/script.h"

#include <signal.h>
#include <stdatomic.h>

/* In memory that the supervisors share with this program. */
struct pg_job_report {
    struct pg_job_outcome outcome;
    atomic_bool done;
};

/* For a new child to call, with `signals` blocked. Any of them but SIGCHLD stops the job. `neighbour` is NULL, or the
 * report of the job on the same core. */
_Noreturn void pg_supervise(const struct pg_job_spec *job, const struct pg_script *script, int log,
                            const sigset_t *signals, struct pg_job_report *report,
                            const struct pg_job_report *neighbour);

/* The signal that came, or 0 if none did within `seconds` or a minute. */
int pg_await_signal(const sigset_t *signals, double seconds);

#endif
