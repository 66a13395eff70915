/* Runs whose amount of work depends on their speed. */
#ifndef PG_GATE_HARNESS_H
#define PG_GATE_HARNESS_H

#include "gate/gate.h"

struct pg_harness {
    const char *frame; /* part of the name of a function that only it has */
    const char *name, *remedy;
};

/* The harness that ran this for a fixed time, or NULL. */
const struct pg_harness *pg_harness_of(const struct pg_profile *run);

/* Makes the result inconclusive, whatever it was. */
bool pg_doubt_fixed_time(struct pg_arena *arena, struct pg_result *result, const char *what, const char *remedy,
                         struct pg_error *err);

/* Does so if a side has such a run, and the request does not say how much work it did. */
bool pg_check_harness(struct pg_arena *arena, const struct pg_request *request, struct pg_result *result,
                      struct pg_error *err);

#endif
