/* Where in the call tree each cause changed most, and the chain below it that carries the change. */
#include "diff/blame/remainder.h"

#include <math.h>

struct locator {
    const struct pg_alignment *alignment;
    const struct pg_measure *measure;
    const double *base, *head; /* inclusive, per node */
    double speed;
    struct pg_cause *causes;
    size_t count;
    const uint32_t *owners;
    uint32_t *first_cause; /* per function, plus 1 */
    uint32_t *next_cause;  /* per cause, plus 1 */
    struct best {
        bool fits;
        double growth;
    } * best; /* per cause */
};

static double growth_at(const struct locator *l, uint32_t node)
{
    return l->base && l->head ? l->head[node] / l->speed - l->base[node] : 0;
}

static const struct pg_quantity *quantity_of(const struct locator *l, uint32_t quantity)
{
    return &l->measure->quantities.items[quantity];
}

static bool blames_caller(const struct locator *l, const struct pg_cause *cause)
{
    return quantity_of(l, cause->blamed)->function != quantity_of(l, cause->quantity)->function;
}

/* A node of the root cause's function need not be of its path, its tag, or its caller in the project. */
static bool fits(const struct locator *l, const struct pg_cause *cause, uint32_t node)
{
    const struct pg_quantity *q = quantity_of(l, cause->quantity);
    uint32_t measured = l->measure->tree->frame_of[node];
    const struct pg_measured_frame *frame = &l->measure->frames[l->measure->tree->frame_to[measured]];
    if (blames_caller(l, cause) && l->owners[measured] != cause->blamed)
        return false;
    return q->kind == PG_PATH ? frame->path == cause->quantity : frame->whole == q->whole;
}

static void offer(const struct locator *l, uint32_t node, double in_callees)
{
    double inclusive = growth_at(l, node), own = inclusive - in_callees;
    for (uint32_t i = l->first_cause[l->alignment->nodes[node].symbol]; i-- > 0; i = l->next_cause[i]) {
        struct pg_cause *cause = &l->causes[i];
        const struct pg_quantity *q = quantity_of(l, cause->quantity);
        struct best here = {fits(l, cause, node), (q->kind == PG_OWN ? own : inclusive) * (cause->test.t < 0 ? -1 : 1)};
        if (!cause->search && l->head) /* it is of interest for its size */
            here.growth = l->head[node];
        bool tie = here.growth == l->best[i].growth && pg_node_order(l->alignment, node, cause->node) < 0;
        if (cause->node == PG_ROOT || here.fits > l->best[i].fits ||
            (here.fits == l->best[i].fits && (here.growth > l->best[i].growth || tie))) {
            cause->node = cause->deepest = node;
            l->best[i] = here;
        }
    }
}

/* What a node on the cause's chain must hold more than, with its sign; 0 if the cause has no chain. */
static double bar_of(const struct locator *l, const struct pg_cause *cause)
{
    const struct pg_quantity *q = quantity_of(l, cause->quantity);
    return cause->node == PG_ROOT || (q->kind == PG_OWN && !q->is_new) ? 0 : growth_at(l, cause->node) / 2;
}

/* Each cause's chain goes down for as long as a child holds most of its change. A node's heirs are the child that grew
 * most and the one that shrank most. */
static void follow_chains(struct pg_arena *scratch, const struct locator *l)
{
    struct pg_idmap heirs = {0};
    double least = INFINITY;
    for (size_t i = 0; i < l->count; i++)
        least = bar_of(l, &l->causes[i]) == 0 ? least : fmin(least, fabs(bar_of(l, &l->causes[i])));
    for (uint32_t n = 1; isfinite(least) && n < l->alignment->node_count; n++) {
        double growth = growth_at(l, n);
        if (!(fabs(growth) > least))
            continue;
        uint64_t key = pg_pair_key(l->alignment->nodes[n].parent, growth < 0);
        uint32_t heir = pg_idmap_get(&heirs, key);
        double lead = heir == PG_NONE ? 1 : fabs(growth) - fabs(growth_at(l, heir));
        if (lead > 0 || (lead == 0 && pg_node_order(l->alignment, n, heir) < 0))
            (void)pg_idmap_put(scratch, &heirs, key, n);
    }
    for (struct pg_cause *cause = l->causes; cause < l->causes + l->count; cause++) {
        double bar = bar_of(l, cause);
        for (uint32_t heir; bar != 0 &&
                            (heir = pg_idmap_get(&heirs, pg_pair_key(cause->deepest, bar < 0))) != PG_NONE &&
                            growth_at(l, heir) / bar > 1;)
            cause->deepest = heir;
    }
}

/* The chain then leads from the project's function into the library. If only a transfer put the library below that
 * function, any node of it has to do. */
static void climb_to_caller(const struct locator *l, struct pg_cause *cause)
{
    const struct pg_node *nodes = l->alignment->nodes;
    uint32_t function = quantity_of(l, cause->blamed)->function, node = cause->node;
    while (node != PG_ROOT && nodes[node].symbol != function)
        node = nodes[node].parent;
    for (uint32_t n = 1; node == PG_ROOT && n < l->alignment->node_count; n++)
        if (nodes[n].symbol == function)
            cause->deepest = node = n;
    cause->node = node;
}

/* A node of a cause's function. */
struct suspect {
    uint32_t node;
    double in_callees; /* growth */
};

static bool offer_nodes(struct pg_arena *scratch, const struct locator *l)
{
    const struct pg_node *nodes = l->alignment->nodes;
    PG_VEC(struct suspect) suspects = {0};
    struct pg_idmap places = {0};
    struct pg_set listed;
    bool ok = pg_set_init(scratch, &listed, l->alignment->node_count);
    for (uint32_t n = 1; ok && n < l->alignment->node_count; n++) {
        if (suspects.count > 0 && pg_set_has(&listed, nodes[n].parent))
            suspects.items[pg_idmap_get(&places, nodes[n].parent)].in_callees += growth_at(l, n);
        if (l->first_cause[nodes[n].symbol] == 0)
            continue;
        pg_set_add(&listed, n);
        ok = pg_idmap_put(scratch, &places, n, (uint32_t)suspects.count) &&
             PG_PUSH(scratch, &suspects, (struct suspect){n, 0});
    }
    for (size_t i = suspects.count; ok && i-- > 0;)
        offer(l, suspects.items[i].node, suspects.items[i].in_callees);
    return ok;
}

static bool locate(struct pg_arena *scratch, const struct locator *l)
{
    for (uint32_t i = 0; i < l->count; i++) {
        uint32_t function = quantity_of(l, l->causes[i].quantity)->function;
        l->next_cause[i] = l->first_cause[function];
        l->first_cause[function] = i + 1;
    }
    if (!offer_nodes(scratch, l))
        return false;
    follow_chains(scratch, l);
    for (size_t i = 0; i < l->count; i++)
        if (blames_caller(l, &l->causes[i]))
            climb_to_caller(l, &l->causes[i]);
    return !scratch->failed;
}

bool pg_locate(const struct pg_figures *figures, size_t head, const struct pg_tests *tests, struct pg_cause *causes,
               size_t count)
{
    const struct pg_alignment *alignment = figures->alignment;
    if (count == 0)
        return true;
    struct pg_arena scratch = {0};
    struct locator l = {alignment,
                        tests->measure,
                        figures->sides[0].node_inclusive,
                        figures->sides[head].node_inclusive,
                        tests->speed->ratio,
                        causes,
                        count,
                        pg_find_owners(&scratch, alignment, tests->measure),
                        PG_NEW(&scratch, uint32_t, alignment->function_count),
                        PG_NEW(&scratch, uint32_t, count),
                        PG_NEW(&scratch, struct best, count)};
    bool ok = !scratch.failed && locate(&scratch, &l);
    pg_arena_release(&scratch);
    return ok;
}
