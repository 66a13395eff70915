/* Cost that moved is not cost that was added.
 *
 * A new wrapper, a call from another place or a stack that lost frames makes a column grow while the same leaves
 * shrink elsewhere. Inlining at some call sites, or a JIT changing its mind, moves self cost between a function and
 * its neighbour. Both are looked for here, in either direction. */
#include "diff/trial.h"

#include <math.h>

/* Standard errors: for the loss of one of several neighbours to be clear, and for a change to be worth asking about. */
static const double CLEAR_T = 2.5, PROBED_T = 4;
/* Inlining takes all of a call site's cost, so a callee that lost less than this under the caller was not inlined. */
static const double LEAST_INLINED = 0.25;
/* With this much of its change explained, a column has not really changed. A function on one side only is held to
 * the stricter bound, since its callers and callees still show whatever is real. */
static const double MOSTLY_MOVED = 0.5, PARTLY_MOVED = 0.25;

enum { MOST_PROBED = 12 };

static double clear_loss(const struct pg_trial *t, const double *row, double sign, double least_part)
{
    struct pg_test test = pg_frame_test(&t->model, row);
    double loss = -sign * pg_growth(&test);
    return -sign * test.t >= CLEAR_T && loss >= least_part * fmax(test.base, test.head) ? loss : 0;
}

/* What the callers' own code lost, each alone or all together. That they no longer call some function is no sign
 * that cost moved here. */
static double add_up_callers(struct pg_trial *t, uint32_t label, double sign)
{
    const struct pg_view *view = &t->view;
    pg_set_clear(&t->labels);
    PG_FOR_GROUP (frame, &view->frames_of_label, label) {
        pg_set_add(&t->labels, pg_caller_of(view, *frame));
        t->steps++;
    }
    pg_set_remove(&t->labels, label);
    memset(t->row, 0, view->width * sizeof *t->row);
    double lost = 0;
    PG_FOR_SET (caller, &t->labels) {
        const double *own = pg_row(t, t->own, caller);
        lost += clear_loss(t, own, sign, 0);
        for (size_t j = 0; j < view->width; j++)
            t->row[j] += own[j];
    }
    return fmax(lost, clear_loss(t, t->row, sign, 0));
}

/* A function with thousands of callers has as many paths, each of which asks this. */
static double lost_by_callers(struct pg_trial *t, uint32_t column, double sign)
{
    uint32_t label = t->view.columns.items[column].label;
    struct pg_caller_loss *loss = &t->caller_losses[2 * label + (sign < 0)];
    if (loss->round != t->round)
        *loss = (struct pg_caller_loss){t->round, add_up_callers(t, label, sign)};
    return loss->amount;
}

/* What the direct callees' own code lost below the function, the small ones taken together. */
static double lost_by_callees(struct pg_trial *t, uint32_t column, double sign)
{
    const struct pg_view *view = &t->view;
    uint32_t label = view->columns.items[column].label;
    double least = t->setup.exact ? 0 : LEAST_INLINED;
    pg_set_clear(&t->labels);
    PG_FOR_GROUP (frame, &view->frames_called_by, label)
        pg_set_add(&t->labels, view->tree.nodes.items[*frame].symbol);
    pg_set_remove(&t->labels, label);
    pg_trial_choose_without_loners(t, pg_inclusive_column(view, label));
    double lost = clear_loss(t, pg_row(t, t->overlap, column + 1), sign, least);
    PG_FOR_SET (callee, &t->labels)
        lost += clear_loss(t, pg_row(t, t->overlap, pg_self_column(callee)), sign, least);
    return lost;
}

/* What the function lost on its other paths. The leaves cannot show that if some of them were inlined as well. */
static double lost_on_other_paths(struct pg_trial *t, uint32_t column, double sign)
{
    uint32_t whole = pg_inclusive_column(&t->view, t->view.columns.items[column].label);
    const double *all = pg_row(t, t->rest, whole), *here = pg_row(t, t->rest, column);
    for (size_t j = 0; j < t->view.width; j++)
        t->row[j] = pg_less(all[j], here[j], all[j]);
    return clear_loss(t, t->row, sign, 0);
}

/* Paths within a column that moved have moved with it, and there can be thousands. */
static void mark_paths_within(struct pg_trial *t, uint32_t column)
{
    pg_trial_choose(t, column);
    PG_FOR_SET (c, &t->overlapping) {
        const struct pg_test *test = &t->tests[c];
        if (!pg_is_path(&t->view, c) || !(test->t * t->tests[column].t > 0) || pg_label_of(t, c)->limit > 0)
            continue;
        const double *within = pg_row(t, t->overlap, c);
        t->moved[c] |=
            pg_trial_mean(t, within, 0, true) + pg_trial_mean(t, within, 1, true) > 0.99 * (test->base + test->head);
    }
}

bool pg_only_moved(struct pg_trial *t, uint32_t column)
{
    const struct pg_test *test = &t->tests[column];
    const struct pg_label *label = pg_label_of(t, column);
    struct pg_bound limit = t->options->limits[label->limit];
    double change = fabs(pg_growth(test)), sign = pg_growth(test) > 0 ? 1 : -1, moved;
    uint32_t partner = t->partners[t->view.columns.items[column].label];
    if (partner != 0 && label->alone) {
        t->moved[column] = true;
        return true;
    }
    if (partner != 0) {
        moved = fmax(-sign * t->partner_changes[partner], 0);
    } else if (pg_is_part(&t->view, column)) {
        moved = lost_by_callees(t, column, sign);
    } else {
        struct pg_testimony leaves = pg_ask_leaves(t, column);
        if (label->alone) {
            t->moved[column] =
                leaves.made_up > (leaves.clear ? PARTLY_MOVED : MOSTLY_MOVED) || (t->reshaped && !leaves.vouched);
            return t->moved[column];
        }
        moved = t->reshaped && !leaves.vouched ? change : leaves.made_up * change;
        if (pg_is_path(&t->view, column))
            moved = fmax(moved, fmin(lost_on_other_paths(t, column, sign), change));
    }
    moved += lost_by_callers(t, column, sign);
    double real = change - moved;
    if (moved == 0)
        return false;
    t->moved[column] = moved > MOSTLY_MOVED * change;
    if (test->se == 0) { /* what is left is certain, so it counts whenever it would cross the limit alone */
        double before = sign > 0 ? test->base + moved : test->base;
        bool small =
            real <= fmin(limit.ratio, 1) * before || real < limit.share * t->base_total || real <= 1e-9 * change;
        bool waits = !small && t->moved[column] && t->movers_wait;
        t->movers_waiting |= waits;
        t->moved[column] = small || waits;
    }
    if (t->moved[column] && pg_is_path(&t->view, column))
        mark_paths_within(t, column);
    return t->moved[column];
}

void pg_look_for_reshaping(struct pg_trial *t)
{
    double ceiling = INFINITY;
    for (size_t probed = 0; probed < MOST_PROBED && !t->reshaped && !t->setup.exact; probed++) {
        uint32_t next = PG_NONE;
        double most = 0;
        for (uint32_t c = pg_inclusive_column(&t->view, 1); c < t->view.columns.count; c++) {
            double change = fabs(pg_growth(&t->tests[c]));
            if (t->view.columns.items[c].testable && pg_is_distinct(&t->view.columns.items[c]) &&
                !pg_label_of(t, c)->alone && fabs(t->tests[c].t) >= PROBED_T && change > most && change < ceiling) {
                next = c;
                most = change;
            }
        }
        if (next == PG_NONE)
            return;
        struct pg_testimony leaves = pg_ask_leaves(t, next);
        t->reshaped = leaves.made_up > MOSTLY_MOVED && leaves.clear && !leaves.vouched;
        ceiling = most;
    }
}
