/* From a quantity that changed to its root cause: the top of the subtree that changed evenly, or one function if only
 * its own code changed.
 *
 * Every step asks the same question of two nested quantities: did what lies between them change like the inner one,
 * or not at all? */
#include "diff/blame/remainder.h"

#include "stats/total.h"

#include <math.h>

/* As log likelihood ratios. */
#define CLEARLY_NOT (-PG_CLEAR_T * PG_CLEAR_T / 2)
#define SURELY_NOT (-PG_SURE_T * PG_SURE_T / 2)

static const struct pg_quantity *quantity_of(const struct pg_remainder *r, uint32_t quantity)
{
    return &r->measure->quantities.items[quantity];
}

/* Of what remains of the quantity, on both sides together. */
static double size_of(const struct pg_remainder *r, uint32_t quantity)
{
    return 2 * pg_base_of(r->tests, quantity, &r->of[quantity]) + pg_growth(&r->of[quantity]);
}

static double rate_of(const struct pg_remainder *r, uint32_t quantity)
{
    return pg_growth(&r->of[quantity]) / size_of(r, quantity);
}

/* The log likelihood ratio of "r->row changed at this rate" to "it did not change". */
static double evenness(const struct pg_remainder *r, double rate)
{
    /* An assumed spread errs on the high side to prevent alarms, and is mostly common to all frames. Neither should
     * blur which frame is to blame. */
    struct pg_frame_model model = r->tests->model;
    model.spread = pg_frame_model_assumes(&model) ? model.setup->frame_spread / 2 : model.spread;
    struct pg_test rest = pg_frame_test(&model, r->row);
    double expected = rate * (rest.base + rest.head), support = (pg_growth(&rest) - expected / 2) * expected;
    return support == 0 ? 0 : rest.se > 0 ? support / (rest.se * rest.se) : copysign(INFINITY, support);
}

/* The evenness of what `outer` holds beside the selected entries of `inner`, which are `shared`. What it lent to a
 * transfer into `inner` counts as having stood still. */
static double evenness_beside(const struct pg_remainder *r, uint32_t outer, uint32_t inner, const double *shared)
{
    double lent = fmax(pg_borrowed(r->tests, inner) - pg_borrowed(r->tests, outer), 0);
    for (size_t j = 0; j < r->measure->width; j++)
        r->row[j] = pg_less(r->matrix[outer * r->measure->width + j], shared[j]) + lent * r->tests->speed->factors[j];
    return evenness(r, rate_of(r, inner));
}

/* Whether `outer` changed only in `inner`, whose entries in it are `shared`. A caller is presumed to share its callee's
 * change, since a loop that runs more often is the common case and its own few samples cannot show that. The thinner
 * the layer between them, the more easily one burst in it passes for evidence. And the quantity that changed most
 * surely may be just the luckiest corner of a subtree that changed far more. */
static bool ends_at(const struct pg_remainder *r, uint32_t outer, uint32_t inner, const double *shared)
{
    const struct pg_test *out = &r->of[outer], *in = &r->of[inner];
    if (out->se > 0 && fabs(out->t) >= PG_SURE_T && pg_growth(out) / pg_growth(in) > 2 &&
        rate_of(r, outer) / rate_of(r, inner) > PG_STILL_PART)
        return false;
    double bound = size_of(r, inner) >= PG_NEARLY_ALL * size_of(r, outer) ? SURELY_NOT : CLEARLY_NOT;
    return evenness_beside(r, outer, inner, shared) < bound;
}

/* Whether the selected entries in `quantity` are nearly all of `inner`, on both sides. */
static bool covers(const struct pg_remainder *r, uint32_t quantity, const struct pg_test *inner)
{
    struct pg_cost shared = pg_means_of(r->tests, pg_selected(r, quantity));
    double slack = (1 - PG_NEARLY_ALL) * (inner->base + inner->head) / 2;
    return shared.base >= inner->base - slack && shared.head >= inner->head - slack;
}

/* A new function that took over most of its cost is blamed only for its own code. */
static bool is_wrapper(const struct pg_remainder *r, uint32_t quantity)
{
    const struct pg_quantity *q = quantity_of(r, quantity);
    return q->is_new && q->kind != PG_OWN &&
           pg_base_of(r->tests, quantity, &r->of[quantity]) > pg_growth(&r->of[quantity]) / 2;
}

static bool may_be_blamed(const struct pg_remainder *r, uint32_t quantity, double sign)
{
    return quantity_of(r, quantity)->testable && pg_growth(&r->of[quantity]) * sign > 0 &&
           !(r->tests->speed->corrected && quantity_of(r, quantity)->broad) && !is_wrapper(r, quantity);
}

/* Of a chain of single calls the top is blamed, except at the root, where that would be `_start`. */
static bool stands_above(const struct pg_remainder *r, uint32_t a, uint32_t b)
{
    const struct pg_quantity *x = quantity_of(r, a), *y = quantity_of(r, b);
    bool both_broad = x->broad && y->broad;
    double larger = size_of(r, a) / size_of(r, b);
    if (!both_broad && fabs(larger - 1) > 1 - PG_NEARLY_ALL)
        return larger > 1;
    if (x->depth != y->depth)
        return both_broad ? x->depth > y->depth : x->depth < y->depth;
    return x->whole == y->whole || (float)larger == 1 ? a < b : larger > 1;
}

static uint32_t widen(struct pg_remainder *r, uint32_t inner)
{
    uint32_t top = inner;
    PG_FOR_SET (q, &r->selection.quantities)
        if (quantity_of(r, q)->kind != PG_OWN && may_be_blamed(r, q, pg_growth(&r->of[inner])) &&
            stands_above(r, q, top) && covers(r, q, &r->of[inner]) && !ends_at(r, q, inner, pg_selected(r, q)))
            top = q;
    return top;
}

/* Whether a good part of the selected `top` surely stood still. Blaming nearly the whole program helps least, so there
 * a trace is enough. */
static bool has_still_part(const struct pg_remainder *r, uint32_t top, double *least_size)
{
    *least_size = (quantity_of(r, top)->broad ? PG_TRACE : PG_STILL_PART) * size_of(r, top);
    PG_FOR_SET (q, &r->selection.quantities) {
        struct pg_cost shared = pg_means_of(r->tests, pg_selected(r, q));
        memcpy(r->row, pg_selected(r, q), r->measure->width * sizeof *r->row);
        if (shared.base + shared.head >= *least_size && evenness(r, rate_of(r, top)) < SURELY_NOT)
            return true;
    }
    return false;
}

enum narrowing { TO_SUBTREE, TO_OWN_CODE, TO_LARGEST_CAUSE };

static bool is_narrower(const struct pg_remainder *r, uint32_t top, uint32_t q, enum narrowing how, double still)
{
    const struct pg_test *outer = &r->of[top], *inner = &r->of[q];
    double part = pg_growth(inner) / pg_growth(outer);
    bool smaller = size_of(r, q) < size_of(r, top); /* which ends the search, even where transfers left no size */
    if (how == TO_SUBTREE)
        return part >= PG_STILL_PART && smaller && covers(r, q, inner) && ends_at(r, top, q, pg_selected(r, q));
    if (how == TO_OWN_CODE) /* a change in one function's own code is presumed to end there */
        return quantity_of(r, q)->kind == PG_OWN && 2 * part > 1 && covers(r, q, inner) &&
               evenness_beside(r, top, q, pg_selected(r, q)) <= 0;
    return part >= 1 - PG_NEARLY_ALL && (smaller || is_wrapper(r, top)) &&
           size_of(r, q) <= size_of(r, top) - still / 2 && rate_of(r, q) / rate_of(r, top) >= 1 && covers(r, q, inner);
}

/* Within the selected `top`: the topmost quantity beside which the rest stood still or, if there are several causes
 * with code between them that stood still, the largest of them. Else `top`. */
static uint32_t narrow(const struct pg_remainder *r, uint32_t top, enum narrowing how)
{
    uint32_t best = top;
    double still = 0;
    if (how == TO_LARGEST_CAUSE && !is_wrapper(r, top) && !has_still_part(r, top, &still))
        return top;
    PG_FOR_SET (q, &r->selection.quantities) {
        if (q == top || !may_be_blamed(r, q, pg_growth(&r->of[top])))
            continue;
        double more = how == TO_LARGEST_CAUSE ? pg_growth(&r->of[q]) / pg_growth(&r->of[best]) : 1;
        bool better = best == top || more > 1 / PG_NEARLY_ALL || (more > PG_NEARLY_ALL && stands_above(r, q, best));
        if (better && is_narrower(r, top, q, how, still))
            best = q;
    }
    return best;
}

/* What a new function costs is its doing, whichever old function spends it. */
static uint32_t new_caller(const struct pg_remainder *r, uint32_t inner)
{
    double growth = pg_growth(&r->of[inner]);
    PG_FOR_SET (q, &r->selection.quantities) {
        struct pg_cost shared = pg_means_of(r->tests, pg_selected(r, q));
        if (quantity_of(r, q)->is_new && quantity_of(r, q)->kind == PG_INCLUSIVE && may_be_blamed(r, q, growth) &&
            quantity_of(r, q)->depth < quantity_of(r, inner)->depth &&
            shared.head - shared.base > PG_NEARLY_ALL * growth)
            return q;
    }
    return inner;
}

uint32_t pg_find_root_cause(struct pg_remainder *r, uint32_t witness)
{
    pg_select_entries(&r->selection, witness, r->gone);
    uint32_t top = witness, next = widen(r, witness);
    do {
        if (next != top)
            pg_select_entries(&r->selection, top = next, r->gone);
        const struct pg_quantity *q = quantity_of(r, top);
        if (q->kind == PG_OWN || (q->is_new && !is_wrapper(r, top)) || pg_is_spent(r))
            break;
        for (int how = TO_SUBTREE; how <= TO_LARGEST_CAUSE && next == top; how++)
            next = narrow(r, top, (enum narrowing)how);
    } while (next != top);
    next = new_caller(r, top);
    if (next != top)
        pg_select_entries(&r->selection, next, r->gone);
    return next;
}

uint32_t pg_find_trunk(const struct pg_tests *t, double *row, bool *alone)
{
    const struct pg_measure *m = t->measure;
    uint32_t trunk = PG_TOTAL;
    for (uint32_t q = 0; q < m->quantities.count; q++)
        if (m->quantities.items[q].kind == PG_INCLUSIVE && m->quantities.items[q].testable &&
            m->quantities.items[q].broad && m->quantities.items[q].depth > m->quantities.items[trunk].depth)
            trunk = q;
    /* The rest, scaled as if the trunk had been the same in every run, shows what the machine cannot explain. */
    struct pg_test inside = pg_total_test(t->setup, pg_row_of(m, trunk));
    for (size_t j = 0; j < m->width; j++) {
        double within = pg_row_of(m, trunk)[j];
        row[j] = within > 0 ? pg_less(pg_row_of(m, PG_TOTAL)[j], within) * inside.base / within : 0;
    }
    struct pg_setup shares = *t->setup;
    shares.total_spread = shares.frame_spread;
    struct pg_test rest = pg_total_test(&shares, row);
    bool clear = rest.t < 0 && pg_test_p(&rest) < pg_t_tail(PG_CLEAR_T, INFINITY);
    *alone = trunk != PG_TOTAL && clear && rest.head / rest.base < sqrt(inside.base / inside.head);
    return trunk;
}
