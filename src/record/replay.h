/* Gating the runs of a run folder again. */
#ifndef PG_RECORD_REPLAY_H
#define PG_RECORD_REPLAY_H

#include "gate/gate.h"

/* How the sides were recorded, if run by run they are the rounds of one recording; else PG_INDEPENDENT. */
enum pg_pairing pg_recorded_pairing(const struct pg_side *sides, size_t count);

/* pg_evaluate, but sides that are all the runs of one recording get the result that it had. */
bool pg_evaluate_recorded(struct pg_arena *arena, const struct pg_request *request, struct pg_result *result,
                          struct pg_error *err);

#endif
