/* Making the rounds of one benchmark, and keeping them. Private to src/record. */
#ifndef PG_RECORD_ROUNDS_H
#define PG_RECORD_ROUNDS_H

#include "record/method.h"
#include "record/shell.h"
#include "stats/random.h"

/* Set the recorder and the seed, and leave the rest zeroed. */
struct pg_round_maker {
    struct pg_recorder recorder;
    struct pg_random random;

    struct pg_method method;
    struct pg_rounds rounds;
    PG_VEC(const struct pg_profile *) runs[PG_RECORDED_SIDES];
    bool managed;  /* profgate chose the profiler or the core, so it must also watch for what those hide */
    bool together; /* starts as the benchmark says; once cleared, the runs so far are dropped */
    bool noisy;    /* some run had a gated metric that is not exact */
    size_t lanes;  /* how many rounds can be made at once */

    /* Private. */
    int cores[PG_MOST_JOBS / PG_RECORDED_SIDES];
    size_t first_side, alone_count;
    bool has_profiled;
    bool tool_works;
};

/* Builds what the command itself would. */
bool pg_prepare_rounds(struct pg_round_maker *maker);

/* Warms up and chooses the method. `started` is when the budget began. */
bool pg_warm_up(struct pg_round_maker *maker, double started);

/* Adds at least one round with runs and at most `most`, or a round with each side alone. */
bool pg_add_rounds(struct pg_round_maker *maker, size_t most);
bool pg_add_alone_round(struct pg_round_maker *maker);

/* Removes the rounds with runs after the first `count`. */
void pg_cut_rounds(struct pg_round_maker *maker, size_t count);

#endif
