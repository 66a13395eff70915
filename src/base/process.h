/* Other programs, started from an argument list.
 *
 * A child starts with default signal handling, whatever this process ignores or blocks. Threads may start children at
 * once. */
#ifndef PG_BASE_PROCESS_H
#define PG_BASE_PROCESS_H

#include "base/arena.h"
#include "base/str.h"

#include <sys/types.h>

struct pg_spawn {
    const char *const *argv;     /* ends with NULL; argv[0] is looked for on PATH */
    int input, output, messages; /* borrowed; the input is empty if it is -1 */
    bool own_group;              /* it leads a new process group, which the terminal's Ctrl-C does not reach */
};

/* How every child starts. The caller must wait for it. Sets errno on failure. */
bool pg_spawn(const struct pg_spawn *how, pid_t *pid);

/* A child whose output is read. Its messages go to a temporary file, so it cannot stall on them meanwhile. */
struct pg_process {
    const char *name;
    pid_t pid;
    int output;   /* reads its standard output; a caller that takes this over sets it to -1 */
    int messages; /* its standard error */
    bool missing; /* it could not be started because there is no such program */
};

/* The texts are terminated, and live in the arena. */
struct pg_process_result {
    int status;                 /* the exit status, or 128 plus the signal that ended it */
    bool missing;               /* as above; set by pg_process_run */
    struct pg_str output;       /* set by pg_process_run */
    struct pg_str messages;     /* the end of its standard error */
    struct pg_str last_message; /* the last line of that which is not blank */
};

/* Looks for argv[0] on PATH; `argv` ends with NULL. `input` is borrowed as the child's standard input, which is empty
 * if that is -1. After success the caller must call pg_process_wait. */
bool pg_process_start(struct pg_process *process, const char *const *argv, int input, struct pg_error *err);

/* Closes the output, so that a child which is still writing ends, and waits. A bad exit status is no failure here. */
bool pg_process_wait(struct pg_arena *arena, struct pg_process *process, struct pg_process_result *result,
                     struct pg_error *err);

/* Starts the program with no input, collects its output and waits. */
bool pg_process_run(struct pg_arena *arena, const char *const *argv, struct pg_process_result *result,
                    struct pg_error *err);

/* A file in $TMPDIR that has no name and vanishes when it is closed. -1 on failure. */
int pg_open_temporary(struct pg_error *err);

#endif
