/* A gate on runs that arrive one round at a time, which stops once the verdict is clear. docs/run.md explains it. */
#ifndef PG_GATE_SERIES_H
#define PG_GATE_SERIES_H

#include "gate/gate.h"
#include "stats/sequential.h"

enum pg_stop {
    PG_GO_ON,
    PG_STOP_FAILED,  /* early: a regression is certain */
    PG_STOP_CLEARED, /* early: nothing can be over its limit */
    PG_STOP_LAST,    /* no more rounds were to come */
};

/* To be called after every round, with all runs so far in `request`, whose alpha_share is that of the whole series.
 * `last` says that there will be no further round, whatever the schedule allows. Unless *stop is PG_GO_ON, the result
 * is set and lives in `arena`. */
bool pg_series_look(struct pg_arena *arena, const struct pg_request *request, struct pg_schedule schedule, bool last,
                    enum pg_stop *stop, struct pg_result *result, struct pg_error *err);

#endif
