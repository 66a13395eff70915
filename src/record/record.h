/* Records the two sides of some benchmarks in rounds until each verdict is clear. docs/run.md describes it from
 * outside.
 *
 *     benchmark.h  what to record
 *     plan.h       how many rounds, and for how long
 *     folder.h     where the runs are kept
 *     record.c     which benchmark gets the next step
 *     series.h     when one has had enough; alone.h judges its waiting, and resident.h its memory
 *     rounds.h     together or in turns, and what to do if copies collide
 *     method.h     the profiler around the command: tools.h, go_test.h
 *     turn.h       one command to one sound run
 *     shell.h      the command itself, and all that it starts
 *     replay.h     gating the runs again
 *
 * Nothing here prints. */
#ifndef PG_RECORD_RECORD_H
#define PG_RECORD_RECORD_H

#include "gate/series.h"
#include "read/read.h"
#include "record/folder.h"
#include "record/plan.h"

/* Texts may hold any bytes, and last only for the call. */
struct pg_record_listener {
    /* A line that the user should see: a change of plan, or a failed command and its output. */
    void (*tell)(void *state, const char *line);
    /* A line of routine progress, about one a round. */
    void (*step)(void *state, const char *line);
    /* Commands have started, or with NULL have ended. Signals are blocked in between, also in any new thread.
     * The whole recording should end within `seconds_left`, which is INFINITY while that is unknown. */
    void (*busy)(void *state, const char *stage, double seconds_left);
    void *state;
};

struct pg_record_request {
    const struct pg_benchmark *benchmarks;
    size_t benchmark_count;
    struct pg_plan plan; /* its budget is for all benchmarks, and its rounds for each */
    const struct pg_run_folder *folder;
    const struct pg_read_options *read;
    struct pg_request gate; /* all but the sides and how they are paired; the benchmarks divide its alpha_share */
    struct pg_record_listener listener;
};

struct pg_recorded {
    struct pg_request gate;  /* with the recorded sides, and this benchmark's share of alpha */
    struct pg_result result; /* with notes that say how the runs were made and why they ended */
};

struct pg_recording {
    struct pg_recorded *benchmarks; /* in the order of the request */

    /* Set with the error. */
    int signal;                         /* this program was told to end; the caller should die of it */
    const struct pg_benchmark *culprit; /* NULL, or the benchmark whose command failed, */
    size_t side;                        /* on this side, */
    bool not_found;                     /* and whether the shell found no such program */
};

/* Fails at the first command that does, or that gives a run which a gate would refuse. Whatever happens, the finished
 * runs stay in the folder, and no process that a command started is left. */
bool pg_record(struct pg_arena *arena, const struct pg_record_request *request, struct pg_recording *recording,
               struct pg_error *err);

#endif
