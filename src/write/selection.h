/* What the writers share: which metrics to write, and the paths of a tree. Private to src/write. */
#ifndef PG_WRITE_SELECTION_H
#define PG_WRITE_SELECTION_H

#include "base/bounds.h"
#include "write/write.h"

extern const struct pg_writer pg_writer_csv, pg_writer_folded, pg_writer_pprof;

/* Metrics that every run has, in one unit. The first is the default. */
struct pg_selection {
    const struct pg_side *side;
    struct pg_metric metrics[PG_MAX_METRICS]; /* each quantum is the mean over the runs */
    size_t count;
};

/* Selects `metric`, or all if that is NULL. With `needs_self`, those whose self values are unknown are left out, and
 * it is an error if none remains. */
bool pg_select(struct pg_arena *scratch, const struct pg_side *side, const char *metric, bool needs_self,
               struct pg_selection *selection, struct pg_error *err);

/* Fills `values` with the run's figures for each selected metric. */
void pg_selected_values(const struct pg_selection *selection, const struct pg_profile *run, struct pg_values *values);

/* Whether any of `values`, which all have self values, gives the stack a cost. */
bool pg_stack_costs(const struct pg_values *values, size_t count, size_t stack);

/* Room for the longest path of any run. NULL on failure, as when the paths together pass PG_MAX_WRITTEN_FRAMES. */
uint32_t *pg_path_buffer(struct pg_arena *scratch, const struct pg_selection *selection, struct pg_error *err);

/* Writes the node's symbols into `path`, leaf first, and returns how many. */
size_t pg_path_of(const struct pg_profile *run, uint32_t node, uint32_t *path);

/* The least power of ten by which the metric's self values are whole, short of making its total reach `most`. */
int pg_decimals_needed(const struct pg_selection *selection, size_t metric, double most);

/* Rounds to a whole number, and carries the difference to the next value so that the sum stays right. */
double pg_round_carrying(double value, double *carry);

#endif
