/* What to record, and how. */
#ifndef PG_RECORD_BENCHMARK_H
#define PG_RECORD_BENCHMARK_H

#include "runs/rounds.h"

enum pg_profiler {
    PG_PROFILER_AUTO, /* the best that suits the command and works on this machine */
    PG_PROFILER_PERF,
    PG_PROFILER_CALLGRIND,
    PG_PROFILER_GO,
    PG_PROFILER_NODE,
    PG_PROFILER_PYTHON,
    PG_PROFILER_JFR,
    PG_PROFILER_NONE,    /* CPU time alone */
    PG_PROFILER_COMMAND, /* the command holds its own, which writes to {out} */
};

struct pg_benchmark {
    const char *name;                        /* NULL if there is just one, and it has none */
    const char *folders[PG_RECORDED_SIDES];  /* absolute, where each side's command runs; NULL: the current one */
    const char *trees[PG_RECORDED_SIDES];    /* absolute, the root of each side's own sources; NULL if unknown */
    const char *original;                    /* absolute, a tree whose code neither side may run; or NULL */
    const char *commands[PG_RECORDED_SIDES]; /* for the shell */
    struct pg_strings edited;                /* as in pg_request */
    enum pg_profiler profiler;
    bool together; /* the sides of a round share one core at the same time; else they take turns */
};

/* Takes auto, perf, callgrind, go, node, python, jfr or none. */
bool pg_profiler_named(const char *name, enum pg_profiler *profiler, struct pg_error *err);

/* Refuses a command for PG_PROFILER_COMMAND that lacks {out}. `name` says where the user gave it. */
bool pg_check_command(const char *name, const char *command, struct pg_error *err);

#endif
