/* Accepted growth, and the budgets that it is taken off. */
#include "gate/judge/case.h"

#include "stats/total.h"

#include <math.h>

static const double SLACK = 1 + 1e-9; /* for sums that differ in their last digits */

double pg_allowed_growth(const struct pg_case *c, uint16_t allowance, double base)
{
    struct pg_allowance allowed = c->limits->allowances[allowance];
    return isinf(allowed.ratio) ? INFINITY : fmax(allowed.ratio * base, allowed.amount);
}

struct pg_test pg_test_excess(const struct pg_case *c, uint32_t quantity, const double *row, double amount)
{
    struct pg_design d = c->tests->setup->design;
    struct pg_test plain = pg_test_row(c->tests, quantity, row);
    for (size_t j = 0; j < pg_design_width(d); j++) {
        bool in_head = j >= d.base && j < d.base + d.head;
        c->row[j] = in_head && plain.head > 0 ? row[j] * fmax(1 - amount / plain.head, 0) : row[j];
    }
    return pg_test_row(c->tests, quantity, c->row);
}

/* An accepted function that has hardly grown stays in, or it would hide whatever regressed below it. */
static bool is_accepted_growth(const struct pg_search *search, uint32_t quantity, const struct pg_test *test)
{
    const struct pg_case *c = search->context;
    if (pg_terms_of(c, quantity).allowance != search->kind || !pg_is_whole(c, quantity) || pg_growth(test) < 0)
        return false;
    return pg_is_over_limit(c, quantity, test) || pg_is_doubtful(c, test) ||
           (pg_growth(test) >= PG_MENTIONED_SHARE * c->evidence.measure.base_total &&
            pg_is_significant(c->tests, quantity, test));
}

static int smallest_first(const void *left, const void *right, void *sizes)
{
    uint32_t a = ((const struct pg_search *)left)->kind, b = ((const struct pg_search *)right)->kind;
    double more = ((const double *)sizes)[a] - ((const double *)sizes)[b];
    return more != 0 ? (more > 0) - (more < 0) : (a > b) - (a < b);
}

/* An allowance on a callee comes before one on its caller, which then need not cover that growth again. Among the
 * functions of one allowance, the outermost speaks for the rest. */
size_t pg_allowance_searches(struct pg_case *c, struct pg_search *searches)
{
    double *sizes = PG_NEW(c->scratch, double, c->limits->allowance_count);
    size_t count = 0;
    for (uint32_t q = 0; sizes && q < c->evidence.measure.quantities.count; q++) {
        uint16_t allowance = pg_terms_of(c, q).allowance;
        if (allowance == 0 || !pg_quantity_at(c, q)->testable || !pg_is_whole(c, q) || pg_growth(&c->tests->of[q]) <= 0)
            continue;
        if (sizes[allowance] == 0)
            searches[count++] = (struct pg_search){is_accepted_growth, c, SIZE_MAX, allowance, .trace = PG_AS_IT_IS};
        sizes[allowance] = fmax(sizes[allowance], c->tests->of[q].head);
    }
    pg_sort_with(searches, count, sizeof *searches, smallest_first, sizes);
    return count;
}

static double allowed_part(const struct pg_case *c, const struct pg_cause *cause, const struct pg_change *change)
{
    double base = cause->partial ? change->amount.base : pg_base_of(c->tests, cause->quantity, &cause->test);
    return fmin(pg_allowed_growth(c, pg_terms_of(c, cause->blamed).allowance, base), change->amount.delta);
}

/* The cause fails only if it is surely beyond its allowance, and would have failed without it. */
void pg_apply_allowance(const struct pg_case *c, const struct pg_cause *cause, struct pg_change *change)
{
    uint32_t own = pg_quantity_at(c, cause->quantity)->whole + PG_OWN;
    double growth = change->amount.delta, allowed = allowed_part(c, cause, change);
    struct pg_test excess = pg_test_excess(c, cause->quantity, cause->row, allowed);
    bool would_fail = pg_is_over_limit(c, cause->quantity, &cause->test) ||
                      pg_is_over_limit(c, own, &c->tests->of[own]) || change->via != PG_NONE;
    bool beyond = would_fail && growth > allowed * SLACK && excess.t > 0;
    change->kind = PG_CHANGE_ACCEPTED;
    if (beyond && pg_is_significant(c->tests, cause->quantity, &excess))
        change->kind = PG_CHANGE_OVER_LIMIT;
    else if (beyond && pg_is_doubtful(c, &excess))
        change->kind = PG_CHANGE_DOUBTFUL;
    change->allowed = true;
    change->limit = pg_terms_of(c, cause->blamed).allowance;
    change->via = PG_NONE;
}

void pg_forgive(struct pg_case *c, const struct pg_cause *cause, const struct pg_change *change)
{
    double growth = change->amount.delta, allowed = allowed_part(c, cause, change);
    c->forgiven[PG_TOTAL] += allowed;
    for (size_t i = 0; i < cause->echoes.count; i++)
        c->forgiven[cause->echoes.items[i].quantity] += cause->echoes.items[i].growth * allowed / growth;
}

/* A budget holds for what a function costs as measured, whatever moved into it or out of it. */
bool pg_check_budgets(struct pg_case *c)
{
    const struct pg_measure *m = &c->evidence.measure;
    for (uint32_t q = 0; q < m->quantities.count; q++) {
        double budget = c->limits->bounds[pg_terms_of(c, q).bound].budget, head = pg_quantity_at(c, q)->measured.head;
        if (isinf(budget) || !pg_quantity_at(c, q)->testable || !pg_is_whole(c, q))
            continue;
        double tested = pg_total_test(c->tests->setup, pg_row_of(m, q)).head;
        double margin = c->tests->alpha > 0 ? tested - pg_head_lower_bound(c->tests->setup, pg_row_of(m, q)) : 0;
        if (!(head - margin - c->forgiven[q] > budget * SLACK))
            continue;
        if (!pg_add_change(c, PG_CHANGE_OVER_BUDGET, q, c->tests->of[q]))
            return false;
        c->changes.items[c->changes.count - 1].amount.base = pg_quantity_at(c, q)->measured.base;
        c->changes.items[c->changes.count - 1].amount.head = head;
    }
    return true;
}
