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

/* Breaks ties by name, so that the order of the input changes nothing. */
static bool precedes(const struct pg_alignment *alignment, uint32_t a, uint32_t b)
{
    for (; a != b && a != PG_ROOT && b != PG_ROOT; a = alignment->nodes[a].parent, b = alignment->nodes[b].parent) {
        int order = strcmp(alignment->functions[alignment->nodes[a].symbol].name,
                           alignment->functions[alignment->nodes[b].symbol].name);
        if (order != 0)
            return order < 0;
    }
    return a == PG_ROOT && b != PG_ROOT;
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
             (growth == l->best[i] && precedes(alignment, node, change->node)))) {
            change->node = change->deepest = node;
            l->best[i] = growth;
        }
    }
}

/* Each cause's chain moves to a child that holds most of its change; children come after parents, so one pass does.
 * The causes whose chains end at one node are linked through `next_cause`. */
static bool follow_chains(const struct locator *l)
{
    const struct pg_trial *t = l->t;
    const struct pg_alignment *alignment = t->figures->alignment;
    uint32_t *first_at = PG_NEW(t->scratch, uint32_t, alignment->node_count);
    if (!first_at)
        return false;
    for (uint32_t i = 0; i < t->causes.count; i++) {
        const struct pg_change *change = &t->causes.items[i].change;
        if (change->node != PG_ROOT && !change->self_only && growth_at(l, change->node) != 0) {
            l->next_cause[i] = first_at[change->node];
            first_at[change->node] = i + 1;
        }
    }
    for (uint32_t n = 1; n < alignment->node_count; n++) {
        for (uint32_t *link = &first_at[alignment->nodes[n].parent]; *link > 0;) {
            uint32_t i = *link - 1;
            struct pg_change *change = &t->causes.items[i].change;
            if (growth_at(l, n) / growth_at(l, change->node) > 0.5) {
                change->deepest = n;
                *link = l->next_cause[i];
                l->next_cause[i] = first_at[n];
                first_at[n] = i + 1;
            } else {
                link = &l->next_cause[i];
            }
        }
    }
    return true;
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
