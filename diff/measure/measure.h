/* The quantities of a common tree, and the value of each in every run.
 *
 * An *entry* is one run's cost in one frame. A *quantity* is a set of entries: a function's own code, all that a
 * function costs, or all that one path costs. A function whose frames have different tags has the first two for each
 * tag. A *matrix* holds one row of runs for each quantity. */
#ifndef PG_DIFF_MEASURE_H
#define PG_DIFF_MEASURE_H

#include "base/groups.h"
#include "base/set.h"
#include "diff/reconcile/reconcile.h"

enum pg_quantity_kind { PG_INCLUSIVE, PG_OWN, PG_PATH };

/* Quantity 0 is the total. Each inclusive quantity is followed by its own one; paths come last. */
#define PG_TOTAL 0U

struct pg_quantity {
    enum pg_quantity_kind kind;
    uint32_t function; /* PG_NONE for the total, and for the own cost of the root and of small functions */
    uint32_t tag;
    uint32_t whole;          /* the inclusive quantity of its function and tag */
    uint32_t depth;          /* of its heaviest frame */
    struct pg_cost measured; /* before any transfer */
    double novelty;          /* see pg_test_novelty */
    bool is_new;             /* the base lacks the function */
    bool testable;           /* it is known, and large enough to matter */
    bool broad;              /* it is nearly the total on both sides */
};

struct pg_entry_of_run {
    uint32_t frame, run;
    double value;
};

struct pg_measured_frame {
    uint32_t whole, path; /* its quantities; it has no path, or PG_NONE, if that would be nearly the same */
    bool outermost;       /* no frame above it has the same `whole` */
};

/* A frame's places in `depth_first`: its own entries, and with them those below it. */
struct pg_stretch {
    uint32_t first, own_count, count;
};

struct pg_measure {
    const struct pg_common_tree *tree;
    struct pg_design design;
    size_t width;
    double base_total; /* if it is unknown, the largest function */
    bool estimated;    /* inclusive values are the files' own, and the entries only estimates of them */

    PG_VEC(struct pg_quantity) quantities;
    double *matrix;

    PG_VEC(struct pg_entry_of_run) entries; /* run by run, and frame by frame */
    struct pg_measured_frame *frames;
    struct pg_stretch *stretches; /* per frame */
    const uint32_t *depth_first;
    struct pg_groups frames_of_whole, frames_of_path; /* by quantity */
};

static inline const double *pg_row_of(const struct pg_measure *m, uint32_t quantity)
{
    return m->matrix + (size_t)quantity * m->width;
}

/* The frames of a path, by its quantity, or of a function, by its `whole`. */
static inline const struct pg_groups *pg_frames_of(const struct pg_measure *m, uint32_t quantity)
{
    return m->quantities.items[quantity].kind == PG_PATH ? &m->frames_of_path : &m->frames_of_whole;
}

/* How many entries the quantity has through one of its frames, from that frame's first. */
static inline size_t pg_entry_count(const struct pg_measure *m, uint32_t quantity, uint32_t frame)
{
    struct pg_stretch s = m->stretches[frame];
    return m->quantities.items[quantity].kind == PG_OWN ? s.own_count : m->frames[frame].outermost ? s.count : 0;
}

/* False when memory runs out. */
bool pg_measure(struct pg_arena *arena, const struct pg_figures *figures, const struct pg_reconcile_options *options,
                const struct pg_common_tree *tree, struct pg_design design, struct pg_measure *measure);

/* Some entries, and their sum in every quantity. Choosing takes time for what is chosen, not for the whole tree. */
struct pg_entry_selection {
    const struct pg_measure *measure;
    struct pg_set entries;
    struct pg_set quantities; /* whose rows in `matrix` hold anything */
    double *matrix;
    size_t steps; /* all that were taken so far */

    /* Room for summing. */
    struct pg_frame_sum {
        double own, below;
    } * sums;
    struct pg_set frames;
};

/* False when memory runs out. */
bool pg_selection_init(struct pg_arena *arena, const struct pg_measure *measure, struct pg_entry_selection *selection);

/* Selects the quantity's entries, less those that `gone` flags unless it is NULL. */
void pg_select_entries(struct pg_entry_selection *selection, uint32_t quantity, const bool *gone);

/* Sums the entries again, after some were taken out. */
void pg_sum_selection(struct pg_entry_selection *selection);

#endif
