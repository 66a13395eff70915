/* One of the user's commands, run by the shell so that a failure anywhere in it shows, and none of it outlives its
 * turn. Private to src/record. */
#ifndef PG_RECORD_SHELL_H
#define PG_RECORD_SHELL_H

#include "record/record.h"

struct pg_shell_job {
    const char *command; /* with {out} in it */
    const char *folder;  /* absolute; {out} is the file PG_OUT_NAME in it */
    const char *log;     /* a new file, for its standard output and error */
    const char *stage;   /* for the listener */
    double time_limit;   /* seconds, or INFINITY */
    const struct pg_record_listener *listener;
};

enum pg_shell_end {
    PG_SHELL_EXITED,
    PG_SHELL_SIGNALLED,
    PG_SHELL_TIMED_OUT,
    PG_SHELL_WANTED_TERMINAL,
    PG_SHELL_LEFT_PROCESS, /* one that cannot be stopped, such as another user's */
    PG_SHELL_INTERRUPTED,  /* this program got the signal, and passed it on */
};

struct pg_shell_outcome {
    enum pg_shell_end end;
    int number; /* the exit status, the signal, or the process */
};

/* Fails only if the command could not be started. No other child may be started meanwhile. */
bool pg_shell_run(struct pg_arena *arena, const struct pg_shell_job *job, struct pg_shell_outcome *outcome,
                  struct pg_error *err);

#endif
