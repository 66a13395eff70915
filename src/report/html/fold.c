#include "report/html/fold.h"

#include <math.h>

/* Ranks are small integers, so that a million nodes sort in one pass. Those below NEAR_CHANGE are logarithms of a
 * weight. From CHANGE and FINDING the rank falls by one for each caller, as far as NEAR_CHANGE. */
enum { STEPS_PER_OCTAVE = 32, OCTAVES = 60, NEAR_CHANGE = 2400, CHANGE = 3000, FINDING = 4000 };

/* Below this depth weights fade, so that one endless stack cannot crowd out all else. */
#define SHALLOW 256.0
#define SIGNIFICANCE_BONUS 256.0

/* Each node's largest share of any side in any metric. */
static void weigh(const struct pg_result *result, const struct pg_metric_result *metric, float *weights)
{
    for (size_t side = 0; side < result->side_count; side++) {
        const struct pg_side_figures *figures = &metric->figures.sides[side];
        if (!figures->node_inclusive || !(figures->total > 0))
            continue;
        for (uint32_t node = 0; node < result->alignment.node_count; node++) {
            const struct pg_delta *delta = side > 0 ? pg_path_delta(&metric->comparisons[side - 1], node) : NULL;
            double bonus = delta && delta->significant ? SIGNIFICANCE_BONUS : 1;
            float weight = (float)(bonus * figures->node_inclusive[node] / figures->total);
            if (weight > weights[node])
                weights[node] = weight;
        }
    }
}

static bool rank_by_weight(struct pg_arena *scratch, const struct pg_result *result, uint16_t *ranks)
{
    const struct pg_alignment *alignment = &result->alignment;
    float *weights = PG_NEW(scratch, float, alignment->node_count);
    uint32_t *depths = PG_NEW(scratch, uint32_t, alignment->node_count);
    bool *blamed = PG_NEW(scratch, bool, alignment->function_count);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < result->metric_count; i++)
        weigh(result, &result->metrics[i], weights);
    for (size_t i = 0; i < result->findings.count; i++)
        if (result->findings.items[i].function_id != PG_NONE)
            blamed[result->findings.items[i].function_id] = true;

    for (size_t node = 1; node < alignment->node_count; node++) {
        depths[node] = depths[alignment->nodes[node].parent] + 1;
        double fade = depths[node] > SHALLOW ? SHALLOW / depths[node] : 1;
        double weight = weights[node] * fade * fade * (blamed[alignment->nodes[node].symbol] ? SIGNIFICANCE_BONUS : 1);
        if (weight > 0)
            ranks[node] = (uint16_t)fmin(fmax((log2(weight) + OCTAVES) * STEPS_PER_OCTAVE, 1), NEAR_CHANGE - 1);
    }
    return true;
}

/* Gives each caller at least the rank of its callees, less `step`, if theirs is above `floor`. */
static void pass_up(const struct pg_alignment *alignment, uint16_t *ranks, int floor, int step)
{
    for (size_t node = alignment->node_count - 1; node > PG_ROOT; node--) {
        uint16_t *above = &ranks[alignment->nodes[node].parent];
        if (ranks[node] > floor && ranks[node] - step > *above)
            *above = (uint16_t)(ranks[node] - step);
    }
}

static void rank_changes(const struct pg_result *result, uint16_t *ranks)
{
    for (size_t m = 0; m < result->judged_count; m++) {
        for (size_t side = 1; side < result->side_count; side++) {
            const struct pg_comparison *c = &result->metrics[m].comparisons[side - 1];
            for (size_t i = 0; i < c->change_count; i++)
                ranks[c->changes[i].node] = ranks[c->changes[i].deepest] = CHANGE;
        }
    }
    for (size_t i = 0; i < result->findings.count; i++)
        if (result->findings.items[i].node != PG_NONE)
            ranks[result->findings.items[i].node] = FINDING;
    ranks[PG_ROOT] = FINDING;
}

/* A counting sort. It is stable, so among equals a caller stays ahead of its callees. */
static bool sort_by_rank(struct pg_arena *arena, const uint16_t *ranks, size_t count, struct pg_html_ranking *ranking)
{
    size_t *starts = PG_NEW(arena, size_t, FINDING + 2);
    uint32_t *nodes = PG_NEW(arena, uint32_t, count);
    if (arena->failed)
        return false;
    for (size_t node = 0; node < count; node++)
        starts[FINDING - ranks[node] + 1]++;
    for (size_t place = 1; place <= FINDING; place++)
        starts[place] += starts[place - 1];
    *ranking = (struct pg_html_ranking){.nodes = nodes, .count = starts[FINDING], .pinned = starts[1]};
    for (uint32_t node = 0; node < count; node++)
        nodes[starts[FINDING - ranks[node]]++] = node;
    return true;
}

bool pg_html_rank(struct pg_arena *arena, const struct pg_result *result, struct pg_html_ranking *ranking)
{
    const struct pg_alignment *alignment = &result->alignment;
    struct pg_arena scratch = {0};
    uint16_t *ranks = PG_NEW(&scratch, uint16_t, alignment->node_count);
    bool ok = ranks && rank_by_weight(&scratch, result, ranks);
    if (ok) {
        pass_up(alignment, ranks, 0, 0);
        rank_changes(result, ranks);
        pass_up(alignment, ranks, NEAR_CHANGE, 1);
        ok = sort_by_rank(arena, ranks, alignment->node_count, ranking);
    }
    pg_arena_release(&scratch);
    return ok;
}

static uint32_t *new_ids(struct pg_arena *arena, size_t count)
{
    uint32_t *ids = PG_NEW(arena, uint32_t, count);
    for (size_t i = 0; ids && i < count; i++)
        ids[i] = PG_NONE;
    return ids;
}

/* Numbers the nodes whose id is not PG_NONE, and hangs each from its nearest such ancestor. */
static bool link_nodes(struct pg_arena *arena, const struct pg_alignment *alignment, struct pg_html_fold *fold)
{
    struct anchor {
        uint32_t id, distance;
    } *anchors = PG_NEW(arena, struct anchor, alignment->node_count);
    if (!anchors || !PG_PUSH(arena, &fold->nodes, (struct pg_html_node){.source = PG_ROOT}))
        return false;
    for (uint32_t node = 1; node < alignment->node_count; node++) {
        struct anchor above = anchors[alignment->nodes[node].parent];
        if (fold->node_ids[node] == PG_NONE) {
            anchors[node] = (struct anchor){above.id, above.distance + 1};
            continue;
        }
        if (above.distance > 0) {
            if (!PG_PUSH(arena, &fold->nodes, (struct pg_html_node){node, above.id, above.distance}))
                return false;
            above.id = (uint32_t)fold->nodes.count - 1;
        }
        anchors[node].id = fold->node_ids[node] = (uint32_t)fold->nodes.count;
        if (!PG_PUSH(arena, &fold->nodes, (struct pg_html_node){.source = node, .parent = above.id}))
            return false;
    }
    return true;
}

static void keep_function(struct pg_arena *arena, struct pg_html_fold *fold, uint32_t function)
{
    if (fold->function_ids[function] == PG_NONE && PG_PUSH(arena, &fold->functions, function))
        fold->function_ids[function] = (uint32_t)fold->functions.count - 1;
}

/* Takes in turns from the kept nodes, which all need their function, and from the ranking of each metric. */
static void choose_functions(struct pg_arena *arena, const struct pg_result *result, struct pg_html_fold *fold)
{
    for (size_t i = 0; i < fold->kept_nodes || i < fold->limits.functions; i++) {
        if (i < fold->kept_nodes && fold->ranked_nodes[i] != PG_ROOT)
            keep_function(arena, fold, result->alignment.nodes[fold->ranked_nodes[i]].symbol);
        for (size_t m = 0; i < fold->limits.functions && m < fold->limits.metrics; m++)
            keep_function(arena, fold, result->metrics[m].ranking[i]);
    }
}

bool pg_html_fold(struct pg_arena *arena, const struct pg_result *result, const struct pg_html_ranking *ranking,
                  struct pg_html_limits limits, struct pg_html_fold *fold)
{
    size_t kept = limits.nodes > ranking->pinned ? limits.nodes : ranking->pinned;
    *fold = (struct pg_html_fold){
        .limits = limits,
        .ranked_nodes = ranking->nodes,
        .kept_nodes = kept,
        .folded_nodes = ranking->count - kept,
        .node_ids = new_ids(arena, result->alignment.node_count),
        .function_ids = new_ids(arena, result->alignment.function_count),
    };
    if (arena->failed)
        return false;
    for (size_t i = 0; i < kept; i++)
        fold->node_ids[ranking->nodes[i]] = 0;
    choose_functions(arena, result, fold);
    return link_nodes(arena, &result->alignment, fold) && !arena->failed;
}
