/* What the descendants of this process are doing. Private to src/record.
 *
 * Wall time grows when other programs compete for the cores. The states of threads do not change with that: one that
 * waits for a core is still ready. So they are sampled. */
#ifndef PG_RECORD_WATCH_H
#define PG_RECORD_WATCH_H

#include "runs/rounds.h"

#include <sys/types.h>

/* Seconds of idle time in a run that sampling can make up, as it misses processes that start or end meanwhile. */
#define PG_IDLE_RESOLUTION 0.025

enum { PG_PROGRAM_NAME_SIZE = 64, PG_WATCHED_PROGRAMS = 16 };

/* Start it zeroed but for the first two. */
struct pg_watch {
    pid_t profiler; /* 0, or the process that starts the command */
    size_t cores;

    /* Private. */
    double last, overhead, idle, busy, thread_seconds;
    struct {
        char name[PG_PROGRAM_NAME_SIZE];
        double seconds;
    } programs[PG_WATCHED_PROGRAMS];
};

void pg_watch_sample(struct pg_watch *watch);

/* Sets idle and threads, and takes the profiler's start and end off the wall time. If the kernel does not list
 * children, goes by cpu and wall. */
void pg_watch_conclude(const struct pg_watch *watch, struct pg_usage *usage);

/* The file name of the program that ran the most, or "". */
const char *pg_watch_busiest(const struct pg_watch *watch);

#endif
