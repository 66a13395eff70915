/* Records two sides in rounds until the verdict is clear. docs/run.md describes it from outside.
 *
 *     plan.h     how many rounds, and for how long
 *     folder.h   where the runs are kept
 *     rounds.c   the order of turns, and when to stop
 *     turn.h     one command to one sound run
 *     shell.h    the command itself, and all that it starts
 *
 * Nothing here prints. */
#ifndef PG_RECORD_RECORD_H
#define PG_RECORD_RECORD_H

#include "gate/series.h"
#include "read/read.h"
#include "record/folder.h"
#include "record/plan.h"

struct pg_record_listener {
    /* A line of progress, or of a failed command's output. It may hold any bytes. */
    void (*tell)(void *state, const char *line);
    /* A command has started, or with NULL has ended. Signals are blocked in between, also in any new thread. */
    void (*busy)(void *state, const char *stage);
    void *state;
};

struct pg_record_request {
    const char *commands[PG_RECORDED_SIDES]; /* for the shell, each with {out} */
    struct pg_plan plan;
    const struct pg_run_folder *folder;
    const struct pg_read_options *read;
    struct pg_request gate; /* all but the sides and how they are paired */
    struct pg_record_listener listener;
};

struct pg_recording {
    struct pg_request gate;  /* with the recorded sides */
    struct pg_result result; /* with a note that says why the runs ended */
    int signal;              /* set with the error if this program was told to end; the caller should die of it */
};

/* Refuses a command that lacks {out}. `name` says where the user gave it. */
bool pg_check_command(const char *name, const char *command, struct pg_error *err);

/* Fails at the first command that does, or that gives a run which a gate would refuse. Whatever happens, the finished
 * runs stay in the folder, and no process that a command started is left. */
bool pg_record(struct pg_arena *arena, const struct pg_record_request *request, struct pg_recording *recording,
               struct pg_error *err);

#endif
