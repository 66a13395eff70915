/* Whether two runs can be repeats of one benchmark. Private to src/runs. */
#ifndef PG_RUNS_LIKENESS_H
#define PG_RUNS_LIKENESS_H

#include "model/profile.h"

/* A run's default metric, and the functions that hold a noticeable share of it. */
struct pg_sketch {
    const struct pg_metric *metric; /* NULL if the run has no total */
    double total, samples;
    PG_VEC(struct pg_sketch_function) functions;
};

/* How far apart two runs must be. */
struct pg_unlikeness {
    double share;                      /* that each spends in functions which the other lacks; or else */
    double clocked_ratio, exact_ratio; /* between their totals */
};

/* Runs share most names, so each is made stable once. Start it zeroed, and always pass the same arena. */
struct pg_sketch_names {
    struct pg_idmap by_spelling; /* to an id in `stable`, or to a mark for a frame with no symbol */
    struct pg_strings stable;
};

/* Sketches can be compared if they were made with the same `names`. False when memory runs out. */
bool pg_sketch_of(struct pg_arena *arena, struct pg_sketch_names *names, const struct pg_profile *run,
                  struct pg_sketch *sketch);

bool pg_are_unlike(const struct pg_sketch *a, const struct pg_sketch *b, struct pg_unlikeness bar);

#endif
