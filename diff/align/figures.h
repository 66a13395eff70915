/* What one metric amounts to on each side of an alignment: plain means per run, with no statistics. */
#ifndef PG_DIFF_ALIGN_FIGURES_H
#define PG_DIFF_ALIGN_FIGURES_H

#include "diff/align/alignment.h"

/* How sides that did different amounts of work are made comparable. */
struct pg_scaling {
    const double *work;    /* NULL, or per side: units of work, which values are divided by */
    bool by_total;         /* every run is scaled to the mean total of the first side */
    const char *yardstick; /* NULL, or a pattern: likewise, by the inclusive value of the functions it matches */
};

/* NAN is unknown. A function that a side lacks has 0 there. */
struct pg_side_figures {
    double total;
    const double *run_totals;
    const double *run_scales; /* what each run's values were multiplied by; 1 without scaling */
    const double *run_quanta; /* per run, scaled: one sample's worth if sampled, else the rounding step or 0 */
    const double *function_self, *function_inclusive;
    const bool *present;          /* per function */
    const double *node_inclusive; /* NULL if the side's self values are unknown */
};

struct pg_figures {
    const struct pg_alignment *alignment;
    struct pg_metric metric; /* with the noisiest kind among the runs */
    const struct pg_side_figures *sides;
    bool rescaled; /* by total or yardstick, which takes machine speed out too */
};

/* The metric that all runs have: `wanted` if it is not NULL, else time, else the first run's default, else any. */
bool pg_choose_metric(struct pg_arena *arena, const struct pg_side *sides, size_t side_count, const char *wanted,
                      const char **name, struct pg_error *err);

/* Every run must have the metric. `scaling` may be NULL. */
bool pg_figures_of(struct pg_arena *arena, const struct pg_alignment *alignment, const char *metric,
                   const struct pg_scaling *scaling, struct pg_figures *figures, struct pg_error *err);

/* The function's inclusive value or, if that is unknown, its own. */
static inline double pg_size_on(const struct pg_side_figures *side, size_t function)
{
    double self = side->function_self[function], inclusive = side->function_inclusive[function];
    return inclusive > 0 && !(self > inclusive) ? inclusive : self > 0 ? self : 0;
}

/* The run's self value for each of its stacks, or NULL if they are unknown. */
static inline const double *pg_run_self(const struct pg_profile *profile, const char *metric)
{
    return profile->values[pg_profile_find_metric(profile, metric)].stack_self;
}

/* A new array of the side's self value for each node. NULL if they are unknown, or with arena->failed set. */
double *pg_figures_node_self(struct pg_arena *arena, const struct pg_figures *figures, size_t side);

/* A run, and its place in a row of values. */
struct pg_placed_run {
    const struct pg_aligned_run *run;
    const double *self; /* NULL if unknown */
    double weight;      /* what its values are multiplied by */
    size_t place;
};

struct pg_placed_runs {
    struct pg_placed_run *items;
    size_t count, capacity;
};

/* The runs of the first side, then those of `head` unless that is 0, then the last `days` sides, each of which takes
 * one place as the mean of its runs. False when memory runs out. */
bool pg_place_runs(struct pg_arena *arena, const struct pg_figures *figures, size_t head, size_t days,
                   struct pg_placed_runs *runs);

/* One run's figures, times `scale`, added to those of the arrays that are not NULL. Unknown values become NAN.
 * Takes time in proportion to the run, not the alignment. False when memory runs out. */
struct pg_run_sums {
    double *total;
    double *function_self, *function_inclusive; /* per function */
    double *node_inclusive, *node_self;         /* per node; the latter is left alone if it is unknown */
};
bool pg_run_add(const struct pg_alignment *alignment, const struct pg_aligned_run *run, const char *metric,
                double scale, const struct pg_run_sums *sums);

/* The metric's quantum in this run: as the file states it, or else as its weights show it; see stats/quantum.h. */
double pg_run_quantum(const struct pg_profile *profile, size_t metric);

enum pg_status { PG_MATCHED, PG_ADDED, PG_REMOVED, PG_RENAMED };

/* Between the first side and all later ones. A function that only changed its module is PG_MATCHED. */
enum pg_status pg_function_status(const struct pg_figures *figures, uint32_t function);
const char *pg_status_name(enum pg_status status);

#endif
