/* Two sides, cut down to what can be tested. Private to diff/.
 *
 * A *label* is a function together with the limit and allowance that govern it; only functions large enough to
 * cross a limit get one. *Frames* are the call tree over labels, with all other functions left out. An *entry* is
 * one run's cost in one stack. A *column* is a set of stacks, and has one value in each run:
 *
 *   2 l          the self value of label l, with that of the functions on one side only that it calls
 *   2 l + 1      what lies below l in functions too small for a label
 *   2 L + l      the inclusive value of l, where L is the number of labels
 *   3 L and on   the inclusive value of one path, which skips functions that are on one side only
 *
 * The first 2 L columns are the *parts*: they do not overlap, and add up to the total. Label 0 is the root, so its
 * inclusive column is the total. A matrix holds one row of runs for each column. */
#ifndef PG_DIFF_VIEW_H
#define PG_DIFF_VIEW_H

#include "diff/compare.h"
#include "stats/setup.h"

struct pg_label {
    uint32_t function;
    uint16_t limit, allowance;
    bool alone; /* on one side only, and not by chance */
};

struct pg_frame {
    uint32_t host;  /* the nearest label on both sides, itself included */
    uint32_t crown; /* the topmost of the `alone` labels between the host and here, or PG_NONE */
    uint32_t path;  /* its path's column, or PG_NONE */
    double size;    /* inclusive; the mean of the two sides */
};

struct pg_entry {
    uint32_t frame, part;
    uint32_t leaf; /* 1 + the innermost function on both sides, labelled or not; 0 if there is none */
    double value;
};

struct pg_view_column {
    uint32_t label;
    uint32_t depth; /* of its heaviest frame */
    double size;    /* the mean of the two sides */
    double novelty; /* see pg_test_novelty */
    bool testable;
};

struct pg_view {
    PG_VEC(struct pg_label) labels;
    struct pg_tree tree; /* symbols are labels */
    struct pg_frame *frames;
    const bool *outermost; /* per frame */
    uint32_t *frame_of;    /* per node of the alignment: its own frame, or else the nearest above */
    PG_VEC(struct pg_view_column) columns;
    PG_VEC(struct pg_entry) entries;
    size_t *run_starts; /* run j has the entries from run_starts[j] up to run_starts[j + 1] */
    size_t width;
    double *stated; /* NULL, or a matrix row for each label: the file's inclusive value less the estimated tree's */

    /* Room for pg_view_sum and pg_view_choose. */
    double *sums;
    uint32_t *touched;
    bool *marks;
};

/* Not just one more link in a chain of single calls. */
static inline bool pg_is_distinct(const struct pg_view_column *column)
{
    return column->novelty > 0.3;
}

static inline uint32_t pg_self_column(uint32_t label)
{
    return 2 * label;
}

static inline uint32_t pg_inclusive_column(const struct pg_view *view, uint32_t label)
{
    return 2 * (uint32_t)view->labels.count + label;
}

static inline bool pg_is_part(const struct pg_view *view, uint32_t column)
{
    return column < 2 * view->labels.count;
}

static inline bool pg_is_path(const struct pg_view *view, uint32_t column)
{
    return column >= 3 * view->labels.count;
}

/* False when memory runs out. */
bool pg_view_build(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                   const struct pg_compare_options *options, const struct pg_setup *setup, struct pg_view *view);

/* Sets chosen[e] for the entries of the column, less those that are `gone`. */
void pg_view_choose(const struct pg_view *view, uint32_t column, const bool *gone, bool *chosen);

/* Fills `matrix` from the chosen entries, or from all if `chosen` is NULL. */
void pg_view_sum(const struct pg_view *view, const bool *chosen, double *matrix);

#endif
