/* Where in the call tree each cause changed most, and the chain below it that carries the change. */
#include "diff/trial.h"

#include <math.h>

struct locator {
    const struct pg_trial *t;
    const double *base, *head; /* inclusive, per node */
    double speed;
    uint32_t *first_cause; /* per function, plus 1 */
    uint32_t *next_cause;  /* per cause, plus 1 */
    double *best;          /* per cause */
};

static double growth_at(const struct locator *l, uint32_t node)
{
    return l->base && l->head ? l->head[node] / l->speed - l->base[node] : 0;
}

static bool belongs(const struct pg_trial *t, const struct pg_cause *cause, uint32_t node)
{
    uint32_t frame = t->view.frame_of[node];
    if (cause->change.one_path)
        return t->view.frames[frame].path == cause->column;
    const struct pg_view_column *column = &t->view.columns.items[cause->column];
    return t->view.labels.items[column->label].function != cause->change.function ||
           t->view.tree.nodes.items[frame].symbol == column->label;
}

static void offer(const struct locator *l, uint32_t node, double inclusive, double self)
{
    const struct pg_trial *t = l->t;
    const struct pg_alignment *alignment = t->figures->alignment;
    for (uint32_t i = l->first_cause[alignment->nodes[node].symbol]; i-- > 0; i = l->next_cause[i]) {
        struct pg_change *change = &t->causes.items[i].change;
        double growth = (change->self_only ? self : inclusive) * (change->kind == PG_CHANGE_FASTER ? -1 : 1);
        if (change->kind == PG_CHANGE_OVER_BUDGET && l->head)
            growth = l->head[node];
        if (belongs(t, &t->causes.items[i], node) &&
            (change->node == PG_ROOT || growth > l->best[i] ||
             (growth == l->best[i] && pg_node_order(alignment, node, change->node) < 0))) {
            change->node = change->deepest = node;
            l->best[i] = growth;
        }
    }
}

/* Per node, the child that grew most and then the one that shrank most; PG_ROOT for none that changed by `least`. */
static const uint32_t *find_heirs(const struct locator *l, double least)
{
    const struct pg_alignment *alignment = l->t->figures->alignment;
    uint32_t *heirs = PG_NEW(l->t->scratch, uint32_t, 2 * alignment->node_count);
    for (uint32_t n = 1; heirs && n < alignment->node_count; n++) {
        double growth = growth_at(l, n);
        if (!(fabs(growth) > least))
            continue;
        uint32_t *heir = &heirs[2 * alignment->nodes[n].parent + (growth < 0)];
        double lead = *heir == PG_ROOT ? 1 : fabs(growth) - fabs(growth_at(l, *heir));
        if (lead > 0 || (lead == 0 && pg_node_order(alignment, n, *heir) < 0))
            *heir = n;
    }
    return heirs;
}

/* What a node on the cause's chain must hold more than, with its sign; 0 if the cause has no chain. */
static double bar_of(const struct locator *l, const struct pg_change *change)
{
    return change->node == PG_ROOT || change->self_only ? 0 : growth_at(l, change->node) / 2;
}

/* Each cause's chain goes down for as long as a child holds most of its change. */
static bool follow_chains(const struct locator *l)
{
    double least = INFINITY;
    for (size_t i = 0; i < l->t->causes.count; i++) {
        double bar = bar_of(l, &l->t->causes.items[i].change);
        least = bar == 0 ? least : fmin(least, fabs(bar));
    }
    if (isinf(least))
        return true;
    const uint32_t *heirs = find_heirs(l, least);
    for (size_t i = 0; heirs && i < l->t->causes.count; i++) {
        struct pg_change *change = &l->t->causes.items[i].change;
        double bar = bar_of(l, change);
        for (uint32_t heir;
             bar != 0 && (heir = heirs[2 * change->deepest + (bar < 0)]) != PG_ROOT && growth_at(l, heir) / bar > 1;)
            change->deepest = heir;
    }
    return heirs != NULL;
}

bool pg_locate_causes(struct pg_trial *t, double speed)
{
    const struct pg_alignment *alignment = t->figures->alignment;
    struct locator l = {t,
                        t->figures->sides[0].node_inclusive,
                        t->figures->sides[t->head].node_inclusive,
                        speed,
                        PG_NEW(t->scratch, uint32_t, alignment->function_count),
                        PG_NEW(t->scratch, uint32_t, t->causes.count),
                        PG_NEW(t->scratch, double, t->causes.count)};
    double *in_callees = PG_NEW(t->scratch, double, alignment->node_count);
    if (t->scratch->failed)
        return false;
    bool any = false;
    for (uint32_t i = 0; i < t->causes.count; i++) {
        uint32_t function = t->causes.items[i].change.function;
        if (function == PG_NONE)
            continue;
        l.next_cause[i] = l.first_cause[function];
        l.first_cause[function] = i + 1;
        any = true;
    }
    for (uint32_t n = (uint32_t)alignment->node_count; any && n-- > 1;) {
        uint32_t parent = alignment->nodes[n].parent;
        if (l.first_cause[alignment->nodes[n].symbol] > 0)
            offer(&l, n, growth_at(&l, n), growth_at(&l, n) - in_callees[n]);
        if (parent != PG_ROOT && l.first_cause[alignment->nodes[parent].symbol] > 0)
            in_callees[parent] += growth_at(&l, n);
    }
    return !any || follow_chains(&l);
}
