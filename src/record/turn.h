/* One turn: a command goes in, and a run that a gate can use comes out. Private to src/record. */
#ifndef PG_RECORD_TURN_H
#define PG_RECORD_TURN_H

#include "record/recorder.h"
#include "record/tools.h"

struct pg_turn {
    size_t side;
    const char *stage; /* "round 3, head" */
    struct pg_job_spec job;
    const struct pg_tool *tool; /* NULL unless the recorder put it there */
    int64_t began;              /* no later than the time of any file that it writes */
    bool profiled;              /* it is to write a run */

    /* Results. */
    bool noisy;       /* the run has a gated metric that is not exact */
    bool has_results; /* the run is a harness's results, not a profile */
    struct pg_job_outcome outcome;
    struct pg_error *failure; /* NULL, or why the command or its run is no good */
    const struct pg_profile *run;
    const char *written;
    struct pg_paths files; /* that the run was read from */
};

/* Gives the turn an empty folder, a log and the benchmark's command. */
bool pg_turn_init(const struct pg_recorder *recorder, struct pg_turn *turn, const char *kind, size_t number,
                  size_t side);

/* Runs the turns at the same time, and reads their runs into `arena`. *failed is NULL, or the turn that went wrong;
 * the others may then have been cut short. Returns false for anything that is not a command's fault. */
bool pg_take_turns(const struct pg_recorder *recorder, struct pg_arena *arena, struct pg_turn *turns, size_t count,
                   const char *stage, const struct pg_turn **failed);

/* Whether the program died of a fault of its own, such as a bad address. */
bool pg_is_crash(const struct pg_job_outcome *outcome);

/* Tells the listener the command and its last output, and makes its failure the recording's. Always false. */
bool pg_blame_turn(const struct pg_recorder *recorder, const struct pg_turn *turn);

/* Moves the run to the side's folder, where reports call it *shown; or removes it. */
bool pg_keep_turn(const struct pg_recorder *recorder, const struct pg_turn *turn, size_t round, const char **shown);
void pg_drop_turn(const struct pg_turn *turn);

#endif
