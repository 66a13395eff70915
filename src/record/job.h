/* One of the user's commands, as it is to be run, and what came of it. Private to src/record. */
#ifndef PG_RECORD_JOB_H
#define PG_RECORD_JOB_H

#include "record/watch.h"

enum { PG_ANY_CORE = -1 };

struct pg_job_spec {
    const char *command;         /* for the shell */
    const char *const *profiler; /* NULL, or words to put before the shell's, up to a NULL */
    const char *folder;          /* absolute; {out}, in either of those, is the file PG_OUT_NAME in it */
    const char *directory;       /* to run in; NULL for the current one */
    const char *log;             /* a new file, for its standard output and error */
    const char *proof; /* NULL, or a file whose being there, and not the exit status, says that all went well */
    int core;          /* the only one that it may use, or PG_ANY_CORE */
    bool keeps_core;   /* when it ends, its share of the core stays in use until the other job there ends */
    bool own_tmp;
    size_t padding;    /* bytes to add to the environment, which shifts the stack */
    double time_limit; /* seconds, or INFINITY */
};

enum pg_job_end {
    PG_JOB_LOST, /* its supervisor could not start it, or was killed */
    PG_JOB_EXITED,
    PG_JOB_SIGNALLED,
    PG_JOB_TIMED_OUT,
    PG_JOB_WANTED_TERMINAL,
    PG_JOB_LEFT_PROCESS, /* one that cannot be stopped, such as another user's */
    PG_JOB_STOPPED,      /* because another job failed, or this program was interrupted */
};

struct pg_job_outcome {
    enum pg_job_end end;
    int number; /* errno, the exit status, the signal, or the process */
    struct pg_usage usage;
    char program[PG_PROGRAM_NAME_SIZE]; /* the one that ran the most */
};

static inline bool pg_job_succeeded(const struct pg_job_outcome *outcome)
{
    return outcome->end == PG_JOB_EXITED && outcome->number == 0;
}

#endif
