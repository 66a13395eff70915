#include "runs/sum.h"

#include "model/builder.h"

#include <math.h>

/* One part on its way into the sum, with the sum's id for each of its symbols and nodes. */
struct adding {
    struct pg_builder *sum;
    const struct pg_profile *part;
    uint32_t *symbols, *nodes;
};

static struct pg_str or_empty(const char *text)
{
    return pg_str_of(text ? text : "");
}

static bool add_places(struct adding *a)
{
    const struct pg_profile *part = a->part;
    for (size_t s = 0; s < part->symbol_count; s++) {
        const struct pg_symbol *symbol = &part->symbols[s];
        a->symbols[s] = pg_builder_symbol(a->sum, pg_str_of(symbol->name), pg_str_of(symbol->module));
        if (!pg_builder_alias(a->sum, a->symbols[s], or_empty(symbol->alias)) ||
            !pg_builder_locate(a->sum, a->symbols[s], or_empty(symbol->file), symbol->line))
            return false;
    }
    for (size_t n = 1; part->has_stacks && n < part->node_count; n++) {
        a->nodes[n] = pg_builder_child(a->sum, a->nodes[part->nodes[n].parent], a->symbols[part->nodes[n].symbol]);
        if (a->nodes[n] == PG_NONE)
            return false;
    }
    return true;
}

static bool add_stacks(const struct adding *a, const struct pg_values *values, uint32_t metric)
{
    for (size_t s = 0; s < a->part->stack_count; s++)
        if (!pg_builder_add(a->sum, a->nodes[a->part->stacks[s]], metric, values->stack_self[s]))
            return false;
    return true;
}

static bool add_functions(const struct adding *a, const struct pg_values *values, uint32_t metric)
{
    const struct pg_profile *part = a->part;
    const double *self = values->function_self, *inclusive = values->function_inclusive;
    for (size_t s = 0; s < part->symbol_count; s++)
        if ((self && !pg_builder_add_self(a->sum, a->symbols[s], metric, self[s])) ||
            (inclusive && !isnan(inclusive[s]) &&
             !pg_builder_add_inclusive(a->sum, a->symbols[s], metric, inclusive[s])))
            return false;
    for (size_t e = 0; values->edge_cost && e < part->edge_count; e++)
        if (!pg_builder_add_edge(a->sum, a->symbols[part->edges[e].caller], a->symbols[part->edges[e].callee], metric,
                                 values->edge_cost[e]))
            return false;
    return true;
}

static bool add_sites(const struct adding *a, const struct pg_values *values, uint32_t metric)
{
    for (size_t s = 0; values->site_shares && s < a->part->site_count; s++) {
        struct pg_site site = a->part->sites[s];
        struct pg_site_cost share = values->site_shares[s];
        struct pg_address address;
        site.symbol = a->symbols[site.symbol];
        if (site.file && !(site.file = pg_builder_file(a->sum, pg_str_of(site.file))))
            return false;
        if (site.address) {
            address = *site.address;
            site.address = &address;
            if (!(address.binary = pg_arena_strdup(a->sum->arena, address.binary)))
                return pg_fail_memory(a->sum->err);
        }
        if (!pg_builder_add_site(a->sum, pg_builder_site(a->sum, site), metric,
                                 (struct pg_site_cost){share.self * values->total, share.calls * values->total}))
            return false;
    }
    return true;
}

static bool add_part(struct adding *a)
{
    const struct pg_profile *part = a->part;
    if (!add_places(a))
        return false;
    for (size_t m = 0; m < part->metric_count; m++) {
        uint32_t metric = pg_builder_metric(a->sum, part->metrics[m]);
        if (metric == PG_NONE || !(part->has_stacks ? add_stacks : add_functions)(a, &part->values[m], metric) ||
            !add_sites(a, &part->values[m], metric))
            return false;
        /* Threads are sampled at uneven rates, and the coarsest bounds the counting noise. */
        struct pg_metric *common = &a->sum->metrics.items[metric];
        common->quantum = fmax(common->quantum, part->metrics[m].quantum);
    }
    for (size_t w = 0; w < part->warning_count; w++)
        if (!pg_builder_warn(a->sum, "%s", part->warnings[w]))
            return false;
    a->sum->incomplete |= part->incomplete;
    return true;
}

const struct pg_profile *pg_sum_profiles(struct pg_arena *arena, const struct pg_profile *const *parts, size_t count,
                                         struct pg_error *err)
{
    struct pg_builder sum;
    if (!pg_builder_init(&sum, arena, err))
        return NULL;
    sum.default_metric = (uint32_t)parts[0]->default_metric;
    for (size_t i = 0; i < count; i++) {
        struct pg_arena scratch = {0};
        struct adding adding = {&sum, parts[i], PG_NEW(&scratch, uint32_t, parts[i]->symbol_count),
                                PG_NEW(&scratch, uint32_t, parts[i]->node_count)};
        bool ok = adding.symbols && adding.nodes ? add_part(&adding) : pg_fail_memory(err);
        pg_arena_release(&scratch);
        if (!ok) {
            pg_error_locate(err, parts[i]->source, 0);
            return NULL;
        }
    }
    return pg_builder_finish(&sum, parts[0]->source, parts[0]->format);
}
