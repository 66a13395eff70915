/* What the rounds that ran each side alone show, and profiles of one core do not: waiting, lost parallelism, and a
 * program that runs for a fixed time. The first such round is the warm-up. Private to src/record. */
#ifndef PG_RECORD_ALONE_H
#define PG_RECORD_ALONE_H

#include "gate/harness.h"
#include "gate/series.h"
#include "runs/rounds.h"

/* Of a benchmark's alpha. */
#define PG_WAITING_ALPHA 0.1

/* `swapped` says that the recording's head is the request's base. */
struct pg_alone_study {
    const struct pg_request *request;
    const struct pg_rounds *rounds;
    bool swapped;
};

/* A run that has nothing but a total. NULL on failure. */
const struct pg_profile *pg_run_of_total(struct pg_arena *arena, struct pg_metric metric, double total,
                                         struct pg_error *err);

/* A policy for such runs: only the limit on the total applies, and what accepts its growth. NULL when memory runs out.
 */
struct pg_policy *pg_policy_for_total(struct pg_arena *arena, const struct pg_policy *main);

/* Whether the policy limits wall time at all. */
bool pg_gates_waiting(const struct pg_policy *policy);

/* Whether the head is so plainly no slower that no test is needed. */
bool pg_waiting_is_settled(struct pg_alone_study study);

/* A request that gates the wall time of those rounds, with all of alpha. */
bool pg_waiting_request(struct pg_arena *arena, struct pg_alone_study study, struct pg_request *request,
                        struct pg_error *err);

bool pg_takes_fixed_time(const struct pg_rounds *rounds);

/* Adds to the result of the study's request what the rounds show. */
bool pg_review_alone(struct pg_arena *arena, struct pg_alone_study study, struct pg_result *result,
                     struct pg_error *err);

#endif
