/* One run's values, added up by the functions and nodes of an alignment. */
#include "diff/align/figures.h"

#include "stats/quantum.h"

#include <math.h>

double pg_run_quantum(const struct pg_profile *profile, size_t metric)
{
    const struct pg_metric *stated = &profile->metrics[metric];
    const struct pg_values *values = &profile->values[metric];
    if (stated->noise != PG_NOISE_SAMPLED || stated->quantum > 0)
        return stated->quantum;
    if (values->function_self)
        return pg_infer_quantum(values->function_self, profile->symbol_count);
    return values->stack_self ? pg_infer_quantum(values->stack_self, profile->stack_count) : 1;
}

static void fill_unknown(double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        values[i] = NAN;
}

static void add_self(const struct pg_alignment *alignment, const struct pg_aligned_run *run, const double *self,
                     double scale, const struct pg_run_sums *sums)
{
    double total = 0;
    for (size_t s = 0; s < run->profile->stack_count; s++) {
        uint32_t node = run->stacks[s];
        if (node == PG_NONE)
            continue;
        total += self[s];
        if (sums->node_self)
            sums->node_self[node] += self[s] * scale;
        if (sums->function_self && node != PG_ROOT)
            sums->function_self[alignment->nodes[node].symbol] += self[s] * scale;
    }
    if (sums->total)
        *sums->total += total * scale;
}

/* Adds up the run's own tree. `found` takes the shared node of each of its nodes, which a caller learns from its
 * children. */
static void add_inclusive(const struct pg_alignment *alignment, const struct pg_aligned_run *run, const double *self,
                          double scale, const struct pg_run_sums *sums, double *below, uint32_t *found)
{
    const struct pg_node *nodes = run->profile->nodes;
    for (size_t s = 0; s < run->profile->stack_count; s++) {
        below[run->profile->stacks[s]] = run->stacks[s] == PG_NONE ? 0 : self[s] * scale;
        found[run->profile->stacks[s]] = run->stacks[s];
    }
    for (size_t n = run->profile->node_count; n-- > 1;) {
        double inclusive = below[n];
        if (inclusive == 0)
            continue;
        uint32_t node = found[n], function = run->functions[nodes[n].symbol];
        bool is_frame = node != PG_ROOT && alignment->nodes[node].symbol == function;
        below[nodes[n].parent] += inclusive;
        found[nodes[n].parent] = is_frame ? alignment->nodes[node].parent : node;
        if (is_frame && sums->node_inclusive)
            sums->node_inclusive[node] += inclusive;
        if (is_frame && sums->function_inclusive && alignment->outermost[node])
            sums->function_inclusive[function] += inclusive;
    }
    if (sums->node_inclusive)
        sums->node_inclusive[PG_ROOT] += below[PG_ROOT];
}

/* Symbols that became one function, such as f and f.part.0, must not count their calls to each other twice. */
static void add_stated(const struct pg_aligned_run *run, const struct pg_values *values, double scale,
                       double *inclusive)
{
    const struct pg_profile *p = run->profile;
    for (size_t s = 0; s < p->symbol_count; s++)
        if (run->functions[s] != PG_NONE)
            inclusive[run->functions[s]] += values->function_inclusive[s] * scale;
    for (size_t e = 0; values->edge_cost && e < p->edge_count; e++) {
        struct pg_edge edge = p->edges[e];
        uint32_t function = run->functions[edge.callee];
        if (edge.caller != edge.callee && function != PG_NONE && function == run->functions[edge.caller])
            inclusive[function] -= fmin(values->edge_cost[e], fmin(values->function_inclusive[edge.caller],
                                                                   values->function_inclusive[edge.callee])) *
                                   scale;
    }
}

bool pg_run_add(const struct pg_alignment *alignment, const struct pg_aligned_run *run, const char *metric,
                double scale, const struct pg_run_sums *sums)
{
    const struct pg_profile *p = run->profile;
    const struct pg_values *values = &p->values[pg_profile_find_metric(p, metric)];
    struct pg_run_sums from_tree = *sums;
    if (!p->has_stacks && !(alignment->filtered && values->stack_self && values->function_inclusive)) {
        from_tree.function_inclusive = NULL;
        if (!values->function_inclusive)
            fill_unknown(sums->function_inclusive, alignment->function_count);
        else if (sums->function_inclusive)
            add_stated(run, values, scale, sums->function_inclusive);
    }
    if (!values->stack_self) {
        fill_unknown(sums->total, 1);
        fill_unknown(sums->function_self, alignment->function_count);
        fill_unknown(sums->node_inclusive, alignment->node_count);
        return true;
    }
    if (sums->total || sums->function_self || sums->node_self)
        add_self(alignment, run, values->stack_self, scale, sums);
    if (!from_tree.function_inclusive && !from_tree.node_inclusive)
        return true;
    struct pg_arena scratch = {0};
    double *below = PG_NEW(&scratch, double, p->node_count);
    uint32_t *found = PG_NEW(&scratch, uint32_t, p->node_count);
    if (below && found)
        add_inclusive(alignment, run, values->stack_self, scale, &from_tree, below, found);
    bool ok = !scratch.failed;
    pg_arena_release(&scratch);
    return ok;
}
