/* One turn: a command goes in, and a run that a gate can use comes out. Private to src/record. */
#ifndef PG_RECORD_TURN_H
#define PG_RECORD_TURN_H

#include "record/record.h"

struct pg_recorder {
    struct pg_arena *arena;
    const struct pg_record_request *request;
    const struct pg_benchmark *benchmark;
    struct pg_run_folder folder;
    struct pg_recording *recording;
    struct pg_error *err;
    PG_VEC(const struct pg_profile *) runs[PG_RECORDED_SIDES];
    bool noisy; /* some run had a gated metric that is not exact */
};

/* Runs the side's command and, unless this is a warm-up, keeps the run. If the command is at fault, the listener is
 * told it and its last output. */
bool pg_take_turn(struct pg_recorder *recorder, size_t side, size_t round, bool warm_up);

PG_PRINTF(2, 3) void pg_tell(const struct pg_recorder *recorder, const char *format, ...);
PG_PRINTF(2, 3) void pg_tell_step(const struct pg_recorder *recorder, const char *format, ...);

#endif
