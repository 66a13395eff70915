/* The total is judged on raw values, since the correction for machine speed would hide a uniform slowdown. */
#include "diff/judge.h"

#include "stats/total.h"

#include <math.h>

enum { MOST_CARRIERS = 3 };
static const double TYPICAL_FRAME = 0.1; /* of the total */
static const double NOTABLE_RATIO = 0.002;
static const double USUAL_ALPHA = 0.01; /* for saying what could be caught when the policy has none */
static const double EVEN_ODDS = 0.5;    /* the level at which a test only asks whether there was an increase */

static bool add_total(struct pg_trial *t, enum pg_change_kind kind, struct pg_change change)
{
    change.kind = kind;
    return PG_PUSH(t->scratch, &t->causes, (struct pg_cause){change, pg_inclusive_column(&t->view, 0)});
}

/* Names the functions whose own code holds most of the rise. */
static bool add_carriers(struct pg_trial *t, double rise)
{
    double ceiling = INFINITY;
    for (size_t found = 0; found < MOST_CARRIERS;) {
        double most = 0;
        for (uint32_t l = 1; l < t->view.labels.count; l++) {
            const double *row = pg_row(t, t->full, pg_self_column(l));
            t->work[l] = pg_trial_mean(t, row, 1, false) - pg_trial_mean(t, row, 0, false);
            most = t->work[l] < ceiling ? fmax(most, t->work[l]) : most;
        }
        if (most < rise / 50)
            return true;
        for (uint32_t l = 1; l < t->view.labels.count && found < MOST_CARRIERS; l++) {
            if (t->work[l] != most)
                continue;
            const double *row = pg_row(t, t->full, pg_self_column(l));
            struct pg_test test = pg_total_test(&t->setup, row);
            struct pg_change change = {PG_CHANGE_CARRIER, t->view.labels.items[l].function, .self_only = true,
                                       .amount = pg_trial_delta(t, &test, pg_trial_share(t, pg_self_column(l)), row),
                                       .via = PG_NONE};
            if (!PG_PUSH(t->scratch, &t->causes, (struct pg_cause){change, pg_self_column(l)}))
                return false;
            found++;
        }
        ceiling = most;
    }
    return true;
}

/* Blaming `main` says no more than the total does, so such causes give way to it. Returns what the others explain. */
static double keep_narrow_causes(struct pg_trial *t, enum pg_change_kind total_kind)
{
    size_t kept = 0;
    double explained = 0;
    for (size_t i = 0; i < t->causes.count; i++) {
        const struct pg_cause *cause = &t->causes.items[i];
        const struct pg_change *change = &cause->change;
        if (change->kind >= total_kind && change->limit == 0 && !change->self_only && !change->is_new &&
            t->broad[cause->column])
            continue;
        if (change->kind == PG_CHANGE_OVER_LIMIT || change->kind == PG_CHANGE_DOUBTFUL ||
            change->kind == PG_CHANGE_SLOWER)
            explained += change->amount.delta;
        t->causes.items[kept++] = *cause;
    }
    t->causes.count = kept;
    return explained;
}

static void say_what_could_be_caught(const struct pg_trial *t, const struct pg_test *total, struct pg_comparison *c)
{
    double alpha = t->options->alpha > 0 ? t->options->alpha : USUAL_ALPHA, size = TYPICAL_FRAME * t->base_total;
    if (t->setup.exact) {
        c->detectable_total =
            total->se > 0 ? pg_t_detectable(alpha * t->total_share, total->df) * total->se / total->base : 0;
        c->detectable_frame = t->setup.quantum / t->base_total;
        return;
    }
    double relative_se = total->se / ((total->base + total->head) / 2);
    c->detectable_total = expm1(pg_t_detectable(alpha * t->total_share, total->df) * relative_se);
    double significant = pg_frame_detectable(&t->model, size, alpha * pg_trial_share_at(t, size));
    double beyond_stalls = pg_largest_stall(t, size) + pg_frame_detectable(&t->model, size, EVEN_ODDS);
    c->detectable_frame = fmax(significant, beyond_stalls) / t->base_total;
    c->too_few_samples = t->options->alpha > 0 && pg_too_few_samples(&t->setup, t->base_total, alpha * t->total_share);
}

/* A stored base may itself have been a lucky day; then the usual level is the fairer one to doubt the head by. */
static double rise_over_usual(const struct pg_trial *t, const struct pg_delta *net)
{
    struct pg_design d = t->setup.design;
    const double *days = pg_row(t, t->full, pg_inclusive_column(&t->view, 0)) + d.base + d.head;
    double usual = 0;
    for (size_t i = 0; d.days >= PG_LEAST_DAYS && i < d.days; i++)
        usual += days[i] / (double)d.days;
    return (net->base + net->delta) / fmax(usual, net->base) - 1;
}

/* PG_CHANGE_CARRIER stands for "nothing to say". */
static enum pg_change_kind kind_of_total(const struct pg_trial *t, const struct pg_delta *net)
{
    const struct pg_compare_options *o = t->options;
    bool over = net->ratio > o->total.ratio * (1 + 1e-9);
    if (net->significant && (over || t->setup.exact || fabs(net->ratio) >= NOTABLE_RATIO))
        return over ? PG_CHANGE_OVER_LIMIT : net->delta > 0 ? PG_CHANGE_SLOWER : PG_CHANGE_FASTER;
    if (!over)
        return PG_CHANGE_CARRIER;
    return rise_over_usual(t, net) > o->total_unconfirmed * (1 + 1e-9) ? PG_CHANGE_DOUBTFUL : PG_CHANGE_UNCONFIRMED;
}

bool pg_judge_total(struct pg_trial *t, struct pg_comparison *c)
{
    const struct pg_compare_options *o = t->options;
    uint32_t column = pg_inclusive_column(&t->view, 0);
    const double *row = pg_row(t, t->full, column);
    struct pg_test raw = pg_total_test(&t->setup, row);
    say_what_could_be_caught(t, &raw, c);
    if (isnan(t->figures->sides[0].total) || isnan(t->figures->sides[t->head].total)) {
        c->total = (struct pg_delta){
            t->figures->sides[0].total, t->figures->sides[t->head].total, NAN, NAN, NAN, NAN, NAN, false};
        c->detectable_total = NAN;
        return true;
    }
    c->total = pg_trial_delta(t, &raw, t->total_share, row);

    double forgiven = t->forgiven[column] * c->speed;
    double allowed = o->total_allowance > 0
                         ? fmin(pg_allowed_growth(t, o->total_allowance, raw.base), fmax(c->total.delta - forgiven, 0))
                         : 0;
    struct pg_test net = forgiven + allowed > 0 ? pg_test_excess(t, column, row, forgiven + allowed) : raw;
    struct pg_change change = {
        .function = PG_NONE, .amount = pg_trial_delta(t, &net, t->total_share, row), .limit = PG_NONE, .via = PG_NONE};
    enum pg_change_kind kind = kind_of_total(t, &change.amount);
    if (kind == PG_CHANGE_DOUBTFUL || kind == PG_CHANGE_UNCONFIRMED)
        change.runs_needed = pg_test_runs_needed(&net, t->setup.design, o->alpha * t->total_share);
    if (allowed > 0 && c->total.ratio > o->total.ratio) {
        bool beyond = change.amount.significant && change.amount.ratio > 1e-9;
        kind = beyond ? PG_CHANGE_OVER_LIMIT : kind == PG_CHANGE_DOUBTFUL ? kind : PG_CHANGE_ACCEPTED;
        change = (struct pg_change){.function = PG_NONE,
                                    .amount = c->total,
                                    .limit = o->total_allowance,
                                    .allowed = true,
                                    .via = PG_NONE,
                                    .runs_needed = change.runs_needed};
    }
    if (kind <= PG_CHANGE_ACCEPTED) {
        c->moved_together =
            keep_narrow_causes(t, kind == PG_CHANGE_ACCEPTED ? PG_CHANGE_OVER_LIMIT : kind) < change.amount.delta / 4;
        if (c->moved_together && !add_carriers(t, c->total.delta))
            return false;
    }
    double least = o->alpha > 0 ? pg_head_lower_bound(&t->setup, row) : raw.head;
    if (least - forgiven - allowed > o->total.budget * (1 + 1e-9) &&
        !add_total(t, PG_CHANGE_OVER_BUDGET,
                   (struct pg_change){.function = PG_NONE, .amount = c->total, .limit = PG_NONE, .via = PG_NONE}))
        return false;
    return kind == PG_CHANGE_CARRIER || add_total(t, kind, change);
}
