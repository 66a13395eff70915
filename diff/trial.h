/* A comparison under way. Private to diff/.
 *
 * Causes are found one at a time: take the column that changed most, work out which frame is behind it, set that
 * frame's stacks aside, and test again on the rest. Ancestors and descendants that only echoed the cause fall
 * silent then, which is why one regression gives one finding. The same search first runs to find the part of the
 * program that did not change, which then measures the machine.
 *
 * Every column may have to be examined, so nothing that is done for one may pass over all columns or all entries. */
#ifndef PG_DIFF_TRIAL_H
#define PG_DIFF_TRIAL_H

#include "diff/testimony.h"
#include "stats/frames.h"

/* A change, with the column that it stands for. */
struct pg_cause {
    struct pg_change change;
    uint32_t column;
};

/* What the own code of a label's callers clearly lost or gained, which holds until the trial's next round. */
struct pg_caller_loss {
    size_t round; /* 0 if it was never worked out */
    double amount;
};

struct pg_trial {
    struct pg_arena *scratch;
    const struct pg_figures *figures;
    size_t head;
    const struct pg_compare_options *options;
    struct pg_setup setup;
    struct pg_view view;
    double base_total;

    struct pg_frame_model model;
    double *factors;
    bool corrected;
    bool ambiguous;    /* so much changed that the correction may be wrong: a finding must also rise in raw terms */
    bool reshaped;     /* cost moved between paths, so only the leaves can vouch for a change */
    bool looks_faster; /* the correction was dropped because it would have made a faster program look slower */
    /* Exact values: a column that mostly moved but also grew waits, since another may show that growth alone. */
    bool movers_wait, movers_waiting;

    double *full, *rest; /* matrices: all entries, and those not set aside */
    bool *gone;          /* per entry: it is set aside */
    double *own;         /* a row for each label: its self column in `rest`, less functions on one side only */
    struct pg_ledger ledgers[PG_LEDGER_KEYS];

    struct pg_set chosen;      /* entries */
    double *overlap;           /* a matrix of those */
    struct pg_set overlapping; /* the columns with anything in it */

    struct pg_test *tests;   /* per testable column, on `rest` */
    bool *moved;             /* per column: its change is cost that only moved */
    bool *broad;             /* per column: it is nearly the total on both sides */
    uint32_t *partners;      /* per label: see partners.c; 0 if it has none */
    double *partner_changes; /* per label on one side only that has a partner: its own change */

    double *row;          /* room for two rows */
    double *work;         /* room for a value for each label */
    struct pg_set labels; /* room for a set of them */

    size_t round;                         /* goes up whenever `rest` or the model changes */
    struct pg_caller_loss *caller_losses; /* per label: for growth, then for a fall */
    double *frame_growth;                 /* see pg_trial_frame_growth */
    bool frame_growth_holds;              /* the factors have not changed since */

    size_t steps, steps_allowed; /* see pg_trial_is_spent */
    bool cut_short;              /* a change that might fail the gate was left unexamined */

    double total_share;  /* of alpha, for the test of the total */
    double frames_share; /* of alpha, for a column of weight 1 */
    double *forgiven;    /* per column: accepted growth */
    PG_VEC(struct pg_cause) causes;
};

static inline double *pg_row(const struct pg_trial *t, double *matrix, uint32_t column)
{
    return matrix + (size_t)column * t->view.width;
}

static inline const struct pg_label *pg_label_of(const struct pg_trial *t, uint32_t column)
{
    return &t->view.labels.items[t->view.columns.items[column].label];
}

static inline double pg_growth(const struct pg_test *test)
{
    return test->head - test->base;
}

/* What a value in this run of the base or the head adds to the change between them. */
static inline double pg_trial_weight(const struct pg_trial *t, uint32_t run)
{
    struct pg_design d = t->setup.design;
    return 1 / t->factors[run] / (run < d.base ? -(double)d.base : (double)d.head);
}

/* What is left of `rest` without `taken`, where both are parts of `full`: 0 if it is only an error of rounding. */
static inline double pg_less(double rest, double taken, double full)
{
    return rest - taken > 1e-12 * full ? rest - taken : 0;
}

/* Examining a frame takes a step for each stack through it, which adds up to the size of the view times its depth.
 * Only stacks that are thousands of frames deep and changed at most levels use up what is allowed for that. */
static inline bool pg_trial_is_spent(const struct pg_trial *t)
{
    return t->steps > t->steps_allowed;
}

/* trial.c */

/* Builds the view and allocates the rest, in t->scratch. False when memory runs out. */
bool pg_trial_start(struct pg_trial *t);
/* Puts back all that was set aside. */
void pg_trial_reset(struct pg_trial *t);
/* Chooses the column's remaining entries and sums them into t->overlap. */
void pg_trial_choose(struct pg_trial *t, uint32_t column);
/* Takes the entries in functions on one side only out of the choice and its sums. */
void pg_trial_drop_loners(struct pg_trial *t);
/* Makes t->own hold all entries again. */
void pg_trial_reset_own(struct pg_trial *t);
/* Sets the chosen entries aside, and tests the overlapping columns again. */
void pg_trial_take(struct pg_trial *t);
/* Learns the noise from `rest` under the current factors, and tests. False when memory runs out. */
bool pg_trial_fit(struct pg_trial *t);

/* Per frame, the change in its inclusive value under the current factors, with nothing set aside. */
const double *pg_trial_frame_growth(struct pg_trial *t);
/* Adds the label to t->labels, and the amount to its place in t->work, which starts from 0 if the label is new. */
void pg_trial_tally(struct pg_trial *t, uint32_t label, double amount);

/* A broad column cannot change against a correction that it defines, and is tested raw. */
struct pg_test pg_trial_test(const struct pg_trial *t, uint32_t column, const double *row);
/* The part of alpha that the column's test has. */
double pg_trial_share(const struct pg_trial *t, uint32_t column);
double pg_trial_share_at(const struct pg_trial *t, double size);
/* A test that has this share of alpha, with the raw means of `row`. */
struct pg_delta pg_trial_delta(const struct pg_trial *t, const struct pg_test *test, double share, const double *row);
double pg_trial_mean(const struct pg_trial *t, const double *row, size_t side, bool corrected);

/* machine.c: sets the factors and fits the model. False when memory runs out. */
bool pg_find_machine_speed(struct pg_trial *t);

/* moved.c: whether the column's change is cost that only went from one place to another; marks the column if so.
 * Changes the choice. */
bool pg_only_moved(struct pg_trial *t, uint32_t column);
/* Sets t->reshaped from the columns that changed most. */
void pg_look_for_reshaping(struct pg_trial *t);

/* partners.c: pairs functions on one side only with the seeming siblings that they were inlined into. */
void pg_find_partners(struct pg_trial *t);

/* origin.c: the column behind the change in `column`, which is left chosen. */
uint32_t pg_find_origin(struct pg_trial *t, uint32_t column);
/* The function on one side only, as a label, that holds most of `growth` among the chosen entries; or PG_NONE. */
uint32_t pg_find_newcomer(struct pg_trial *t, uint32_t column, double growth);

/* causes.c: fills t->causes with the changes in frames. False when memory runs out. */
bool pg_find_causes(struct pg_trial *t);

/* total.c: judges the total, after the frames. False when memory runs out. */
bool pg_judge_total(struct pg_trial *t, struct pg_comparison *c);

/* locate.c: sets `node` and `deepest` of each cause. False when memory runs out. */
bool pg_locate_causes(struct pg_trial *t, double speed);

#endif
