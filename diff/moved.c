/* Cost that moved is not cost that was added.
 *
 * A new wrapper, a call from another place or a stack that lost frames makes a column grow while the same leaves
 * shrink elsewhere. Inlining at some call sites, or a JIT changing its mind, moves self cost between a function and
 * its neighbour. Both are looked for here, in either direction. */
#include "diff/trial.h"

#include <math.h>

/* A neighbour's change counts from this many standard errors. */
static const double CLEAR_T = 2.5;
/* Inlining takes all of a call site's cost, so a callee that lost less than this under the caller was not inlined. */
static const double LEAST_INLINED = 0.25;
/* With this much of its change explained, a column has not really changed. A function on one side only is held to
 * the stricter bound, since its callers and callees still show whatever is real. */
static const double MOSTLY_MOVED = 0.5, PARTLY_MOVED = 0.25;

struct leaf {
    double inside, outside; /* head less base */
    double outside_size;    /* head plus base */
};

static void tally_leaves(const struct pg_trial *t, struct leaf *leaves)
{
    const struct pg_view *view = &t->view;
    struct pg_design d = t->setup.design;
    memset(leaves, 0, 2 * view->labels.count * sizeof *leaves);
    for (size_t j = 0; j < d.base + d.head; j++) {
        double weight = 1 / t->factors[j] / (j < d.base ? -(double)d.base : (double)d.head);
        for (size_t e = view->run_starts[j]; e < view->run_starts[j + 1]; e++) {
            struct leaf *leaf = &leaves[view->entries.items[e].part];
            double value = t->gone[e] ? 0 : view->entries.items[e].value * weight;
            *(t->chosen[e] ? &leaf->inside : &leaf->outside) += value;
            leaf->outside_size += t->chosen[e] ? 0 : fabs(value);
        }
    }
}

/* The part of the change that the same leaves made up for outside the column. A leaf counts by how much it changed
 * inside, and by how well that much would show against its noise outside. */
static double made_up_outside(const struct pg_trial *t, double sign)
{
    struct leaf *leaves = (struct leaf *)t->work;
    tally_leaves(t, leaves);
    double runs = (double)(t->setup.design.base + t->setup.design.head) / 2, made_up = 0, weights = 0;
    for (const struct leaf *leaf = leaves; leaf < leaves + 2 * t->view.labels.count; leaf++) {
        double change = leaf->inside * sign, spread = t->model.spread * leaf->outside_size;
        if (change <= 0)
            continue;
        double noise = t->setup.exact ? 0 : (2 * t->setup.quantum * leaf->outside_size + spread * spread / 2) / runs;
        double weight = change * change * change / (change * change + noise), reach = t->setup.exact ? 0 : 1;
        made_up += weight * fmin(fmax(-leaf->outside / leaf->inside, -reach), 1 + reach);
        weights += weight;
    }
    return weights > 0 ? fmin(fmax(made_up / weights, 0), 1) : 0;
}

static double clear_loss(const struct pg_trial *t, const double *row, double sign, double least_part)
{
    struct pg_test test = pg_frame_test(&t->model, row);
    double loss = -sign * pg_growth(&test);
    return -sign * test.t >= CLEAR_T && loss >= least_part * fmax(test.base, test.head) ? loss : 0;
}

/* What the callers' own code lost, but from each no more than the column gained under it. */
static double lost_by_callers(struct pg_trial *t, uint32_t column, double sign)
{
    const struct pg_view *view = &t->view;
    const struct pg_node *nodes = view->tree.nodes.items;
    uint32_t label = view->columns.items[column].label;
    double *calls = memset(t->work, 0, view->labels.count * sizeof *calls), lost = 0;
    for (size_t f = 1; f < view->tree.nodes.count; f++)
        if (nodes[f].symbol == label && (!pg_is_path(view, column) || view->frames[f].path == column))
            calls[view->frames[nodes[f].parent].host] = 1;
    for (uint32_t caller = 0; caller < view->labels.count; caller++)
        if (calls[caller] > 0 && caller != label)
            lost += clear_loss(t, pg_row(t, t->rest, pg_self_column(caller)), sign, 0);
    return lost;
}

static double lost_by_callees(struct pg_trial *t, uint32_t column, double sign)
{
    const struct pg_view *view = &t->view;
    uint32_t label = view->columns.items[column].label;
    for (size_t e = 0; e < view->entries.count; e++) {
        const struct pg_entry *entry = &view->entries.items[e];
        uint32_t above =
            entry->frame == PG_ROOT ? PG_NONE : view->frames[view->tree.nodes.items[entry->frame].parent].host;
        bool direct = entry->part % 2 == 0 ? above == label : entry->part == column + 1;
        t->chosen[e] = direct && entry->part != column && !t->gone[e];
    }
    pg_view_sum(view, t->chosen, t->overlap);
    double lost = 0;
    for (uint32_t part = 0; part < 2 * view->labels.count; part++)
        lost += clear_loss(t, pg_row(t, t->overlap, part), sign, t->setup.exact ? 0 : LEAST_INLINED);
    return lost;
}

double pg_moved_cost(struct pg_trial *t, uint32_t column)
{
    double growth = pg_growth(&t->tests[column]), sign = growth > 0 ? 1 : -1, moved = 0;
    if (pg_is_part(&t->view, column)) {
        moved = lost_by_callees(t, column, sign);
    } else {
        pg_view_choose(&t->view, column, t->gone, t->chosen);
        moved = made_up_outside(t, sign) * fabs(growth);
    }
    if (!pg_label_of(t, column)->alone)
        moved += lost_by_callers(t, column, sign);
    return fmin(moved, fabs(growth));
}

/* Paths within a column that moved have moved with it, and there can be thousands. */
static void mark_paths_within(struct pg_trial *t, uint32_t column)
{
    pg_trial_choose(t, column);
    for (uint32_t c = 3 * (uint32_t)t->view.labels.count; c < t->view.columns.count; c++) {
        const struct pg_test *test = &t->tests[c];
        double within =
            pg_trial_mean(t, pg_row(t, t->overlap, c), 0, true) + pg_trial_mean(t, pg_row(t, t->overlap, c), 1, true);
        t->moved[c] |= within > 0.99 * (test->base + test->head) && test->t * t->tests[column].t > 0 &&
                       pg_label_of(t, c)->limit == 0;
    }
}

bool pg_only_moved(struct pg_trial *t, uint32_t column)
{
    const struct pg_test *test = &t->tests[column];
    const struct pg_label *label = pg_label_of(t, column);
    struct pg_bound limit = t->options->limits[label->limit];
    double change = fabs(pg_growth(test)), moved = pg_moved_cost(t, column), real = change - moved;
    if (label->alone) {
        t->moved[column] = moved > PARTLY_MOVED * change;
        return t->moved[column];
    }
    if (moved == 0)
        return false;
    if (test->se == 0) /* what is left is certain, so it counts whenever it would cross the limit alone */
        t->moved[column] =
            real <= fmin(limit.ratio, 1) * test->base || real < limit.share * t->base_total || real <= 1e-9 * change;
    else
        t->moved[column] = moved > MOSTLY_MOVED * change;
    if (t->moved[column] && pg_is_path(&t->view, column))
        mark_paths_within(t, column);
    return t->moved[column];
}
