/* Inlining that the stacks cannot show.
 *
 * A small leaf function often has no frame of its own, and perf then skips its caller: `a > b > leaf` is recorded
 * as `a > leaf`. Once the leaf is inlined, b grows while its seeming sibling vanishes. A profile with no callers at
 * all shows the same. Such a pair is taken for inlining, or outlining, only if the two amounts agree, so that no
 * cost is added either way. */
#include "diff/trial.h"

#include <math.h>

static const double LEAF_SHARE = 0.8; /* of a leaf function's cost is its own */
static const double CLEAR_T = 2.5;
/* The amounts may differ by the first part of the leaf's cost, and with noise by up to the second. */
static const double SLACK = 0.15, MOST_SLACK = 0.3;
enum { MOST_PAIRS = 100 };

static bool may_lack_callers(const struct pg_trial *t)
{
    const struct pg_profile *run = t->figures->alignment->sides[0].runs[0].profile;
    return run->has_stacks ? pg_str_starts(pg_str_of(run->format), "perf") : run->edge_count == 0;
}

static bool is_lone_leaf(const struct pg_trial *t, uint32_t label, uint32_t caller)
{
    uint32_t column = pg_inclusive_column(&t->view, label), f = t->view.labels.items[label].function;
    if (!t->view.labels.items[label].alone || !t->view.columns.items[column].testable)
        return false;
    double self = t->figures->sides[0].function_self[f] + t->figures->sides[t->head].function_self[f];
    struct pg_test callers_own = pg_frame_test(&t->model, pg_row(t, t->full, pg_self_column(caller)));
    /* The caller's own code, to which the leaf is charged, must not have made up for it. */
    return self / 2 >= LEAF_SHARE * t->view.columns.items[column].size &&
           pg_growth(&callers_own) / pg_growth(&t->tests[column]) > 0.5;
}

static uint32_t best_partner(const struct pg_trial *t, uint32_t leaf, uint32_t caller)
{
    const struct pg_view *view = &t->view;
    double amount = pg_growth(&t->tests[pg_inclusive_column(view, leaf)]), least = INFINITY;
    uint32_t best = 0;
    PG_FOR_GROUP (frame, &view->frames_called_by, caller) {
        struct pg_node node = view->tree.nodes.items[*frame];
        const struct pg_test *test = &t->tests[pg_self_column(node.symbol)];
        if (!view->columns.items[pg_self_column(node.symbol)].testable || t->partners[node.symbol] != 0 ||
            fabs(test->t) < CLEAR_T)
            continue;
        double apart = fabs(pg_growth(test) + amount);
        if (apart < least && apart <= fmin(SLACK * fabs(amount) + test->se, MOST_SLACK * fabs(amount))) {
            least = apart;
            best = node.symbol;
        }
    }
    return best;
}

void pg_find_partners(struct pg_trial *t)
{
    const struct pg_view *view = &t->view;
    size_t tried = 0;
    if (!may_lack_callers(t))
        return;
    for (size_t f = 1; f < view->tree.nodes.count && tried < MOST_PAIRS; f++) {
        uint32_t leaf = view->tree.nodes.items[f].symbol, caller = view->frames[f].host;
        bool main_place = view->frames[f].size > view->columns.items[pg_inclusive_column(view, leaf)].size / 2;
        if (!main_place || !is_lone_leaf(t, leaf, caller))
            continue;
        uint32_t partner = best_partner(t, leaf, caller);
        tried++;
        if (partner != 0) {
            t->partner_changes[leaf] = pg_growth(&t->tests[pg_inclusive_column(view, leaf)]);
            t->partners[leaf] = partner;
            t->partners[partner] = leaf;
        }
    }
}
