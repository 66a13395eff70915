/* From a column that changed to the frame behind it: the top of the subtree that changed evenly, or one function
 * if only its own code changed.
 *
 * Every step asks the same question of two nested columns: did what lies between them change like the inner one,
 * or not at all? */
#include "diff/trial.h"

#include <math.h>

/* Log likelihood ratios. A caller is presumed to share its callee's change, since a loop that runs more often is
 * the common case and its own few samples cannot show it; but a change in one function's own code is presumed to
 * end there. */
static const double CLEARLY_NOT = -3;
static const double SOMEWHAT = 0.5;

/* A subtree did not change evenly if this much of it surely stood still; there are many parts to try, hence the
 * stricter ratio. Blaming nearly the whole program helps least, so there a smaller part is enough. */
static const double STILL_PART = 0.3, STILL_PART_OF_ALL = 0.05, SURELY_NOT = -6;

static const double TIP_STEEPNESS = 4; /* a corner that grew this many times as fast is a cause of its own */

static const double CONTAINED = 0.9, THIN_LAYER = 0.85;
static const double GOOD_PART = 0.35, MOST = 0.6; /* of the outer column's change */

static double size_of(const struct pg_test *test)
{
    return test->base + test->head;
}

/* The log likelihood ratio of "the rest changed like `inner`" to "the rest did not change", where the rest is
 * `outer` less `shared`, which may be NULL. */
static double evenness(const struct pg_trial *t, const double *outer, const double *shared, const struct pg_test *inner)
{
    for (size_t j = 0; j < t->view.width; j++)
        t->row[j] = !shared ? outer[j] : outer[j] - shared[j] > 1e-9 * outer[j] ? outer[j] - shared[j] : 0;
    /* An assumed spread errs on the high side to prevent alarms, and is mostly common to all frames. Neither should
     * blur which frame is to blame. */
    struct pg_frame_model model = t->model;
    model.spread = pg_frame_model_assumes(&model) ? t->setup.frame_spread / 2 : model.spread;
    struct pg_test rest = pg_frame_test(&model, t->row);
    double expected = pg_growth(inner) / size_of(inner) * size_of(&rest);
    double support = (pg_growth(&rest) - expected / 2) * expected;
    return support == 0 ? 0 : rest.se > 0 ? support / (rest.se * rest.se) : copysign(INFINITY, support);
}

/* A thin layer of a caller's own has so few samples that one burst in it would pass for evidence. */
static double bound_between(const struct pg_test *outer, const struct pg_test *inner)
{
    return size_of(inner) >= THIN_LAYER * size_of(outer) ? SURELY_NOT : CLEARLY_NOT;
}

/* Whether the chosen entries in column `c` are nearly all of `inner`, on each side that matters. */
static bool covers(const struct pg_trial *t, uint32_t c, const struct pg_test *inner)
{
    const double *shared = pg_row(t, t->overlap, c);
    double slack = (1 - CONTAINED) * size_of(inner) / 2;
    return pg_trial_mean(t, shared, 0, true) >= inner->base - slack &&
           pg_trial_mean(t, shared, 1, true) >= inner->head - slack;
}

static bool may_be_blamed(const struct pg_trial *t, uint32_t c, double sign)
{
    return t->view.columns.items[c].testable && !t->moved[c] && pg_growth(&t->tests[c]) * sign > 0 &&
           !(t->corrected && t->broad[c]);
}

/* Of a chain of single calls the top is blamed, except at the root, where that would be `_start`. */
static bool stands_above(const struct pg_trial *t, uint32_t a, uint32_t b)
{
    const struct pg_view_column *x = &t->view.columns.items[a], *y = &t->view.columns.items[b];
    bool both_broad = t->broad[a] && t->broad[b];
    double larger = size_of(&t->tests[a]) / size_of(&t->tests[b]);
    if (!both_broad && fabs(larger - 1) > 1 - CONTAINED)
        return larger > 1;
    if (x->depth != y->depth)
        return both_broad ? x->depth > y->depth : x->depth < y->depth;
    if (x->label == y->label)
        return a < b;
    return larger != 1 ? larger > 1 : x->label < y->label;
}

/* The column that changed most may be just the luckiest corner of a subtree that clearly changed far more. */
static bool is_tip_of(const struct pg_test *outer, const struct pg_test *inner)
{
    const double clear_t = 3.5;
    return outer->se > 0 && fabs(outer->t) >= clear_t && pg_growth(inner) / pg_growth(outer) < MOST &&
           size_of(outer) * pg_growth(inner) / pg_growth(outer) < TIP_STEEPNESS * size_of(inner);
}

static uint32_t widen(struct pg_trial *t, uint32_t column)
{
    struct pg_test inner = t->tests[column];
    uint32_t top = column;
    pg_trial_choose(t, column);
    PG_FOR_SET (c, &t->overlapping)
        if (!pg_is_part(&t->view, c) && may_be_blamed(t, c, pg_growth(&inner)) && stands_above(t, c, top) &&
            covers(t, c, &inner) &&
            (is_tip_of(&t->tests[c], &inner) || evenness(t, pg_row(t, t->rest, c), pg_row(t, t->overlap, c), &inner) >
                                                    bound_between(&t->tests[c], &inner)))
            top = c;
    return top;
}

/* The topmost column within the chosen `top` beside which the rest stood still; else `top`. */
static uint32_t narrow(struct pg_trial *t, uint32_t top, bool to_self)
{
    const struct pg_test *outer = &t->tests[top];
    uint32_t best = top;
    PG_FOR_SET (c, &t->overlapping) {
        const struct pg_test *inner = &t->tests[c];
        if (to_self && !pg_is_part(&t->view, c))
            break;
        if (c == top || !may_be_blamed(t, c, pg_growth(outer)) ||
            pg_growth(inner) / pg_growth(outer) < (to_self ? MOST : GOOD_PART) ||
            (!to_self && size_of(inner) >= size_of(outer)) || (best != top && !stands_above(t, c, best)))
            continue;
        double bound = to_self ? SOMEWHAT : bound_between(outer, inner);
        if (!is_tip_of(outer, inner) && covers(t, c, inner) &&
            evenness(t, pg_row(t, t->rest, top), pg_row(t, t->overlap, c), inner) < bound)
            best = c;
    }
    return best;
}

static bool has_still_part(const struct pg_trial *t, uint32_t top, double least_size)
{
    PG_FOR_SET (c, &t->overlapping) {
        const double *shared = pg_row(t, t->overlap, c);
        if (pg_trial_mean(t, shared, 0, true) + pg_trial_mean(t, shared, 1, true) >= least_size &&
            evenness(t, shared, NULL, &t->tests[top]) < SURELY_NOT)
            return true;
    }
    return false;
}

/* If the chosen `top` holds several causes with code between them that stood still, the largest of them. */
static uint32_t split(const struct pg_trial *t, uint32_t top)
{
    const struct pg_test *outer = &t->tests[top];
    double still = (t->broad[top] ? STILL_PART_OF_ALL : STILL_PART) * size_of(outer);
    if (!has_still_part(t, top, still))
        return top;
    uint32_t best = top;
    PG_FOR_SET (c, &t->overlapping) {
        const struct pg_test *inner = &t->tests[c];
        if (!may_be_blamed(t, c, pg_growth(outer)) || size_of(inner) > size_of(outer) - still / 2 ||
            pg_growth(inner) / size_of(inner) / (pg_growth(outer) / size_of(outer)) < 1 ||
            pg_growth(inner) / pg_growth(outer) < 1 - CONTAINED || !covers(t, c, inner))
            continue;
        double more = best == top ? INFINITY : pg_growth(inner) / pg_growth(&t->tests[best]);
        if (more > 1 / CONTAINED || (more > CONTAINED && stands_above(t, c, best)))
            best = c;
    }
    return best;
}

uint32_t pg_find_origin(struct pg_trial *t, uint32_t column)
{
    uint32_t top = widen(t, column);
    while (top != column && pg_only_moved(t, top))
        top = pg_trial_is_spent(t) ? column : widen(t, column);
    for (;;) {
        pg_trial_choose(t, top);
        if (pg_is_part(&t->view, top) || pg_label_of(t, top)->alone || pg_trial_is_spent(t))
            return top;
        uint32_t inner = narrow(t, top, false);
        if (inner == top)
            inner = narrow(t, top, true);
        if (inner == top)
            inner = split(t, top);
        if (inner == top)
            return top;
        if (inner == column || !pg_only_moved(t, inner))
            top = inner;
    }
}

uint32_t pg_find_newcomer(struct pg_trial *t, uint32_t column, double growth)
{
    const struct pg_view *view = &t->view;
    struct pg_design d = t->setup.design;
    if (pg_label_of(t, column)->alone)
        return view->columns.items[column].label;
    const double *held = t->work;
    pg_set_clear(&t->labels);
    PG_FOR_SET (e, &t->chosen) {
        const struct pg_entry *entry = &view->entries.items[e];
        const struct pg_frame *frame = &view->frames[entry->frame];
        if (entry->run >= d.base + d.head || (entry->run >= d.base) != (growth > 0) || frame->crown == PG_NONE ||
            frame->host != view->columns.items[column].label)
            continue;
        pg_trial_tally(t, frame->crown, entry->value * fabs(pg_trial_weight(t, entry->run)));
    }
    uint32_t best = PG_NONE;
    PG_FOR_SET (l, &t->labels)
        best = best == PG_NONE || held[l] > held[best] ? l : best;
    return best != PG_NONE && held[best] >= MOST * fabs(growth) ? best : PG_NONE;
}
