/* The search for changes in frames, one for each cause. */
#include "base/tournament.h"
#include "diff/judge.h"

#include <math.h>

enum { MOST_FINDINGS = 100, MOST_OTHERS = 10, MOST_UNCONFIRMED = 5 };

static bool qualifies(const struct pg_trial *t, uint32_t column, enum pg_change_kind kind)
{
    const struct pg_test *test = &t->tests[column];
    const struct pg_label *label = pg_label_of(t, column);
    double growth = pg_growth(test);
    if (!t->view.columns.items[column].testable || t->moved[column] || test->t * growth <= 0 ||
        (growth < 0) != (kind == PG_CHANGE_FASTER) || (t->corrected && t->broad[column] && label->limit == 0))
        return false;
    const double *full = pg_row(t, t->full, column);
    double left = growth / (pg_trial_mean(t, full, 1, true) - pg_trial_mean(t, full, 0, true));
    if (t->figures->alignment->estimated_paths && !pg_is_part(&t->view, column) && left < 0.5)
        return false; /* what is left of it after setting causes aside rests on estimates */
    if (kind == PG_CHANGE_UNCONFIRMED && (left < 0 || left > 2))
        return false; /* it only seems to grow now that a speed-up in it was set aside */
    switch (kind) {
    case PG_CHANGE_OVER_LIMIT:
        return pg_is_over_limit(t, column) && pg_is_significant(t, column, test) &&
               (!t->ambiguous || pg_trial_mean(t, full, 1, false) > pg_trial_mean(t, full, 0, false));
    case PG_CHANGE_DOUBTFUL:
        return pg_is_over_limit(t, column) && pg_is_doubtful(t, &t->tests[column]);
    case PG_CHANGE_UNCONFIRMED:
        return pg_is_over_limit(t, column);
    default:
        return fabs(growth) >= PG_NOTABLE_SHARE * t->base_total && pg_is_significant(t, column, test);
    }
}

/* The search for one kind of change. */
struct search {
    enum pg_change_kind kind;
    bool *skipped;                   /* per column: it was dealt with */
    struct pg_tournament candidates; /* the columns that qualified when they were last tested */
};

/* Single precision lets columns that differ only by the order of their sums tie. */
static void consider(const struct pg_trial *t, struct search *s, uint32_t column)
{
    if (!s->skipped[column] && qualifies(t, column, s->kind))
        pg_tournament_enter(&s->candidates, column, (float)fabs(t->tests[column].t));
    else
        pg_tournament_withdraw(&s->candidates, column);
}

static uint32_t strongest(const struct pg_trial *t, struct search *s)
{
    for (;;) {
        uint32_t best = pg_tournament_winner(&s->candidates, 0, t->view.columns.count);
        if (best == PG_NONE || !(s->skipped[best] || t->moved[best]))
            return best;
        pg_tournament_withdraw(&s->candidates, best);
    }
}

/* A column under a named limit that qualifies because of the chosen entries. */
static uint32_t named_echo(const struct pg_trial *t, enum pg_change_kind kind)
{
    uint32_t best = PG_NONE;
    PG_FOR_SET (c, &t->overlapping) {
        if (pg_label_of(t, c)->limit == 0 || !qualifies(t, c, kind))
            continue;
        const double *shared = pg_row(t, t->overlap, c);
        double growth = pg_trial_mean(t, shared, 1, true) - pg_trial_mean(t, shared, 0, true);
        if (growth >= pg_growth(&t->tests[c]) / 2 && (best == PG_NONE || t->tests[c].t > t->tests[best].t))
            best = c;
    }
    return best;
}

/* Says which limit the cause broke. A named limit outranks the general one, in sparing as well as in failing. */
static void assign_limit(const struct pg_trial *t, uint32_t witness, struct pg_cause *cause)
{
    struct pg_change *change = &cause->change;
    bool over = pg_is_over_limit(t, cause->column);
    if (over && change->limit > 0)
        return;
    uint32_t via = named_echo(t, change->kind);
    if (via == PG_NONE && over)
        return;
    if (via == PG_NONE && change->limit > 0 && pg_label_of(t, witness)->limit == 0) {
        change->kind = PG_CHANGE_SLOWER;
        return;
    }
    via = via == PG_NONE ? witness : via;
    double base = pg_trial_mean(t, pg_row(t, t->full, via), 0, true);
    change->limit = pg_label_of(t, via)->limit;
    change->via = pg_label_of(t, via)->function;
    change->via_ratio = base > 0 ? pg_growth(&t->tests[via]) / base : NAN;
}

/* The origin is blamed on the evidence of the witness, which may be the stronger. */
static bool record(struct pg_trial *t, enum pg_change_kind kind, uint32_t witness, uint32_t origin)
{
    struct pg_cause cause = pg_cause_for(t, kind, origin);
    struct pg_change *change = &cause.change;
    struct pg_delta seen =
        pg_trial_delta(t, &t->tests[witness], pg_trial_share(t, witness), pg_row(t, t->rest, witness));
    change->amount.p_adjusted = fmin(change->amount.p_adjusted, seen.p_adjusted);
    change->amount.significant |= seen.significant;

    const struct pg_label *label = pg_label_of(t, origin);
    uint32_t newcomer = pg_find_newcomer(t, origin, change->amount.delta);
    if (newcomer != PG_NONE && kind == PG_CHANGE_FASTER)
        return true; /* it is listed as removed */
    if (newcomer != PG_NONE) {
        label = &t->view.labels.items[newcomer];
        *change = (struct pg_change){kind,
                                     label->function,
                                     .is_new = true,
                                     .amount = change->amount,
                                     .limit = label->limit > 0 ? label->limit : change->limit,
                                     .via = PG_NONE};
    }
    if (kind == PG_CHANGE_OVER_LIMIT && pg_may_be_a_stall(t, origin)) {
        change->kind = pg_is_doubtful(t, &t->tests[origin]) ? PG_CHANGE_DOUBTFUL : PG_CHANGE_UNCONFIRMED;
        change->amount.significant = false;
    }
    if (kind != PG_CHANGE_SLOWER && kind != PG_CHANGE_FASTER) {
        assign_limit(t, witness, &cause);
        if (label->allowance > 0)
            pg_apply_allowance(t, label->allowance, &cause);
    }
    if (change->kind == PG_CHANGE_SLOWER && !change->amount.significant)
        return true;
    if (change->kind == PG_CHANGE_DOUBTFUL || change->kind == PG_CHANGE_UNCONFIRMED)
        change->runs_needed =
            pg_test_runs_needed(&t->tests[witness], t->setup.design, t->options->alpha * pg_trial_share(t, witness));
    return PG_PUSH(t->scratch, &t->causes, cause);
}

static bool find_kind(struct pg_trial *t, enum pg_change_kind kind, size_t most, struct search *s)
{
    size_t first = t->causes.count, found = 0;
    s->kind = kind;
    memset(s->skipped, 0, t->view.columns.count * sizeof *s->skipped);
    for (uint32_t c = 0; c < t->view.columns.count; c++)
        consider(t, s, c);
    for (uint32_t witness; found < most && (witness = strongest(t, s)) != PG_NONE;) {
        if (pg_trial_is_spent(t)) {
            t->cut_short |= kind == PG_CHANGE_OVER_LIMIT || kind == PG_CHANGE_DOUBTFUL;
            return true;
        }
        if (pg_only_moved(t, witness))
            continue;
        uint32_t origin = pg_find_origin(t, witness);
        if (kind == PG_CHANGE_UNCONFIRMED && !pg_is_over_limit(t, origin)) { /* too faint to be traced */
            origin = witness;
            pg_trial_choose(t, origin);
        }
        if (!record(t, kind, witness, origin))
            return false;
        s->skipped[origin] = true;
        s->skipped[witness] |= !(pg_trial_mean(t, pg_row(t, t->overlap, witness), kind != PG_CHANGE_FASTER, false) > 0);
        pg_trial_take(t);
        PG_FOR_SET (c, &t->overlapping)
            consider(t, s, c);
        /* A cause that is spared must not use up the search for those that fail. */
        found += kind != PG_CHANGE_OVER_LIMIT ||
                 (t->causes.count > first && t->causes.items[t->causes.count - 1].change.kind == kind);
    }
    return true;
}

static bool find_failures(struct pg_trial *t, struct search *s)
{
    t->movers_wait = true;
    bool ok = find_kind(t, PG_CHANGE_OVER_LIMIT, MOST_FINDINGS, s);
    t->movers_wait = false;
    if (!ok || !t->movers_waiting)
        return ok;
    memset(t->moved, 0, t->view.columns.count * sizeof *t->moved);
    return find_kind(t, PG_CHANGE_OVER_LIMIT, MOST_FINDINGS, s);
}

bool pg_find_causes(struct pg_trial *t)
{
    struct search s = {.skipped = PG_NEW(t->scratch, bool, t->view.columns.count)};
    return s.skipped && pg_tournament_init(t->scratch, &s.candidates, t->view.columns.count) &&
           pg_apply_allowances(t) && find_failures(t, &s) && pg_check_budgets(t) &&
           find_kind(t, PG_CHANGE_DOUBTFUL, MOST_OTHERS, &s) && find_kind(t, PG_CHANGE_SLOWER, MOST_OTHERS, &s) &&
           find_kind(t, PG_CHANGE_FASTER, MOST_OTHERS, &s) && find_kind(t, PG_CHANGE_UNCONFIRMED, MOST_UNCONFIRMED, &s);
}
