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

static double plain_loss(const struct pg_trial *t, const double *row, double sign)
{
    return fmax(sign * (pg_trial_mean(t, row, 0, true) - pg_trial_mean(t, row, 1, true)), 0);
}

/* A neighbour's own code must have lost the cost both with the functions on one side only that are charged to it and
 * without them. That it no longer calls some function is no sign that cost moved here, and nor is a part of it that
 * was split off. */
static double own_loss(const struct pg_trial *t, const double *own, const double *charged, double sign)
{
    return fmin(clear_loss(t, own, sign, 0), plain_loss(t, charged, sign));
}

/* Lists the label's callers in t->labels, with what it gained under each in t->work. */
static void list_callers(struct pg_trial *t, uint32_t label, double sign)
{
    const double *growth = pg_trial_frame_growth(t);
    pg_set_clear(&t->labels);
    PG_FOR_GROUP (frame, &t->view.frames_of_label, label) {
        pg_trial_tally(t, pg_caller_of(&t->view, *frame), sign * growth[*frame]);
        t->steps++;
    }
    pg_set_remove(&t->labels, label);
}

/* What the callers' own code lost, each alone or all together. A caller's loss explains growth only under itself. */
static double add_up_callers(struct pg_trial *t, uint32_t label, double sign)
{
    size_t width = t->view.width;
    list_callers(t, label, sign);
    double *all_own = memset(t->row, 0, 2 * width * sizeof *t->row), *all_charged = all_own + width;
    double lost = 0, in_vain = 0;
    PG_FOR_SET (caller, &t->labels) {
        const double *own = pg_row(t, t->own, caller), *charged = pg_row(t, t->rest, pg_self_column(caller));
        double loss = own_loss(t, own, charged, sign), explained = fmin(loss, fmax(t->work[caller], 0));
        lost += explained;
        in_vain += loss - explained;
        for (size_t j = 0; j < width; j++) {
            all_own[j] += own[j];
            all_charged[j] += charged[j];
        }
    }
    return fmax(lost, own_loss(t, all_own, all_charged, sign) - in_vain);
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

/* What the direct callees' own code lost below the function, by the same rule. The function's own label stands for
 * the small ones taken together. */
static double lost_by_callees(struct pg_trial *t, uint32_t column, double sign)
{
    const struct pg_view *view = &t->view;
    uint32_t label = view->columns.items[column].label;
    pg_set_clear(&t->labels);
    pg_set_add(&t->labels, label);
    PG_FOR_GROUP (frame, &view->frames_called_by, label)
        pg_set_add(&t->labels, view->tree.nodes.items[*frame].symbol);
    pg_trial_choose(t, pg_inclusive_column(view, label));
    PG_FOR_SET (callee, &t->labels)
        t->work[callee] = plain_loss(t, pg_row(t, t->overlap, pg_self_column(callee) + (callee == label)), sign);
    pg_trial_drop_loners(t);
    double lost = 0;
    PG_FOR_SET (callee, &t->labels) {
        const double *own = pg_row(t, t->overlap, pg_self_column(callee) + (callee == label));
        lost += fmin(clear_loss(t, own, sign, t->setup.exact ? 0 : LEAST_INLINED), t->work[callee]);
    }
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

static bool is_made_up(struct pg_testimony testimony)
{
    return testimony.made_up > (testimony.clear ? PARTLY_MOVED : MOSTLY_MOVED);
}

/* A leaf that grew everywhere lost nothing on balance, so the paths that now run through the function are asked too. */
static bool loner_only_moved(struct pg_trial *t, uint32_t column)
{
    struct pg_testimony leaves = pg_ask(t, PG_BY_LEAF, column);
    return is_made_up(leaves) || (t->reshaped && !leaves.vouched) || is_made_up(pg_ask(t, PG_BY_PLACE, column));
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
    } else if (label->alone) {
        t->moved[column] = loner_only_moved(t, column);
        return t->moved[column];
    } else {
        struct pg_testimony leaves = pg_ask(t, PG_BY_LEAF, column);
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
        struct pg_testimony leaves = pg_ask(t, PG_BY_LEAF, next);
        t->reshaped = leaves.made_up > MOSTLY_MOVED && leaves.clear && !leaves.vouched;
        ceiling = most;
    }
}
