/* The changes in frames, one for each cause, judged against their limits and allowances. */
#include "diff/trial.h"

#include "stats/total.h"

#include <math.h>

/* An increase that is not significant still makes a gate inconclusive from this share of the total, if it is this
 * many standard errors beyond counting noise and the runs themselves lean its way. */
static const double DOUBTFUL_SHARE = 0.05;
static const double DOUBTFUL_Z = 3;
static const double DOUBTFUL_T = 1.5;

/* Growth that lies this much in one function's own code must be this far beyond counting noise, if the head has too
 * few runs to show stalls: about 100 samples more in a function that had none. */
static const double IN_ONE_FUNCTION = 0.75, BEYOND_STALLS_Z = 7;

/* Changes that fail nothing are worth a line from this share of the total. */
static const double NOTABLE_SHARE = 0.002;

enum { MOST_FINDINGS = 100, MOST_OTHERS = 10, MOST_UNCONFIRMED = 5 };

static bool is_significant(const struct pg_trial *t, uint32_t column, const struct pg_test *test)
{
    if (t->options->alpha == 0 || test->se == 0)
        return test->t != 0;
    return fabs(test->t) > 1 && pg_test_p(test) <= t->options->alpha * pg_trial_share(t, column);
}

static bool is_over_limit(const struct pg_trial *t, uint32_t column)
{
    struct pg_bound limit = t->options->limits[pg_label_of(t, column)->limit];
    const double *full = pg_row(t, t->full, column), slack = 1 + 1e-9; /* exactly 10% is not over 10% */
    double growth = pg_growth(&t->tests[column]);
    return isfinite(limit.ratio) && growth > 0 && growth > limit.ratio * pg_trial_mean(t, full, 0, true) * slack &&
           growth * slack >= limit.share * t->base_total;
}

static bool is_doubtful(const struct pg_trial *t, uint32_t column)
{
    const struct pg_test *test = &t->tests[column];
    return pg_growth(test) >= DOUBTFUL_SHARE * t->base_total && pg_counting_z(&t->setup, test) >= DOUBTFUL_Z &&
           (pg_frame_model_assumes(&t->model) || test->t >= DOUBTFUL_T);
}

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
        return is_over_limit(t, column) && is_significant(t, column, test) &&
               (!t->ambiguous || pg_trial_mean(t, full, 1, false) > pg_trial_mean(t, full, 0, false));
    case PG_CHANGE_DOUBTFUL:
        return is_over_limit(t, column) && is_doubtful(t, column);
    case PG_CHANGE_UNCONFIRMED:
        return is_over_limit(t, column);
    default:
        return fabs(growth) >= NOTABLE_SHARE * t->base_total && is_significant(t, column, test);
    }
}

/* `skipped` columns were dealt with. */
static uint32_t strongest(const struct pg_trial *t, enum pg_change_kind kind, const bool *skipped)
{
    uint32_t best = PG_NONE;
    for (uint32_t c = 0; c < t->view.columns.count; c++)
        if (!skipped[c] && (best == PG_NONE || fabs(t->tests[c].t) > fabs(t->tests[best].t)) && qualifies(t, c, kind))
            best = c;
    return best;
}

static struct pg_cause cause_for(const struct pg_trial *t, enum pg_change_kind kind, uint32_t column)
{
    const struct pg_label *label = pg_label_of(t, column);
    struct pg_change change = {
        .kind = kind,
        .function = label->function,
        .self_only = pg_is_part(&t->view, column),
        .one_path = pg_is_path(&t->view, column),
        .is_new = !t->figures->sides[0].present[label->function],
        .amount = pg_trial_delta(t, &t->tests[column], pg_trial_share(t, column), pg_row(t, t->rest, column)),
        .limit = label->limit,
        .via = PG_NONE};
    return (struct pg_cause){change, column};
}

/* A column under a named limit that qualifies because of the chosen entries. */
static uint32_t named_echo(const struct pg_trial *t, enum pg_change_kind kind)
{
    uint32_t best = PG_NONE;
    for (uint32_t c = 0; c < t->view.columns.count; c++) {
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
    bool over = is_over_limit(t, cause->column);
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
static void apply_allowance(struct pg_trial *t, uint16_t allowance, struct pg_cause *cause)
{
    const struct pg_test *test = &t->tests[cause->column];
    double growth = pg_growth(test), allowed = fmin(pg_allowed_growth(t, allowance, test->base), growth);
    struct pg_test excess = pg_test_excess(t, cause->column, pg_row(t, t->rest, cause->column), allowed);
    uint32_t own = pg_self_column(t->view.columns.items[cause->column].label);
    bool would_fail = is_over_limit(t, cause->column) || is_over_limit(t, own) || cause->change.via != PG_NONE;
    bool beyond = would_fail && growth > allowed * (1 + 1e-9) && excess.t > 0;
    cause->change.kind = PG_CHANGE_ACCEPTED;
    if (beyond && is_significant(t, cause->column, &excess))
        cause->change.kind = PG_CHANGE_OVER_LIMIT;
    else if (beyond && pg_growth(&excess) >= DOUBTFUL_SHARE * t->base_total &&
             pg_counting_z(&t->setup, &excess) >= DOUBTFUL_Z &&
             (pg_frame_model_assumes(&t->model) || excess.t >= DOUBTFUL_T))
        cause->change.kind = PG_CHANGE_DOUBTFUL;
    cause->change.allowed = true;
    cause->change.limit = allowance;
    cause->change.via = PG_NONE;
    for (uint32_t c = 0; c < t->view.columns.count; c++) {
        const double *shared = pg_row(t, t->overlap, c);
        t->forgiven[c] += (pg_trial_mean(t, shared, 1, true) - pg_trial_mean(t, shared, 0, true)) * allowed / growth;
    }
}

static bool stalls_would_show(const struct pg_trial *t)
{
    return t->setup.design.head > 2 || t->setup.exact || t->options->alpha == 0;
}

double pg_largest_stall(const struct pg_trial *t, double size)
{
    return stalls_would_show(t) ? 0 : pg_counting_reach(&t->setup, size, BEYOND_STALLS_Z);
}

/* A stall, or a JIT that compiles a function another way, drops a lump of samples on one function, and one or two
 * runs cannot show that. Only large growth that is spread over a subtree is no stall. The origin's entries are chosen.
 */
static bool may_be_a_stall(const struct pg_trial *t, uint32_t origin)
{
    const struct pg_test *test = &t->tests[origin];
    if (stalls_would_show(t) || pg_counting_z(&t->setup, test) >= BEYOND_STALLS_Z)
        return false;
    if (pg_growth(test) < DOUBTFUL_SHARE * t->base_total)
        return true;
    for (uint32_t l = 1; l < t->view.labels.count; l++) {
        const double *own = pg_row(t, t->overlap, pg_self_column(l));
        if (pg_trial_mean(t, own, 1, true) - pg_trial_mean(t, own, 0, true) > IN_ONE_FUNCTION * pg_growth(test))
            return true;
    }
    return false;
}

/* The origin is blamed on the evidence of the witness, which may be the stronger. */
static bool record(struct pg_trial *t, enum pg_change_kind kind, uint32_t witness, uint32_t origin)
{
    struct pg_cause cause = cause_for(t, kind, origin);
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
    if (kind == PG_CHANGE_OVER_LIMIT && may_be_a_stall(t, origin)) {
        change->kind = is_doubtful(t, origin) ? PG_CHANGE_DOUBTFUL : PG_CHANGE_UNCONFIRMED;
        change->amount.significant = false;
    }
    if (kind != PG_CHANGE_SLOWER && kind != PG_CHANGE_FASTER) {
        assign_limit(t, witness, &cause);
        if (label->allowance > 0)
            apply_allowance(t, label->allowance, &cause);
    }
    if (change->kind == PG_CHANGE_SLOWER && !change->amount.significant)
        return true;
    if (change->kind == PG_CHANGE_DOUBTFUL || change->kind == PG_CHANGE_UNCONFIRMED)
        change->runs_needed =
            pg_test_runs_needed(&t->tests[witness], t->setup.design, t->options->alpha * pg_trial_share(t, witness));
    return PG_PUSH(t->scratch, &t->causes, cause);
}

static bool find_kind(struct pg_trial *t, enum pg_change_kind kind, size_t most, bool *skipped)
{
    size_t first = t->causes.count, found = 0;
    memset(skipped, 0, t->view.columns.count * sizeof *skipped);
    for (uint32_t witness; found < most && (witness = strongest(t, kind, skipped)) != PG_NONE;) {
        if (pg_only_moved(t, witness))
            continue;
        uint32_t origin = pg_find_origin(t, witness);
        if (kind == PG_CHANGE_UNCONFIRMED && !is_over_limit(t, origin)) { /* too faint to be traced */
            origin = witness;
            pg_trial_choose(t, origin);
        }
        if (!record(t, kind, witness, origin))
            return false;
        skipped[origin] = true;
        skipped[witness] |= !(pg_trial_mean(t, pg_row(t, t->overlap, witness), kind != PG_CHANGE_FASTER, false) > 0);
        pg_trial_take(t);
        /* A cause that is spared must not use up the search for those that fail. */
        found += kind != PG_CHANGE_OVER_LIMIT ||
                 (t->causes.count > first && t->causes.items[t->causes.count - 1].change.kind == kind);
    }
    return true;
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
static bool apply_allowances(struct pg_trial *t, bool *done)
{
    for (;;) {
        uint32_t best = next_accepted(t, done);
        if (best == PG_NONE)
            return true;
        done[best] = true;
        if (pg_label_of(t, best)->alone && pg_only_moved(t, best))
            continue;
        struct pg_cause cause = cause_for(t, PG_CHANGE_ACCEPTED, best);
        bool notable = cause.change.amount.significant && cause.change.amount.delta >= NOTABLE_SHARE * t->base_total;
        if (!is_over_limit(t, best) && !notable && !is_doubtful(t, best))
            continue;
        pg_trial_choose(t, best);
        apply_allowance(t, pg_label_of(t, best)->allowance, &cause);
        if (!PG_PUSH(t->scratch, &t->causes, cause))
            return false;
        pg_trial_take(t);
    }
}

static bool check_budgets(struct pg_trial *t)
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
        struct pg_cause cause = cause_for(t, PG_CHANGE_OVER_BUDGET, c);
        struct pg_test test = pg_trial_test(t, c, row);
        cause.change.amount = pg_trial_delta(t, &test, pg_trial_share(t, c), row);
        if (!PG_PUSH(t->scratch, &t->causes, cause))
            return false;
    }
    return true;
}

static bool find_failures(struct pg_trial *t, bool *skipped)
{
    t->movers_wait = true;
    bool ok = find_kind(t, PG_CHANGE_OVER_LIMIT, MOST_FINDINGS, skipped);
    t->movers_wait = false;
    if (!ok || !t->movers_waiting)
        return ok;
    memset(t->moved, 0, t->view.columns.count * sizeof *t->moved);
    return find_kind(t, PG_CHANGE_OVER_LIMIT, MOST_FINDINGS, skipped);
}

bool pg_find_causes(struct pg_trial *t)
{
    bool *skipped = PG_NEW(t->scratch, bool, t->view.columns.count);
    return skipped && apply_allowances(t, skipped) && find_failures(t, skipped) && check_budgets(t) &&
           find_kind(t, PG_CHANGE_DOUBTFUL, MOST_OTHERS, skipped) &&
           find_kind(t, PG_CHANGE_SLOWER, MOST_OTHERS, skipped) &&
           find_kind(t, PG_CHANGE_FASTER, MOST_OTHERS, skipped) &&
           find_kind(t, PG_CHANGE_UNCONFIRMED, MOST_UNCONFIRMED, skipped);
}
