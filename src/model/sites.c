/* The part of builder.h that takes costs by place within a function. */
#include "base/bounds.h"
#include "base/minmax.h"
#include "model/builder.h"

uint32_t pg_builder_site(struct pg_builder *b, struct pg_site site)
{
    if (site.symbol == PG_NONE)
        return PG_NONE;
    uint64_t fields[] = {pg_pair_key(site.symbol, site.line), (uintptr_t)site.file, 0, 0};
    if (site.address) {
        fields[2] = site.address->address;
        fields[3] = site.address->depth;
    }
    uint64_t key = pg_hash(fields, sizeof fields, 0);
    uint32_t id = pg_idmap_get(&b->site_ids, key);
    if (id != PG_NONE)
        return id;
    id = (uint32_t)b->sites.count;
    struct pg_address *copy = site.address ? PG_NEW(b->arena, struct pg_address, 1) : NULL;
    if (copy) {
        *copy = *site.address;
        site.address = copy;
    }
    if ((copy || !site.address) && PG_PUSH(b->arena, &b->sites, site) &&
        PG_PUSH(b->arena, &b->site_symbols, site.symbol) && pg_idmap_put(b->arena, &b->site_ids, key, id))
        return id;
    (void)pg_fail_memory(b->err);
    return PG_NONE;
}

uint32_t pg_builder_line(struct pg_builder *b, uint32_t symbol, uint64_t line)
{
    if (symbol == PG_NONE)
        return PG_NONE;
    const char *file = line > 0 && line <= UINT32_MAX ? b->symbols.items[symbol].file : NULL;
    return pg_builder_site(b, (struct pg_site){.symbol = symbol, .line = file ? (uint32_t)line : 0, .file = file});
}

static struct pg_site_cost *costs_of(struct pg_builder *b, uint32_t metric)
{
    struct pg_site_costs *costs = &b->values.items[metric].sites;
    if (!PG_RESERVE(b->arena, costs, b->sites.count + 1)) {
        (void)pg_fail_memory(b->err);
        return NULL;
    }
    while (costs->count < b->sites.count)
        costs->items[costs->count++] = (struct pg_site_cost){0};
    return costs->items;
}

bool pg_builder_add_site(struct pg_builder *b, uint32_t site, uint32_t metric, struct pg_site_cost cost)
{
    struct pg_site_cost *costs = site == PG_NONE || metric == PG_NONE ? NULL : costs_of(b, metric);
    if (!costs)
        return false;
    costs[site].self += cost.self;
    costs[site].calls += cost.calls;
    return true;
}

bool pg_builder_enter_frames(struct pg_builder *b, const uint32_t *symbols, const uint32_t *sites, size_t count)
{
    count = pg_min(count, PG_MAX_SITE_DEPTH);
    if (!PG_RESERVE(b->arena, &b->last_stack, b->symbols.count + 1) || !PG_RESERVE(b->arena, &b->stack, count + 1))
        return pg_fail_memory(b->err);
    while (b->last_stack.count < b->symbols.count)
        b->last_stack.items[b->last_stack.count++] = 0;
    uint32_t number = ++b->stack_number, *last = b->last_stack.items, *kept = b->stack.items;
    for (size_t i = 0; i < count; i++) {
        if (sites[i] == PG_NONE)
            continue;
        uint32_t symbol = symbols[i];
        *kept = sites[i];
        kept += last[symbol] != number;
        last[symbol] = number;
    }
    b->stack.count = (size_t)(kept - b->stack.items);
    b->stack_has_leaf = count > 0 && sites[0] != PG_NONE;
    return true;
}

bool pg_builder_enter_sites(struct pg_builder *b, const uint32_t *sites, size_t count)
{
    uint32_t symbols[PG_MAX_SITE_DEPTH];
    for (size_t i = 0; i < pg_min(count, PG_MAX_SITE_DEPTH); i++)
        symbols[i] = sites[i] == PG_NONE ? PG_NONE : b->site_symbols.items[sites[i]];
    return pg_builder_enter_frames(b, symbols, sites, count);
}

bool pg_builder_add_to_sites(struct pg_builder *b, uint32_t metric, double value)
{
    if (b->stack.count == 0 || value == 0)
        return true;
    struct pg_site_cost *costs = metric == PG_NONE ? NULL : costs_of(b, metric);
    if (!costs)
        return false;
    if (b->stack_has_leaf)
        costs[b->stack.items[0]].self += value;
    for (size_t i = b->stack_has_leaf; i < b->stack.count; i++)
        costs[b->stack.items[i]].calls += value;
    return true;
}

void pg_builder_borrow_sites(struct pg_builder *b, uint32_t metric, uint32_t lender)
{
    b->values.items[metric].site_lender = lender + 1;
}

bool pg_builder_finish_sites(struct pg_builder *b, struct pg_profile *profile, struct pg_values *values)
{
    for (uint32_t m = 0; m < b->metrics.count; m++) {
        if (b->values.items[m].sites.count == 0 || !(values[m].total > 0))
            continue;
        struct pg_site_cost *costs = costs_of(b, m);
        if (!costs)
            return false;
        for (size_t s = 0; s < b->sites.count; s++)
            costs[s] = (struct pg_site_cost){costs[s].self / values[m].total, costs[s].calls / values[m].total};
        values[m].site_shares = costs;
    }
    for (size_t m = 0; m < b->metrics.count; m++)
        if (b->values.items[m].site_lender > 0)
            values[m].site_shares = values[b->values.items[m].site_lender - 1].site_shares;
    pg_arena_free(b->arena, b->site_ids.slots);
    pg_arena_free(b->arena, b->site_symbols.items);
    pg_arena_free(b->arena, b->last_stack.items);
    profile->sites = b->sites.items;
    profile->site_count = b->sites.count;
    return true;
}
