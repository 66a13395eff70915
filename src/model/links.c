#include "model/links.h"

#include "base/minmax.h"

static inline uint32_t add_link(struct pg_links *links, struct pg_link link)
{
    struct pg_idmap *ids = link.from < links->symbol_count ? &links->calls : &links->chains;
    uint32_t id = pg_idmap_intern(links->arena, ids, pg_pair_key(link.from, link.callee), (uint32_t)links->all.count);
    return id < links->all.count || (id != PG_NONE && PG_PUSH(links->arena, &links->all, link)) ? id : 0;
}

uint32_t pg_links_call(struct pg_links *links, uint32_t caller, uint32_t callee)
{
    return add_link(links, (struct pg_link){caller, callee, PG_NONE});
}

/* In two passes, so that the chains can be fetched ahead. */
bool pg_links_extend(struct pg_links *links, const struct pg_node *nodes, size_t count)
{
    while (links->all.count < links->symbol_count)
        if (!PG_PUSH(links->arena, &links->all, (struct pg_link){PG_NONE, PG_NONE, PG_NONE}))
            return false;
    if (!PG_RESERVE(links->arena, &links->of, count))
        return false;
    struct pg_node_links *of = links->of.items;
    size_t first = pg_max(links->of.count, 1);
    of[PG_ROOT] = (struct pg_node_links){0};
    for (uint32_t n = (uint32_t)first; n < count; n++) {
        uint32_t caller = pg_links_caller(links, nodes, n);
        of[n].call = of[n].context = pg_links_call(links, nodes[nodes[n].parent].symbol, nodes[n].symbol);
        if (caller != nodes[n].parent)
            of[n].context = pg_links_call(links, nodes[caller].symbol, nodes[n].symbol);
    }
    for (size_t n = first; n < count; n++) {
        struct pg_node later = nodes[pg_min(n + PG_FETCH_AHEAD, count - 1)];
        pg_idmap_fetch(&links->chains, pg_pair_key(of[later.parent].context, later.symbol));
        of[n].chain = add_link(links, (struct pg_link){of[nodes[n].parent].context, nodes[n].symbol, of[n].call});
    }
    links->of.count = count;
    return !links->arena->failed;
}

uint32_t pg_links_shortcut(const struct pg_links *links, uint32_t link)
{
    const struct pg_link *all = links->all.items, *later = &all[pg_min(link + PG_FETCH_AHEAD, links->all.count - 1)];
    pg_idmap_fetch(&links->calls, pg_pair_key(all[later->from].from, later->callee));
    return pg_links_find(links, all[all[link].from].from, all[link].callee);
}

void pg_links_release(struct pg_links *links)
{
    pg_arena_free(links->arena, links->all.items);
    pg_arena_free(links->arena, links->of.items);
    pg_arena_free(links->arena, links->calls.slots);
    pg_arena_free(links->arena, links->chains.slots);
}
