/* Cost that moved is not cost that was added.
 *
 * A new wrapper, a call from another place or a stack that lost frames makes a column grow while the same leaves
 * shrink elsewhere. Inlining at some call sites, or a JIT changing its mind, moves self cost between a function and
 * its neighbour. Both are looked for here, in either direction. */
#include "diff/trial.h"

#include <math.h>

/* Standard errors: for a loss elsewhere to be likely, for one of several neighbours' to be clear, for leaves to vouch
 * for a change on their own, and for a change to be worth asking about. */
static const double LIKELY_T = 2, CLEAR_T = 2.5, VOUCHING_T = 3, PROBED_T = 4;
/* Inlining takes all of a call site's cost, so a callee that lost less than this under the caller was not inlined. */
static const double LEAST_INLINED = 0.25;
/* With this much of its change explained, a column has not really changed. A function on one side only is held to
 * the stricter bound, since its callers and callees still show whatever is real. */
static const double MOSTLY_MOVED = 0.5, PARTLY_MOVED = 0.25;

/* A leaf with no more samples than this in all runs can be in one place only by chance. */
static const double FEW_SAMPLES = 10;
enum { MOST_PROBED = 12 };

/* What the leaves of a column say of its change. */
struct testimony {
    double made_up; /* the part of it that the same leaves lost elsewhere: 0 to 1 */
    bool clear;     /* that loss is beyond noise */
    bool vouched;   /* taken everywhere, the leaves clearly changed too */
};

static double weight_of_run(const struct pg_trial *t, size_t run)
{
    struct pg_design d = t->setup.design;
    return 1 / t->factors[run] / (run < d.base ? -(double)d.base : (double)d.head);
}

/* Per leaf, a sum among the chosen entries and one among the others: of changes, or else of plain values. */
static double *tally_leaves(const struct pg_trial *t, bool changes)
{
    const struct pg_view *view = &t->view;
    double *sums = memset(t->work, 0, 2 * (t->figures->alignment->function_count + 1) * sizeof *sums);
    for (size_t j = 0; j < t->setup.design.base + t->setup.design.head; j++) {
        double weight = changes ? weight_of_run(t, j) : 1;
        for (size_t e = view->run_starts[j]; e < view->run_starts[j + 1]; e++)
            if (!t->gone[e])
                sums[2 * view->entries.items[e].leaf + !t->chosen[e]] += view->entries.items[e].value * weight;
    }
    return sums;
}

static struct testimony ask_exact_leaves(const struct pg_trial *t, double growth)
{
    const double *changes = tally_leaves(t, true);
    double made_up = 0;
    for (size_t leaf = 0; leaf <= t->figures->alignment->function_count; leaf++)
        made_up += fmax(fmin(changes[2 * leaf] / growth, -changes[2 * leaf + 1] / growth), 0);
    return (struct testimony){fmin(made_up, 1), true, true};
}

/* Each leaf counts by the part of it that lies inside the column, since that is how much it can tell. */
static struct testimony ask_noisy_leaves(const struct pg_trial *t, double growth)
{
    const struct pg_view *view = &t->view;
    const double *sizes = tally_leaves(t, false);
    double *inside = memset(t->row, 0, 2 * view->width * sizeof *inside), *outside = inside + view->width;
    for (size_t j = 0; j < view->width; j++) {
        for (size_t e = view->run_starts[j]; e < view->run_starts[j + 1]; e++) {
            const double *size = sizes + 2 * view->entries.items[e].leaf;
            if (size[0] > 0 && !t->gone[e])
                (t->chosen[e] ? inside : outside)[j] +=
                    view->entries.items[e].value * size[0] / (size[0] + size[1] + FEW_SAMPLES * t->setup.quantum);
        }
    }
    struct pg_test in = pg_frame_test(&t->model, inside), out = pg_frame_test(&t->model, outside);
    for (size_t j = 0; j < view->width; j++)
        inside[j] += outside[j];
    struct pg_test all = pg_frame_test(&t->model, inside);
    double sign = growth > 0 ? 1 : -1, made_up = sign * pg_growth(&in) > 0 ? -pg_growth(&out) / pg_growth(&in) : 1;
    return (struct testimony){fmin(fmax(made_up, 0), 1), -sign * out.t >= LIKELY_T, sign * all.t >= VOUCHING_T};
}

static struct testimony ask_leaves(struct pg_trial *t, uint32_t column)
{
    pg_view_choose(&t->view, column, t->gone, t->chosen);
    if (t->view.entries.count == 0)
        return (struct testimony){0, false, true};
    return (t->setup.exact ? ask_exact_leaves : ask_noisy_leaves)(t, pg_growth(&t->tests[column]));
}

static double clear_loss(const struct pg_trial *t, const double *row, double sign, double least_part)
{
    struct pg_test test = pg_frame_test(&t->model, row);
    double loss = -sign * pg_growth(&test);
    return -sign * test.t >= CLEAR_T && loss >= least_part * fmax(test.base, test.head) ? loss : 0;
}

/* What the callers' own code lost, each alone or all together. That they no longer call some function is no sign
 * that cost moved here. */
static double lost_by_callers(struct pg_trial *t, uint32_t column, double sign)
{
    const struct pg_view *view = &t->view;
    const struct pg_node *nodes = view->tree.nodes.items;
    uint32_t label = view->columns.items[column].label;
    double *calls = memset(t->work, 0, view->labels.count * sizeof *calls), lost = 0;
    for (size_t f = 1; f < view->tree.nodes.count; f++)
        if (nodes[f].symbol == label)
            calls[view->frames[nodes[f].parent].host] = 1;
    for (size_t e = 0; e < view->entries.count; e++)
        t->chosen[e] =
            !t->gone[e] && view->entries.items[e].part % 2 == 0 && calls[view->entries.items[e].part / 2] > 0;
    pg_trial_sum_without_loners(t);
    memset(t->row, 0, view->width * sizeof *t->row);
    for (uint32_t caller = 0; caller < view->labels.count; caller++) {
        if (calls[caller] == 0 || caller == label)
            continue;
        const double *own = pg_row(t, t->overlap, pg_self_column(caller));
        lost += clear_loss(t, own, sign, 0);
        for (size_t j = 0; j < view->width; j++)
            t->row[j] += own[j];
    }
    return fmax(lost, clear_loss(t, t->row, sign, 0));
}

/* What the direct callees' own code lost below the function, the small ones taken together. */
static double lost_by_callees(struct pg_trial *t, uint32_t column, double sign)
{
    const struct pg_view *view = &t->view;
    const struct pg_node *nodes = view->tree.nodes.items;
    uint32_t label = view->columns.items[column].label;
    double *called = memset(t->work, 0, view->labels.count * sizeof *called),
           least = t->setup.exact ? 0 : LEAST_INLINED;
    for (size_t f = 1; f < view->tree.nodes.count; f++)
        if (view->frames[nodes[f].parent].host == label && nodes[f].symbol != label)
            called[nodes[f].symbol] = 1;
    pg_view_choose(view, pg_inclusive_column(view, label), t->gone, t->chosen);
    pg_trial_sum_without_loners(t);
    double lost = clear_loss(t, pg_row(t, t->overlap, column + 1), sign, least);
    for (uint32_t callee = 1; callee < view->labels.count; callee++)
        if (called[callee] > 0)
            lost += clear_loss(t, pg_row(t, t->overlap, pg_self_column(callee)), sign, least);
    return lost;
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
        struct testimony leaves = ask_leaves(t, column);
        if (label->alone) {
            t->moved[column] =
                leaves.made_up > (leaves.clear ? PARTLY_MOVED : MOSTLY_MOVED) || (t->reshaped && !leaves.vouched);
            return t->moved[column];
        }
        moved = t->reshaped && !leaves.vouched ? change : leaves.made_up * change;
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
        struct testimony leaves = ask_leaves(t, next);
        t->reshaped = leaves.made_up > MOSTLY_MOVED && leaves.clear && !leaves.vouched;
        ceiling = most;
    }
}
