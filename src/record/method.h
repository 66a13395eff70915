/* How a benchmark's commands are run: what is put around them, and what a run then stands for. Private to src/record.
 */
#ifndef PG_RECORD_METHOD_H
#define PG_RECORD_METHOD_H

#include "record/go_results.h"
#include "record/go_test.h"
#include "record/harness_output.h"
#include "record/jmh.h"
#include "record/turn.h"

/* Start it zeroed but for the recorder. */
struct pg_method {
    struct pg_recorder *recorder;
    const struct pg_tool
        *tools[PG_MOST_TOOLS + 1]; /* the one in use, then those to fall back on; none for a command with {out} */
    struct pg_traits traits;
    size_t repeats;          /* of a short command, within one run */
    struct pg_go_suite go;   /* if traits.go_test */
    struct pg_jmh_suite jmh; /* if traits.jmh */

    struct pg_harness_output output; /* what the command writes beside {out} */
    bool by_results;                 /* the runs are a harness's results, and no profiler is added */
    struct pg_call_figures calls;    /* from `output`, unless by_results */

    /* For a command with {out} that runs Go benchmarks. */
    double go_calls;               /* 0, or how many to ask for */
    struct pg_go_results go_first; /* what the base's first run made */
};

/* Before the warm-up, and after it, with a turn of each side. */
bool pg_method_prepare(struct pg_method *method);
bool pg_method_choose(struct pg_method *method, const struct pg_turn *warm_ups);

/* Sets the turn's command. Unless `profiled`, it has no profiler in it, if the recorder has a say. */
bool pg_method_apply(const struct pg_method *method, struct pg_turn *turn, bool profiled);

/* Goes on to the next tool, since this one failed in `turn`. With none left, blames that. */
bool pg_method_fall_back(struct pg_method *method, const struct pg_turn *turn);

/* Describes the round that a finished turn of each side makes. */
bool pg_method_describe(struct pg_method *method, const struct pg_turn *base, const struct pg_turn *head,
                        enum pg_round_kind kind, struct pg_round *round);

#endif
