/* Accepted growth, and the budgets that it is taken off. */
#include "diff/judge.h"

#include "stats/total.h"

#include <math.h>

double pg_allowed_growth(const struct pg_trial *t, uint16_t allowance, double base)
{
    struct pg_allowance allowed = t->options->allowances[allowance];
    return isinf(allowed.ratio) ? INFINITY : fmax(allowed.ratio * base, allowed.amount);
}

struct pg_test pg_test_excess(struct pg_trial *t, uint32_t column, const double *row, double amount)
{
    struct pg_test plain = pg_trial_test(t, column, row);
    for (size_t j = 0; j < t->view.width; j++) {
        bool in_head = j >= t->setup.design.base && j < t->setup.design.base + t->setup.design.head;
        t->row[j] = in_head && plain.head > 0 ? row[j] * fmax(1 - amount / plain.head, 0) : row[j];
    }
    return pg_trial_test(t, column, t->row);
}

/* Judges the cause, whose entries are chosen, by an allowance. It fails only if it is surely beyond that, and
 * would have failed without it. */
void pg_apply_allowance(struct pg_trial *t, uint16_t allowance, struct pg_cause *cause)
{
    const struct pg_test *test = &t->tests[cause->column];
    double growth = pg_growth(test), allowed = fmin(pg_allowed_growth(t, allowance, test->base), growth);
    struct pg_test excess = pg_test_excess(t, cause->column, pg_row(t, t->rest, cause->column), allowed);
    uint32_t own = pg_self_column(t->view.columns.items[cause->column].label);
    bool would_fail = pg_is_over_limit(t, cause->column) || pg_is_over_limit(t, own) || cause->change.via != PG_NONE;
    bool beyond = would_fail && growth > allowed * (1 + 1e-9) && excess.t > 0;
    cause->change.kind = PG_CHANGE_ACCEPTED;
    if (beyond && pg_is_significant(t, cause->column, &excess))
        cause->change.kind = PG_CHANGE_OVER_LIMIT;
    else if (beyond && pg_is_doubtful(t, &excess))
        cause->change.kind = PG_CHANGE_DOUBTFUL;
    cause->change.allowed = true;
    cause->change.limit = allowance;
    cause->change.via = PG_NONE;
    for (uint32_t c = 0; c < t->view.columns.count; c++) {
        const double *shared = pg_row(t, t->overlap, c);
        t->forgiven[c] += (pg_trial_mean(t, shared, 1, true) - pg_trial_mean(t, shared, 0, true)) * allowed / growth;
    }
}

static uint32_t whole_column(const struct pg_trial *t, uint32_t label)
{
    uint32_t inclusive = pg_inclusive_column(&t->view, label);
    return t->view.columns.items[inclusive].testable ? inclusive : pg_self_column(label);
}

static bool awaits_allowance(const struct pg_trial *t, uint32_t label, const bool *done)
{
    uint32_t c = whole_column(t, label);
    return t->view.labels.items[label].allowance > 0 && !done[c] && t->view.columns.items[c].testable &&
           t->tests[c].t > 0 && pg_growth(&t->tests[c]) > 0;
}

/* An allowance on a callee comes before one on its caller, which then need not cover that growth again. Among the
 * frames of one allowance, the outermost speaks for the rest. */
static uint32_t next_accepted(const struct pg_trial *t, const bool *done)
{
    uint32_t best = PG_NONE;
    for (int outermost = 0; outermost < 2; outermost++) {
        for (uint32_t l = 1; l < t->view.labels.count; l++) {
            uint32_t c = whole_column(t, l);
            if (!awaits_allowance(t, l, done))
                continue;
            if (best == PG_NONE || (outermost ? pg_label_of(t, c)->allowance == pg_label_of(t, best)->allowance &&
                                                    t->tests[c].head > t->tests[best].head
                                              : t->tests[c].head < t->tests[best].head))
                best = c;
        }
    }
    return best;
}

/* Accepted frames go first, so that nothing above or below them echoes their growth. One that has hardly grown
 * stays in, or it would hide whatever regressed below it. */
bool pg_apply_allowances(struct pg_trial *t, bool *done)
{
    for (;;) {
        uint32_t best = next_accepted(t, done);
        if (best == PG_NONE)
            return true;
        done[best] = true;
        if (pg_label_of(t, best)->alone && pg_only_moved(t, best))
            continue;
        struct pg_cause cause = pg_cause_for(t, PG_CHANGE_ACCEPTED, best);
        bool notable = cause.change.amount.significant && cause.change.amount.delta >= PG_NOTABLE_SHARE * t->base_total;
        if (!pg_is_over_limit(t, best) && !notable && !pg_is_doubtful(t, &t->tests[best]))
            continue;
        pg_trial_choose(t, best);
        pg_apply_allowance(t, pg_label_of(t, best)->allowance, &cause);
        if (!PG_PUSH(t->scratch, &t->causes, cause))
            return false;
        pg_trial_take(t);
    }
}

bool pg_check_budgets(struct pg_trial *t)
{
    for (uint32_t l = 1; l < t->view.labels.count; l++) {
        uint32_t c = whole_column(t, l);
        const double *row = pg_row(t, t->full, c);
        double budget = t->options->limits[t->view.labels.items[l].limit].budget;
        if (isinf(budget) || !t->view.columns.items[c].testable)
            continue;
        double least = t->options->alpha > 0 ? pg_head_lower_bound(&t->setup, row) : pg_trial_mean(t, row, 1, false);
        if (!(least - t->forgiven[c] > budget * (1 + 1e-9)))
            continue;
        struct pg_cause cause = pg_cause_for(t, PG_CHANGE_OVER_BUDGET, c);
        struct pg_test test = pg_trial_test(t, c, row);
        cause.change.amount = pg_trial_delta(t, &test, pg_trial_share(t, c), row);
        if (!PG_PUSH(t->scratch, &t->causes, cause))
            return false;
    }
    return true;
}
