/* How fast the machine was in each run, measured on the parts of the program that did not change. */
#ifndef PG_DIFF_SPEED_H
#define PG_DIFF_SPEED_H

#include "diff/align/align.h"
#include "stats/setup.h"

struct pg_speed {
    bool corrected;        /* machine and code could be told apart; otherwise every factor is 1 */
    const double *factors; /* per run: how long it took for the same work. Those of the first side average 1. */

    /* Only from pg_speed_between. */
    double ratio;                  /* the mean of the head's factors */
    struct pg_test machine;        /* the log of the ratio, against how much the machine's speed varies */
    struct pg_typical_noise noise; /* once the factors are applied */
};

/* The statistical set-up of the first side against `head`, or of the first alone if that is 0. */
struct pg_setup pg_setup_of(const struct pg_figures *figures, size_t head, enum pg_pairing pairing, double total_spread,
                            double frame_spread);

/* Whether values of this metric depend on the machine's speed at all. */
bool pg_follows_machine(const struct pg_figures *figures);

/* Both are false when memory runs out. */

/* For a row of runs as setup->design lays it out. Without `correct`, only the noise is measured. */
bool pg_speed_between(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                      const struct pg_setup *setup, bool correct, struct pg_speed *speed);

/* For the runs of the first side, in groups of the same code: group g has those from starts[g] up to starts[g + 1]. */
bool pg_speed_over(struct pg_arena *arena, const struct pg_figures *figures, const struct pg_setup *setup,
                   const size_t *starts, size_t groups, struct pg_speed *speed);

/* Beside code that got faster, code that stayed as it was looks like a regression on a faster machine. This says
 * whether that reading could hold for a cost that grew by `ratio` at equal speed. */
bool pg_may_be_left_behind(const struct pg_speed *speed, double ratio);

#endif
