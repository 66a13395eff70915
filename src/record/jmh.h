/* JMH runs each benchmark for a fixed time, in several forks. Here each gets one fork a run, and a number of calls that
 * is the same for both sides; a round is a fresh fork of each. Private to src/record. */
#ifndef PG_RECORD_JMH_H
#define PG_RECORD_JMH_H

#include "record/recorder.h"

/* The parts of a command, as they were typed. */
struct pg_jmh_command {
    struct pg_str launcher;         /* up to the jar or the main class */
    const char *options, *patterns; /* the options lack those for forks, iterations and output */
};

struct pg_jmh_call {
    const char *pattern; /* for the shell */
    double batch;        /* calls in one iteration */
};

struct pg_jmh_suite {
    struct pg_jmh_command commands[PG_RECORDED_SIDES];
    PG_VEC(struct pg_jmh_call) calls;
};

/* Whether `command` ends in a call of org.openjdk.jmh.Main, or of a jar with JMH's list of benchmarks. `folder` is
 * where it runs, or NULL. If memory runs out, the arena says so. */
bool pg_split_jmh(struct pg_arena *arena, const char *command, const char *folder, struct pg_jmh_command *parts);

/* If both sides run JMH, tries their benchmarks and fills in the calls. Otherwise there are none. */
bool pg_prepare_jmh(struct pg_recorder *recorder, struct pg_jmh_suite *suite);

/* The command that makes all calls. If `recorded`, JMH writes what follows each warm-up to the folder {out}, with the
 * settings that the tool provides. NULL when memory runs out. */
const char *pg_jmh_command(struct pg_arena *arena, const struct pg_jmh_suite *suite, size_t side, bool recorded);

#endif
