#include "model/links.h"

#include "base/minmax.h"

static inline uint32_t add_link(struct pg_links *links, struct pg_link link)
{
    struct pg_idmap *ids = link.from < links->symbol_count ? &links->calls : &links->chains;
    uint32_t id = pg_idmap_intern(links->arena, ids, pg_pair_key(link.from, link.callee), (uint32_t)links->all.count);
    return id < links->all.count || (id != PG_NONE && PG_PUSH(links->arena, &links->all, link)) ? id : 0;
}

uint32_t pg_links_call(struct pg_links *links, uint32_t caller, const struct pg_node *nodes, uint32_t node)
{
    return add_link(links, (struct pg_link){caller, nodes[node].symbol, node, PG_NONE, PG_NONE});
}

/* Flags the ends of the calls that are new since the last time: only a chain between two of them can have gained a
 * shortcut. A caller that is watched from now on needs all its chains, whatever their callee. */
static void flag_new_calls(struct pg_links *links, bool *callers, bool *callees)
{
    bool all = false;
    for (size_t id = pg_max(links->known, links->symbol_count); id < links->all.count; id++) {
        struct pg_link call = links->all.items[id];
        all |= links->notable[call.callee] && !links->watched[call.from];
        links->watched[call.from] |= links->notable[call.callee];
        callers[call.from] = callees[call.callee] = true;
    }
    if (all)
        memset(callees, true, links->symbol_count * sizeof *callees);
}

/* The symbol that the node's chain starts at; PG_NONE just below the root. */
static uint32_t chain_start(const struct pg_links *links, struct pg_node node)
{
    return links->all.items[links->of.items[node.parent].context].from;
}

static void link_chain(struct pg_links *links, const struct pg_node *nodes, uint32_t node, uint32_t caller)
{
    struct pg_node_links *of = links->of.items;
    struct pg_link chain = {of[nodes[node].parent].context, nodes[node].symbol, node, of[node].call,
                            pg_idmap_get(&links->calls, pg_pair_key(caller, nodes[node].symbol))};
    if ((chain.shortcut != PG_NONE || links->watched[caller]) && (of[node].chain = add_link(links, chain)) != 0)
        links->all.items[of[node].chain].shortcut = chain.shortcut;
}

static bool link_chains(struct pg_links *links, const struct pg_node *nodes, size_t first_new)
{
    bool *callers = pg_arena_resize(links->arena, NULL, 2 * links->symbol_count, sizeof *callers);
    if (!callers)
        return false;
    bool *callees = (bool *)memset(callers, 0, 2 * links->symbol_count * sizeof *callers) + links->symbol_count;
    flag_new_calls(links, callers, callees);
    for (uint32_t n = 1; n < links->of.count; n++) {
        if (n < first_new && !callees[nodes[n].symbol])
            continue;
        uint32_t caller = chain_start(links, nodes[n]);
        struct pg_node later = nodes[pg_min(n + PG_FETCH_AHEAD, links->of.count - 1)];
        if (n >= first_new)
            pg_idmap_fetch(&links->calls, pg_pair_key(chain_start(links, later), later.symbol));
        if (caller != PG_NONE && (n >= first_new || callers[caller]))
            link_chain(links, nodes, n, caller);
    }
    pg_arena_free(links->arena, callers);
    links->known = links->all.count;
    return true;
}

bool pg_links_extend(struct pg_links *links, const struct pg_node *nodes, size_t count)
{
    if (count == links->of.count && links->known == links->all.count)
        return true;
    while (links->all.count < links->symbol_count)
        if (!PG_PUSH(links->arena, &links->all, (struct pg_link){PG_NONE, PG_NONE, PG_ROOT, PG_NONE, PG_NONE}))
            return false;
    links->watched = links->watched ? links->watched : PG_NEW(links->arena, bool, links->symbol_count);
    if (!links->watched || !PG_RESERVE(links->arena, &links->of, links->of.count > 0 ? count : count + count / 4))
        return false;
    struct pg_node_links *of = links->of.items;
    size_t first = pg_max(links->of.count, 1);
    of[PG_ROOT] = (struct pg_node_links){0};
    for (uint32_t n = (uint32_t)first; n < count; n++) {
        struct pg_node later = nodes[pg_min(n + PG_FETCH_AHEAD, count - 1)];
        pg_idmap_fetch(&links->calls, pg_pair_key(nodes[later.parent].symbol, later.symbol));
        uint32_t caller = pg_links_caller(links, nodes, n);
        uint32_t call = pg_links_call(links, nodes[nodes[n].parent].symbol, nodes, n);
        of[n] = (struct pg_node_links){
            call, caller == nodes[n].parent ? call : pg_links_call(links, nodes[caller].symbol, nodes, n), 0};
    }
    links->of.count = count;
    return !links->arena->failed && link_chains(links, nodes, first) && !links->arena->failed;
}

void pg_links_release(struct pg_links *links)
{
    pg_arena_free(links->arena, links->all.items);
    pg_arena_free(links->arena, links->of.items);
    pg_arena_free(links->arena, links->calls.slots);
    pg_arena_free(links->arena, links->chains.slots);
}
