/* One of the user's commands, run by the shell in a process group of its own so that all of it can be stopped. */
#ifndef PG_RECORD_SHELL_H
#define PG_RECORD_SHELL_H

#include "cli/command.h"

struct pg_shell_job {
    const char *command; /* with {out} in it */
    const char *folder;  /* absolute; {out} is the file PG_OUT_NAME in it */
    const char *log;     /* a new file, for its standard output and error */
    const char *stage;   /* for the progress line */
    double time_limit;   /* seconds, or INFINITY */
};

#define PG_OUT_NAME "profile"

enum pg_shell_end {
    PG_SHELL_EXITED,
    PG_SHELL_SIGNALLED,
    PG_SHELL_TIMED_OUT,
    PG_SHELL_WANTED_TERMINAL,
    PG_SHELL_INTERRUPTED, /* this program got the signal, and passed it on */
};

struct pg_shell_outcome {
    enum pg_shell_end end;
    int number; /* the exit status, or the signal */
};

/* Where the next {out} stands, or NULL. The shell's own ${out} is not one. */
const char *pg_find_out(const char *command);

/* Fails only if the command could not be started. */
bool pg_shell_run(struct pg_context *context, const struct pg_shell_job *job, struct pg_shell_outcome *outcome);

/* On a clock that never jumps. */
double pg_seconds_now(void);

#endif
