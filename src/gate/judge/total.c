/* The total is judged on raw values, since the correction for machine speed would hide a uniform slowdown. */
#include "gate/judge/case.h"

#include "stats/total.h"

#include <math.h>

enum { MOST_CONTRIBUTORS = 3 };
static const double LEAST_CONTRIBUTION = 0.02; /* of the rise */
static const double USUAL_ALPHA = 0.01;        /* for saying what could be caught when the policy has none */
static const double EVEN_ODDS = 0.5;           /* the level at which a test only asks whether there was an increase */
static const double SLACK = 1 + 1e-9;          /* for sums that differ in their last digits */

static bool add_total(struct pg_case *c, enum pg_change_kind kind, struct pg_change change)
{
    change.kind = kind;
    return PG_PUSH(c->arena, &c->changes, change);
}

static double raw_growth(const struct pg_case *c, uint32_t quantity)
{
    struct pg_test test = pg_total_test(c->tests->setup, pg_row_of(&c->evidence.measure, quantity));
    return pg_growth(&test);
}

/* Names the functions whose own code holds most of the rise. */
static bool add_contributors(struct pg_case *c, double rise)
{
    const struct pg_measure *m = &c->evidence.measure;
    double *growths = PG_NEW(c->scratch, double, m->quantities.count);
    for (uint32_t q = 0; growths && q < m->quantities.count; q++)
        if (m->quantities.items[q].kind == PG_OWN && m->quantities.items[q].function != PG_NONE)
            growths[q] = raw_growth(c, q);
    for (size_t found = 0; growths && found < MOST_CONTRIBUTORS; found++) {
        uint32_t best = PG_TOTAL;
        for (uint32_t q = 0; q < m->quantities.count; q++)
            best = (float)growths[q] > (float)growths[best] ? q : best;
        if (best == PG_TOTAL || growths[best] < LEAST_CONTRIBUTION * rise)
            break;
        growths[best] = 0;
        if (!pg_add_change(c, PG_CHANGE_CONTRIBUTOR, best, pg_total_test(c->tests->setup, pg_row_of(m, best))))
            return false;
    }
    return growths != NULL;
}

static bool has_functions(const struct pg_case *c)
{
    return c->evidence.figures->alignment->function_count > 0;
}

/* Blaming `main` says no more than the total does, so such causes give way to it. Returns what the others explain. */
static double keep_narrow_causes(struct pg_case *c, enum pg_change_kind total_kind)
{
    size_t kept = 0;
    double explained = 0;
    for (size_t i = 0; i < c->changes.count; i++) {
        const struct pg_change *change = &c->changes.items[i];
        bool vague = change->broad && !change->self_only && !change->is_new;
        if (change->kind >= total_kind && change->limit == 0 && vague)
            continue;
        if (change->kind == PG_CHANGE_OVER_LIMIT || change->kind == PG_CHANGE_DOUBTFUL ||
            change->kind == PG_CHANGE_SLOWER)
            explained += change->amount.delta;
        c->changes.items[kept++] = *change;
    }
    c->changes.count = kept;
    return explained;
}

/* A function that is nearly the whole program is the cause if the little beside it did not grow with it. */
static bool explain_rise(struct pg_case *c, enum pg_change_kind kind, double rise, struct pg_comparison *comparison)
{
    if (keep_narrow_causes(c, kind == PG_CHANGE_ACCEPTED ? PG_CHANGE_OVER_LIMIT : kind) >= rise / 4 ||
        !has_functions(c))
        return true;
    bool alone;
    uint32_t trunk = pg_find_trunk(c->tests, c->row, &alone);
    struct pg_test test = pg_total_test(c->tests->setup, pg_row_of(&c->evidence.measure, trunk));
    if (alone && kind == PG_CHANGE_OVER_LIMIT && pg_quantity_at(c, trunk)->tag == 0 &&
        pg_is_over_limit(c, trunk, &test)) {
        size_t kept = 0;
        for (size_t i = 0; i < c->changes.count; i++) /* the rest only seemed faster beside it */
            if (c->changes.items[i].kind != PG_CHANGE_FASTER)
                c->changes.items[kept++] = c->changes.items[i];
        c->changes.count = kept;
        if (!pg_add_change(c, kind, trunk, test))
            return false;
        c->changes.items[kept].amount.p_adjusted = comparison->total.p_adjusted;
        c->changes.items[kept].amount.significant = true;
        return true;
    }
    comparison->moved_together = true;
    comparison->trunk = pg_quantity_at(c, trunk)->function;
    return add_contributors(c, comparison->total.delta);
}

static void say_what_could_be_caught(const struct pg_case *c, struct pg_comparison *comparison)
{
    const struct pg_tests *t = c->tests;
    const struct pg_test *total = &t->of[PG_TOTAL];
    double alpha = t->alpha > 0 ? t->alpha : USUAL_ALPHA, base = c->evidence.measure.base_total;
    double size = PG_TYPICAL_FRAME * base, least_t = pg_t_detectable(alpha * t->total_share, total->df);
    if (t->setup->exact) {
        comparison->detectable_total = total->se > 0 ? least_t * total->se / total->base : 0;
        comparison->detectable_frame = t->setup->quantum / base;
        return;
    }
    comparison->detectable_total = expm1(least_t * total->se / ((total->base + total->head) / 2));
    double significant = pg_frame_detectable(&t->model, size, alpha * pg_share_at(t, size));
    double beyond_stalls = pg_largest_stall(c, size) + pg_frame_detectable(&t->model, size, EVEN_ODDS);
    comparison->detectable_frame = fmax(significant, beyond_stalls) / base;
    comparison->too_few_samples = t->alpha > 0 && pg_too_few_samples(t->setup, base, alpha * t->total_share);
}

/* A stored base may itself have been a lucky day; then the usual level is the fairer one to doubt the head by. */
static double rise_over_usual(const struct pg_case *c, const struct pg_delta *net)
{
    struct pg_design d = c->tests->setup->design;
    const double *days = pg_row_of(&c->evidence.measure, PG_TOTAL) + d.base + d.head;
    double usual = 0;
    for (size_t i = 0; d.days >= PG_LEAST_DAYS && i < d.days; i++)
        usual += days[i] / (double)d.days;
    return (net->base + net->delta) / fmax(usual, net->base) - 1;
}

/* PG_CHANGE_CONTRIBUTOR stands for "nothing to say". */
static enum pg_change_kind kind_of_total(const struct pg_case *c, const struct pg_delta *net)
{
    bool over = net->ratio > c->limits->total.ratio * SLACK;
    if (net->significant && (over || c->tests->setup->exact || fabs(net->ratio) >= PG_MENTIONED_SHARE))
        return over ? PG_CHANGE_OVER_LIMIT : net->delta > 0 ? PG_CHANGE_SLOWER : PG_CHANGE_FASTER;
    if (!over)
        return PG_CHANGE_CONTRIBUTOR;
    return rise_over_usual(c, net) > c->limits->total_unconfirmed * SLACK ? PG_CHANGE_DOUBTFUL : PG_CHANGE_UNCONFIRMED;
}

bool pg_judge_total(struct pg_case *c, struct pg_comparison *comparison)
{
    const struct pg_tests *t = c->tests;
    const struct pg_limits *limits = c->limits;
    const double *row = pg_row_of(t->measure, PG_TOTAL);
    double base = c->evidence.figures->sides[0].total, head = c->evidence.figures->sides[c->evidence.head].total;
    say_what_could_be_caught(c, comparison);
    if (!has_functions(c))
        comparison->detectable_frame = NAN;
    if (isnan(base) || isnan(head)) {
        comparison->total = (struct pg_delta){base, head, NAN, NAN, NAN, NAN, NAN, false};
        comparison->detectable_total = NAN;
        return true;
    }
    struct pg_delta total = comparison->total = pg_delta_of(t, PG_TOTAL, &t->of[PG_TOTAL], row);
    double forgiven = c->forgiven[PG_TOTAL] * comparison->speed, allowed = 0;
    if (limits->total_allowance > 0)
        allowed = fmin(pg_allowed_growth(c, limits->total_allowance, base), fmax(total.delta - forgiven, 0));
    struct pg_test net =
        forgiven + allowed > 0 ? pg_test_excess(c, PG_TOTAL, row, forgiven + allowed) : t->of[PG_TOTAL];
    const struct pg_change whole = {
        .function = PG_NONE, .amount = total, .most_growth = NAN, .limit = PG_NONE, .via = PG_NONE};
    struct pg_change change = whole;
    change.amount = pg_delta_of(t, PG_TOTAL, &net, row);
    enum pg_change_kind kind = kind_of_total(c, &change.amount);
    if (kind == PG_CHANGE_DOUBTFUL || kind == PG_CHANGE_UNCONFIRMED)
        change.runs_needed = pg_test_runs_needed(&net, t->setup->design, t->alpha * t->total_share);
    if (allowed > 0 && total.ratio > limits->total.ratio) {
        bool beyond = change.amount.significant && change.amount.ratio > SLACK - 1;
        kind = beyond ? PG_CHANGE_OVER_LIMIT : kind == PG_CHANGE_DOUBTFUL ? kind : PG_CHANGE_ACCEPTED;
        change.amount = total;
        change.limit = limits->total_allowance;
        change.allowed = true;
    }
    if (kind <= PG_CHANGE_ACCEPTED && !explain_rise(c, kind, change.amount.delta, comparison))
        return false;
    double least = t->alpha > 0 ? pg_head_lower_bound(t->setup, row) : total.head;
    if (least - forgiven - allowed > limits->total.budget * SLACK && !add_total(c, PG_CHANGE_OVER_BUDGET, whole))
        return false;
    return kind == PG_CHANGE_CONTRIBUTOR || add_total(c, kind, change);
}
