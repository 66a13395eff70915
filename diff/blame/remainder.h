/* The stacks that no cause has explained yet. Private to diff/blame. */
#ifndef PG_DIFF_BLAME_REMAINDER_H
#define PG_DIFF_BLAME_REMAINDER_H

#include "diff/blame/blame.h"

/* Every quantity may have to be examined, so nothing that is done for one may pass over all of them. */
struct pg_remainder {
    const struct pg_tests *tests;
    const struct pg_measure *measure;
    bool *gone;           /* per entry */
    double *matrix;       /* of the others */
    struct pg_test *of;   /* per testable quantity: the test of its row there */
    double *row;          /* room for one */
    size_t steps_allowed; /* for `selection` */
    struct pg_entry_selection selection;
};

/* The quantity's row in the selection. */
static inline const double *pg_selected(const struct pg_remainder *r, uint32_t quantity)
{
    return r->selection.matrix + (size_t)quantity * r->measure->width;
}

/* What is left of `whole` without `part`: 0 if it is only an error of rounding. */
static inline double pg_less(double whole, double part)
{
    return whole - part > PG_ROUNDING * whole ? whole - part : 0;
}

static inline bool pg_is_spent(const struct pg_remainder *r)
{
    return r->selection.steps > r->steps_allowed;
}

/* The quantity behind the change in `witness`, which is left selected. */
uint32_t pg_find_root_cause(struct pg_remainder *r, uint32_t witness);

/* Per frame, the inclusive quantity of the nearest function of the project above it; PG_TOTAL if there is none. NULL
 * when memory runs out. */
const uint32_t *pg_find_owners(struct pg_arena *arena, const struct pg_alignment *alignment,
                               const struct pg_measure *m);

#endif
