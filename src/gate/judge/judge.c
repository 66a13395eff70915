#include "gate/judge/case.h"

#include <math.h>

/* Where tags split a function into several quantities, the largest speaks for it. */
static void index_function(const struct pg_case *c, uint32_t quantity, uint32_t *index)
{
    struct pg_cost cost = pg_quantity_at(c, quantity)->measured;
    struct pg_cost other = *index == PG_NONE ? (struct pg_cost){0} : pg_quantity_at(c, *index)->measured;
    if (cost.base + cost.head > other.base + other.head)
        *index = quantity;
}

/* A node shows the test of its path, or that of its function if it holds much of that. */
static uint32_t quantity_of_node(const struct pg_case *c, uint32_t node, double smallest_tested)
{
    const struct pg_evidence *e = &c->evidence;
    const struct pg_node *nodes = e->figures->alignment->nodes;
    double size = e->figures->sides[0].node_inclusive[node] + e->figures->sides[e->head].node_inclusive[node];
    uint32_t frame = e->tree.frame_of[node];
    if (4 * size < smallest_tested || frame == e->tree.frame_of[nodes[node].parent])
        return PG_NONE;
    uint32_t id =
        e->measure.frames[frame].path != PG_NONE ? e->measure.frames[frame].path : e->measure.frames[frame].whole;
    const struct pg_quantity *q = pg_quantity_at(c, id);
    return q->testable && q->function == nodes[node].symbol && 4 * size >= q->measured.base + q->measured.head
               ? id
               : PG_NONE;
}

/* The tests of all quantities, for tables and flame graphs. */
static bool publish_deltas(const struct pg_case *c, struct pg_comparison *comparison)
{
    const struct pg_alignment *alignment = c->evidence.figures->alignment;
    const struct pg_measure *m = &c->evidence.measure;
    size_t functions = alignment->function_count, count = 2 * functions + alignment->node_count;
    uint32_t *indexes = pg_arena_resize(c->arena, NULL, count, sizeof *indexes);
    struct pg_delta *deltas = PG_NEW(c->arena, struct pg_delta, m->quantities.count);
    if (!indexes || !deltas)
        return false;
    memset(indexes, 0xFF, count * sizeof *indexes);
    double smallest = INFINITY;
    for (uint32_t id = 0; id < m->quantities.count; id++) {
        const struct pg_quantity *q = &m->quantities.items[id];
        if (!q->testable)
            continue;
        deltas[id] = pg_delta_of(c->tests, id, &c->tests->of[id], pg_row_of(m, id));
        smallest = fmin(smallest, q->measured.base + q->measured.head);
        if (q->kind != PG_PATH)
            index_function(c, id, &indexes[(q->kind == PG_INCLUSIVE) * functions + q->function]);
    }
    for (uint32_t n = 1; m->entries.count > 0 && n < alignment->node_count; n++)
        indexes[2 * functions + n] = quantity_of_node(c, n, smallest);
    comparison->deltas = deltas;
    comparison->self_delta = indexes;
    comparison->inclusive_delta = indexes + functions;
    comparison->path_delta = indexes + 2 * functions;
    return true;
}

static int most_important_first(const void *left, const void *right, void *functions)
{
    const struct pg_change *a = left, *b = right;
    return pg_change_order(a, b, (float)fabs(a->amount.delta) - (float)fabs(b->amount.delta), functions);
}

static bool judge(struct pg_case *c, struct pg_comparison *comparison)
{
    const struct pg_evidence *e = &c->evidence;
    bool days_assumed = e->setup.pairing == PG_STORED && !e->setup.exact && e->setup.design.days < PG_LEAST_DAYS;
    struct pg_transfer *transfers = PG_NEW(c->arena, struct pg_transfer, e->tree.transfer_count);
    c->row = PG_NEW(c->scratch, double, e->measure.width);
    c->forgiven = PG_NEW(c->scratch, double, e->measure.quantities.count);
    *comparison = (struct pg_comparison){.head = e->head,
                                         .speed_corrected = e->speed.corrected,
                                         .speed = e->speed.ratio,
                                         .spread_assumed = pg_frame_model_assumes(&e->tests.model) || days_assumed,
                                         .trunk = PG_NONE,
                                         .transfers = transfers,
                                         .test_count = e->tests.count};
    if (!transfers || !c->row || !c->forgiven || !pg_judge_functions(c) || !pg_check_budgets(c) ||
        !pg_judge_total(c, comparison))
        return false;
    for (size_t i = 0; i < e->tree.transfer_count; i++)
        if (e->tree.transfers[i].amount >= PG_MENTIONED_SHARE * e->measure.base_total)
            transfers[comparison->transfer_count++] = e->tree.transfers[i];
    pg_sort_with(c->changes.items, c->changes.count, sizeof *c->changes.items, most_important_first,
                 e->figures->alignment->functions);
    comparison->changes = c->changes.items;
    comparison->change_count = c->changes.count;
    comparison->cut_short = c->cut_short;
    comparison->more_to_find = c->more_to_find;
    return publish_deltas(c, comparison) &&
           pg_refactorings_of(c->arena, e->figures, e->head, &e->tree, &comparison->refactorings,
                              &comparison->refactoring_count);
}

bool pg_judge_side(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                   const struct pg_compare_options *options, const struct pg_limits *limits,
                   struct pg_comparison *comparison, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_case c = {.arena = arena, .scratch = &scratch, .limits = limits, .tests = &c.evidence.tests};
    bool ok = PG_RESERVE(arena, &c.changes, 1) && pg_compare(&scratch, figures, head, options, &c.evidence) &&
              judge(&c, comparison);
    pg_arena_release(&scratch);
    return ok || pg_fail_memory(err);
}
