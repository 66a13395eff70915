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
static const double SUSPECT_P = 0.001;
static const double LEAST_STEADY_SHARE = 0.1, CLEAR_STEADY_SHARE = 2.0 / 3;
static const double TOO_FAST_P = 0.005;
/* An explanation in the other direction is a rival if it explains this much of what the best one does. */
static const double RIVAL = 0.7;

struct suspect {
    uint32_t column;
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
    return (struct suspect){column, deviance, log(out[1] / out[0])};
}

/* "This half is slower" and "that half and the machine are faster" can fit equally well; then the one that leaves
 * the machine's speed nearer to what it was wins. */
static uint32_t main_suspect(const struct pg_trial *t)
{
    struct suspect best[2] = {{PG_NONE, 0, 0}, {PG_NONE, 0, 0}};
    for (uint32_t c = 0; c < t->view.columns.count; c++) {
        const struct pg_test *test = &t->tests[c];
        if (!t->view.columns.items[c].testable || t->moved[c] || pg_trial_is_broad(t, c) || fabs(test->t) < 2 ||
            !(pg_test_p(test) < SUSPECT_P))
            continue;
        struct suspect suspect = suspect_of(t, c);
        if (suspect.deviance > best[test->t > 0].deviance)
            best[test->t > 0] = suspect;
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
    return pg_trial_fit(t);
}

/* Leaves t->corrected set if a steady part remains. */
static bool set_movers_aside(struct pg_trial *t, bool *any_rose)
{
    size_t examined = 0;
    for (size_t taken = 0; (t->corrected = can_measure(t)) && taken < MOST_SET_ASIDE; taken++) {
        if (!fit_to_shares(t))
            return false;
        uint32_t column;
        do
            column = examined++ < MOST_EXAMINED ? main_suspect(t) : PG_NONE;
        while (column != PG_NONE && pg_only_moved(t, column));
        if (column == PG_NONE)
            break;
        *any_rose |= t->tests[column].t > 0;
        pg_trial_choose(t, column);
        pg_trial_take(t);
    }
    return true;
}

static bool head_too_fast(struct pg_trial *t)
{
    for (size_t j = 0; j < t->view.width; j++)
        t->row[j] = t->factors[j] * t->base_total;
    struct pg_test test = pg_total_test(&t->setup, t->row);
    return test.t < 0 && pg_test_p(&test) < TOO_FAST_P;
}

bool pg_find_machine_speed(struct pg_trial *t)
{
    bool any_rose = false;
    if (t->figures->metric.clocked && !t->setup.exact && !t->figures->rescaled && t->options->alpha > 0 &&
        !set_movers_aside(t, &any_rose))
        return false;
    if (t->corrected) {
        if (!pg_speed_factors(&t->setup, t->rest, 2 * t->view.labels.count, t->factors))
            return false;
        t->ambiguous = steady_share(t) < CLEAR_STEADY_SHARE;
        t->corrected = !head_too_fast(t);
        t->looks_faster = !t->corrected && any_rose && !t->ambiguous;
    }
    for (size_t j = 0; !t->corrected && j < t->view.width; j++)
        t->factors[j] = 1;
    pg_trial_reset(t);
    return pg_trial_fit(t);
}
