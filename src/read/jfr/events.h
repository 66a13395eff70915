/* The events of a chunk that cost something, added up by stack, and the settings that say what they are worth. */
#ifndef PG_READ_JFR_EVENTS_H
#define PG_READ_JFR_EVENTS_H

#include "read/jfr/chunk.h"

enum pg_jfr_source {
    PG_JFR_EXECUTION,  /* samples of running code */
    PG_JFR_NATIVE,     /* samples of threads in native methods, running or not */
    PG_JFR_CPU_TIME,   /* samples by the CPU clock, in seconds */
    PG_JFR_WALL,       /* async-profiler's samples of all threads */
    PG_JFR_TLAB,       /* bytes, from each new buffer and each object outside one */
    PG_JFR_ALLOCATION, /* bytes, from a throttled choice of those */
    PG_JFR_LOCK,       /* seconds */
    PG_JFR_LIVE,       /* bytes */
    PG_JFR_MALLOC,     /* bytes */
    PG_JFR_SOURCES,
};

/* These last from chunk to chunk, as async-profiler states them only in the first. Start them zeroed. */
struct pg_jfr_settings {
    bool active[PG_JFR_SOURCES];              /* it was enabled, or has had an event */
    double period[PG_JFR_SOURCES];            /* seconds; 0 if unknown */
    bool only_wall, also_wall, counts_events; /* async-profiler's modes */
    bool whole_thread_loads;                  /* they are taken at both ends of each chunk */
    double processors;                        /* 0 if unknown */
};

struct pg_jfr_sum {
    double count, weight, squares;
};

struct pg_jfr_tally {
    uint64_t stack;
    enum pg_jfr_source source;
    uint32_t next; /* of the same stack, or PG_NONE */
    bool first;
    struct pg_jfr_sum sum;
};

struct pg_jfr_events {
    PG_VEC(struct pg_jfr_tally) tallies;
    double counts[PG_JFR_SOURCES];
    double sampled_cpu; /* seconds that the sampled threads ran; 0 if the chunk does not say */
};

/* The result lives in the chunk's arena. */
bool pg_jfr_read_events(const struct pg_jfr_chunk *chunk, struct pg_jfr_settings *settings,
                        struct pg_jfr_events *events);

#endif
