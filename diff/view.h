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

#include "base/groups.h"
#include "base/set.h"
#include "diff/compare.h"
#include "stats/setup.h"

struct pg_label {
    uint32_t function;
    uint16_t limit, allowance;
    bool alone; /* on one side only, and not by chance */
};

struct pg_frame {
    uint32_t host;                     /* the nearest label on both sides, itself included */
    uint32_t crown;                    /* the topmost of the `alone` labels between the host and here, or PG_NONE */
    uint32_t place;                    /* the same for frames whose paths differ only by functions on one side only */
    uint32_t path;                     /* its path's column, or PG_NONE */
    double size;                       /* inclusive; the mean of the two sides */
    uint32_t first_entry, entry_count; /* in `depth_first`: the entries at and below it */
};

struct pg_entry {
    uint32_t frame, part, run;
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
    PG_VEC(struct pg_entry) entries; /* run by run */
    size_t width;
    double *stated; /* NULL, or a matrix row for each label: the file's inclusive value less the estimated tree's */

    const uint32_t *depth_first;                        /* all entries */
    struct pg_groups entries_of_part, frames_of_path;   /* by column */
    struct pg_groups frames_of_label, frames_called_by; /* by label; see pg_caller_of */

    /* Room for summing. */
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

/* The nearest label above the frame that is on both sides. */
static inline uint32_t pg_caller_of(const struct pg_view *view, uint32_t frame)
{
    return view->frames[view->tree.nodes.items[frame].parent].host;
}

/* False when memory runs out. */
bool pg_view_build(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                   const struct pg_compare_options *options, const struct pg_setup *setup, struct pg_view *view);

/* Steps of pg_view_build. The first renumbers the labels and the tree; the second fills in `depth_first` and the
 * groups. */
bool pg_view_order(const struct pg_alignment *alignment, struct pg_view *view);
bool pg_view_index(struct pg_arena *arena, struct pg_view *view);

/* Fills `matrix` from all entries. */
void pg_view_sum_all(const struct pg_view *view, double *matrix);

/* These two take time for what is chosen, not for the whole view, and return the number of steps that it took. */

/* Makes `chosen` the entries of the column, less those that are `gone`. */
size_t pg_view_choose(const struct pg_view *view, uint32_t column, const bool *gone, struct pg_set *chosen);
/* Fills `matrix` from the chosen entries. Before and after, only the rows in `filled` hold anything but 0. */
size_t pg_view_sum(const struct pg_view *view, const struct pg_set *chosen, double *matrix, struct pg_set *filled);

#endif
