/* Finds the part of the program that did not change, and measures each run's speed on it.
 *
 * A stage that is half of the profile has half of the votes on how fast the machine was, however robust the
 * average. What tells a changed stage from a changed machine is that the stage is one subtree. So frames whose
 * share moved are set aside one by one, always the one that explains most, until the rest moves as one. */
#include "diff/trial.h"

#include "stats/speed.h"
#include "stats/total.h"

#include <math.h>

enum { MOST_SET_ASIDE = 12, MOST_EXAMINED = 100 };
static const double SUSPECT_P = 0.005;
static const double LEAST_STEADY_SHARE = 0.1, CLEAR_STEADY_SHARE = 2.0 / 3;
/* A speed is beyond the machine's variation at this p, and within it up to this t. */
static const double UNHEARD_OF_P = 0.002, STILL_T = 2;
static const double LARGEST_BRANCH = 0.35, SMALLEST_BRANCH = 0.005; /* of the total */
/* An explanation in the other direction is a rival if it explains this much of what the best one does. */
static const double RIVAL = 0.7;

/* The sizeable frames that were set aside because their share went one way. */
struct movers {
    size_t count;
    double cost[2];
};
static const double LEAST_MOVER = 0.02; /* of the total */
/* Twice the log of the odds that one frame regressed, against all others having got faster alike. */
static const double ONE_RISER_ODDS = 4;

struct suspect {
    uint32_t column;
    bool rose;
    double deviance;
    double speed_left; /* the log of head over base in what would remain */
};

static double deviance_term(double observed, double expected)
{
    return observed > 0 ? observed * log(observed / expected) : 0;
}

/* How badly one speed fits both the column and its complement: the G statistic of their two-by-two table. */
static struct suspect suspect_of(const struct pg_trial *t, uint32_t column)
{
    const double *row = pg_row(t, t->rest, column), *all = pg_row(t, t->rest, pg_inclusive_column(&t->view, 0));
    double in[2], out[2], deviance = 0;
    for (size_t side = 0; side < 2; side++) {
        in[side] = pg_trial_mean(t, row, side, false);
        out[side] = fmax(pg_trial_mean(t, all, side, false) - in[side], 0);
    }
    double share = (in[0] + in[1]) / (in[0] + in[1] + out[0] + out[1]);
    for (size_t side = 0; side < 2; side++)
        deviance += deviance_term(in[side], (in[side] + out[side]) * share) +
                    deviance_term(out[side], (in[side] + out[side]) * (1 - share));
    return (struct suspect){column, t->tests[column].t > 0, deviance, log(out[1] / out[0])};
}

struct suspects {
    struct suspect *items;
    size_t count, capacity;
};

static bool list_suspects(const struct pg_trial *t, struct suspects *suspects)
{
    suspects->count = 0;
    for (uint32_t c = 0; c < t->view.columns.count; c++)
        if (t->view.columns.items[c].testable && !t->broad[c] && fabs(t->tests[c].t) >= 2 &&
            !PG_PUSH(t->scratch, suspects, suspect_of(t, c)))
            return false;
    return true;
}

/* "This half is slower" and "that half and the machine are faster" can fit equally well; then the one that leaves
 * the machine's speed nearer to what it was wins. */
static uint32_t main_suspect(const struct pg_trial *t, const struct suspects *suspects)
{
    struct suspect best[2] = {{.column = PG_NONE}, {.column = PG_NONE}};
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *s = &suspects->items[i];
        if (s->deviance > best[s->rose].deviance && !t->moved[s->column] && pg_test_p(&t->tests[s->column]) < SUSPECT_P)
            best[s->rose] = *s;
    }
    if (fmin(best[0].deviance, best[1].deviance) > RIVAL * fmax(best[0].deviance, best[1].deviance))
        return best[fabs(best[1].speed_left) < fabs(best[0].speed_left)].column;
    return best[best[1].deviance > best[0].deviance].column;
}

static double steady_share(const struct pg_trial *t)
{
    uint32_t total = pg_inclusive_column(&t->view, 0);
    return pg_trial_mean(t, pg_row(t, t->rest, total), 0, false) /
           pg_trial_mean(t, pg_row(t, t->full, total), 0, false);
}

static bool can_measure(const struct pg_trial *t)
{
    const double *totals = pg_row(t, t->rest, pg_inclusive_column(&t->view, 0));
    for (size_t j = 0; j < t->view.width; j++)
        if (!(totals[j] > 0))
            return false;
    return steady_share(t) >= LEAST_STEADY_SHARE && pg_speed_identifiable(&t->setup, t->rest, 2 * t->view.labels.count);
}

/* While searching, runs are scaled by their plain totals: a robust estimate would already have taken sides. */
static bool fit_to_shares(struct pg_trial *t)
{
    const double *totals = pg_row(t, t->rest, pg_inclusive_column(&t->view, 0));
    double base = pg_trial_mean(t, totals, 0, false);
    for (size_t j = 0; j < t->view.width; j++)
        t->factors[j] = totals[j] / base;
    t->model.provisional = true;
    bool ok = pg_trial_fit(t);
    t->model.provisional = false;
    return ok;
}

/* Leaves t->corrected set if a steady part remains. */
static bool set_movers_aside(struct pg_trial *t, struct movers *fallers, struct movers *risers)
{
    struct suspects suspects = {0};
    size_t examined = 0;
    for (size_t taken = 0; (t->corrected = can_measure(t)) && taken < MOST_SET_ASIDE; taken++) {
        if (!fit_to_shares(t) || !list_suspects(t, &suspects))
            return false;
        if (taken == 0)
            pg_look_for_reshaping(t);
        uint32_t column;
        do
            column = examined++ < MOST_EXAMINED ? main_suspect(t, &suspects) : PG_NONE;
        while (column != PG_NONE && pg_only_moved(t, column));
        if (column == PG_NONE)
            break;
        if (t->tests[column].base >= LEAST_MOVER * t->base_total) {
            struct movers *movers = t->tests[column].t > 0 ? risers : fallers;
            movers->count++;
            for (size_t side = 0; side < 2; side++)
                movers->cost[side] += pg_trial_mean(t, pg_row(t, t->rest, column), side, false);
        }
        pg_trial_choose(t, column);
        pg_trial_take(t);
    }
    return true;
}

/* Cuts the tree into branches, each as near the root as it can be without being a large part of the whole. Sets the
 * branch of each frame, and returns their number. */
static size_t cut_branches(const struct pg_view *view, uint32_t *branch_of)
{
    double total = view->frames[PG_ROOT].size;
    uint32_t count = 1;
    for (size_t f = 1; f < view->tree.nodes.count; f++) {
        uint32_t parent = view->tree.nodes.items[f].parent;
        bool starts =
            view->frames[parent].size > LARGEST_BRANCH * total && view->frames[f].size >= SMALLEST_BRANCH * total;
        branch_of[f] = starts ? count++ : branch_of[parent];
    }
    return count;
}

/* Branches are the steadier measure: a preemption handler or a JIT shifts samples between the leaves of a branch,
 * but not out of it. Only where cost moved between paths do the leaves measure better. */
static bool measure_speed(struct pg_trial *t)
{
    const struct pg_view *view = &t->view;
    bool by_leaves = t->reshaped;
    for (size_t c = 2 * view->labels.count; c < view->columns.count; c++)
        by_leaves |= t->moved[c];
    if (by_leaves)
        return pg_speed_factors(&t->setup, t->rest, 2 * view->labels.count, t->factors);
    uint32_t *branch_of = PG_NEW(t->scratch, uint32_t, view->tree.nodes.count);
    size_t count = branch_of ? cut_branches(view, branch_of) : 0;
    double *rows = PG_NEW(t->scratch, double, count * view->width);
    if (!branch_of || !rows)
        return false;
    for (size_t e = 0; e < view->entries.count; e++) {
        const struct pg_entry *entry = &view->entries.items[e];
        rows[branch_of[entry->frame] * view->width + entry->run] += t->gone[e] ? 0 : entry->value;
    }
    if (!pg_speed_identifiable(&t->setup, rows, count)) /* a wide fan of small functions is one branch */
        return pg_speed_factors(&t->setup, t->rest, 2 * view->labels.count, t->factors);
    return pg_speed_factors(&t->setup, rows, count, t->factors);
}

/* Beside code that got faster, code that stayed as it was looks like a regression on a faster machine. The code is
 * believed if the machine would have to be faster than its variation allows, or if the speed of the frames that
 * rose would be the likelier one for the machine. The other way round, a slower machine is no rarity, so it takes
 * both to believe that most of the code got slower. */
static bool code_is_likelier(struct pg_trial *t, const struct movers *fallers, const struct movers *risers)
{
    for (size_t j = 0; j < t->view.width; j++)
        t->row[j] = t->factors[j] * t->base_total;
    struct pg_test machine = pg_total_test(&t->setup, t->row);
    const struct movers *rivals = machine.t < 0 ? risers : fallers;
    double rival_t = log(rivals->cost[1] / rivals->cost[0]) / log(machine.head / machine.base) * machine.t;
    bool unheard_of = pg_test_p(&machine) < UNHEARD_OF_P;
    bool outdone = machine.t * machine.t - rival_t * rival_t > (rivals->count > 1 ? 0 : ONE_RISER_ODDS);
    if (machine.t < 0)
        return unheard_of || outdone;
    return unheard_of && outdone && fabs(rival_t) < STILL_T && rivals->cost[0] >= LEAST_STEADY_SHARE * t->base_total;
}

bool pg_find_machine_speed(struct pg_trial *t)
{
    struct movers fallers = {0}, risers = {0};
    if (t->figures->metric.clocked && !t->setup.exact && !t->figures->rescaled && t->options->alpha > 0 &&
        !set_movers_aside(t, &fallers, &risers))
        return false;
    if (t->corrected) {
        if (!measure_speed(t))
            return false;
        t->ambiguous = steady_share(t) < CLEAR_STEADY_SHARE;
        t->corrected = !code_is_likelier(t, &fallers, &risers);
        t->looks_faster =
            !t->corrected && pg_trial_mean(t, t->factors, 1, false) < 1 && risers.count > 0 && !t->ambiguous;
    }
    for (size_t j = 0; !t->corrected && j < t->view.width; j++)
        t->factors[j] = 1;
    pg_trial_reset(t);
    if (!pg_trial_fit(t))
        return false;
    if (!t->corrected) /* or else the search has looked */
        pg_look_for_reshaping(t);
    return true;
}
