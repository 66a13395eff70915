/* The results that a benchmark harness writes of its own accord, to its output or to a file. Private to src/record. */
#ifndef PG_RECORD_HARNESS_OUTPUT_H
#define PG_RECORD_HARNESS_OUTPUT_H

#include "record/turn.h"

struct pg_harness_output {
    enum { PG_OUTPUT_NONE, PG_OUTPUT_PRINTED, PG_OUTPUT_FILE, PG_OUTPUT_CRITERION } kind;
    const char *file; /* from the folder in which the command runs */
};

/* Looks at what a finished turn of each side printed, at the files that its command names, and at those in its folder.
 * The output is one that both have written. */
bool pg_find_harness_output(const struct pg_recorder *recorder, const struct pg_turn *turns,
                            struct pg_harness_output *output);

/* `command`, with that output sent to {out}. NULL when memory runs out. */
const char *pg_redirect_harness_output(struct pg_arena *arena, struct pg_harness_output output, const char *command);

/* What a harness said of single calls in the rounds in which it was profiled. Start it zeroed. */
struct pg_call_figures {
    PG_VEC(const struct pg_profile *) runs[PG_RECORDED_SIDES];
};

/* Adds the turn's results, if it left any that can be read. */
bool pg_add_call_figures(const struct pg_recorder *recorder, struct pg_harness_output output,
                         const struct pg_turn *turn, struct pg_call_figures *figures);

/* Gives each finding the figures of the benchmark that it lies in, or else of the one that rose most. */
bool pg_attach_call_figures(const struct pg_recorder *recorder, const struct pg_call_figures *figures,
                            struct pg_result *result);

#endif
