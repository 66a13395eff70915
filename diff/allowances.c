/* Accepted growth, and the budgets that it is taken off. */
#include "diff/judge.h"

#include "base/tournament.h"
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
    PG_FOR_SET (c, &t->overlapping) {
        const double *shared = pg_row(t, t->overlap, c);
        t->forgiven[c] += (pg_trial_mean(t, shared, 1, true) - pg_trial_mean(t, shared, 0, true)) * allowed / growth;
    }
}

static uint32_t whole_column(const struct pg_trial *t, uint32_t label)
{
    uint32_t inclusive = pg_inclusive_column(&t->view, label);
    return t->view.columns.items[inclusive].testable ? inclusive : pg_self_column(label);
}

/* The labels whose growth an allowance has yet to judge. Both tournaments are among their places in `by_allowance`. */
struct queue {
    struct pg_groups by_allowance;
    uint32_t *place; /* per label: PG_NONE if it has no allowance, or was dealt with */
    struct pg_tournament smallest, largest;
};

static void withdraw(struct queue *q, uint32_t label)
{
    pg_tournament_withdraw(&q->smallest, q->place[label]);
    pg_tournament_withdraw(&q->largest, q->place[label]);
}

static void consider(const struct pg_trial *t, struct queue *q, uint32_t label)
{
    uint32_t c = whole_column(t, label);
    if (q->place[label] == PG_NONE)
        return;
    if (t->view.columns.items[c].testable && t->tests[c].t > 0 && pg_growth(&t->tests[c]) > 0) {
        pg_tournament_enter(&q->smallest, q->place[label], -t->tests[c].head);
        pg_tournament_enter(&q->largest, q->place[label], t->tests[c].head);
    } else {
        withdraw(q, label);
    }
}

static bool fill_queue(const struct pg_trial *t, struct queue *q)
{
    size_t labels = t->view.labels.count, allowances = 1;
    q->place = PG_NEW(t->scratch, uint32_t, labels);
    if (!q->place)
        return false;
    for (size_t l = 0; l < labels; l++) { /* the key, for now */
        uint16_t allowance = t->view.labels.items[l].allowance;
        q->place[l] = allowance > 0 ? allowance : PG_NONE;
        allowances = allowance < allowances ? allowances : (size_t)allowance + 1;
    }
    if (!pg_groups_of(t->scratch, q->place, labels, allowances, &q->by_allowance))
        return false;
    uint32_t count = q->by_allowance.starts[allowances];
    if (!pg_tournament_init(t->scratch, &q->smallest, count) || !pg_tournament_init(t->scratch, &q->largest, count))
        return false;
    for (uint32_t place = 0; place < count; place++) {
        q->place[q->by_allowance.ids[place]] = place;
        consider(t, q, q->by_allowance.ids[place]);
    }
    return true;
}

/* Takes a column off the queue. An allowance on a callee comes before one on its caller, which then need not cover
 * that growth again. Among the frames of one allowance, the outermost speaks for the rest. */
static uint32_t next_accepted(const struct pg_trial *t, struct queue *q)
{
    uint32_t smallest = pg_tournament_winner(&q->smallest, 0, q->smallest.count);
    if (smallest == PG_NONE)
        return PG_NONE;
    const uint32_t *starts = q->by_allowance.starts + t->view.labels.items[q->by_allowance.ids[smallest]].allowance;
    uint32_t label = q->by_allowance.ids[pg_tournament_winner(&q->largest, starts[0], starts[1])];
    withdraw(q, label);
    q->place[label] = PG_NONE;
    return whole_column(t, label);
}

/* Accepted frames go first, so that nothing above or below them echoes their growth. One that has hardly grown
 * stays in, or it would hide whatever regressed below it. */
bool pg_apply_allowances(struct pg_trial *t)
{
    struct queue q;
    if (!fill_queue(t, &q))
        return false;
    for (uint32_t best; (best = next_accepted(t, &q)) != PG_NONE;) {
        if (pg_trial_is_spent(t)) {
            t->cut_short = true;
            return true;
        }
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
        PG_FOR_SET (c, &t->overlapping)
            consider(t, &q, t->view.columns.items[c].label);
    }
    return true;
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
