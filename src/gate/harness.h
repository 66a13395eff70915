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

/* That of any run of a measured comparison, unless the request says how much work was done. NULL if there is none, or
 * with arena->failed set. */
const struct pg_harness *pg_find_harness(struct pg_arena *arena, const struct pg_request *request,
                                         const struct pg_result *result);

#endif
