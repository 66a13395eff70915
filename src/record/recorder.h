/* What all steps of recording one benchmark share. Private to src/record. */
#ifndef PG_RECORD_RECORDER_H
#define PG_RECORD_RECORDER_H

#include "record/record.h"

struct pg_recorder {
    struct pg_arena *arena;
    struct pg_error *err;
    const struct pg_record_request *request;
    struct pg_recording *recording;
    const struct pg_benchmark *benchmark;
    struct pg_run_folder folder;
    double seconds_left;   /* for the listener */
    struct pg_texts notes; /* for the result */
};

/* To the listener: as it is, and as routine progress under the benchmark's name. */
PG_PRINTF(2, 3) void pg_tell(const struct pg_recorder *recorder, const char *format, ...);
PG_PRINTF(2, 3) void pg_tell_step(const struct pg_recorder *recorder, const char *format, ...);

/* A change of plan: tells it now, and keeps it for the result. */
PG_PRINTF(2, 3) bool pg_announce(struct pg_recorder *recorder, const char *format, ...);

/* "NAME: ", or "" for a benchmark with no name. */
const char *pg_name_prefix(const struct pg_recorder *recorder, struct pg_arena *arena);

#endif
