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

/* A chain that had no shortcut can have one only if its first caller has a new link. */
static bool find_shortcuts(struct pg_links *links)
{
    struct pg_link *all = links->all.items;
    bool *has_new = pg_arena_resize(links->arena, NULL, links->symbol_count, sizeof *has_new);
    if (!has_new)
        return false;
    memset(has_new, 0, links->symbol_count * sizeof *has_new);
    for (size_t id = pg_max(links->known, links->symbol_count); id < links->all.count; id++)
        if (all[id].last_call == PG_NONE)
            has_new[all[id].from] = true;
    for (size_t id = links->symbol_count; id < links->all.count; id++) {
        uint32_t caller = all[all[id].from].from;
        if (caller != PG_NONE && (id >= links->known || has_new[caller]))
            all[id].shortcut = pg_idmap_get(&links->calls, pg_pair_key(caller, all[id].callee));
    }
    pg_arena_free(links->arena, has_new);
    links->known = links->all.count;
    return true;
}

/* In two passes, so that the chains can be fetched ahead. */
bool pg_links_extend(struct pg_links *links, const struct pg_node *nodes, size_t count)
{
    while (links->all.count < links->symbol_count)
        if (!PG_PUSH(links->arena, &links->all, (struct pg_link){PG_NONE, PG_NONE, PG_ROOT, PG_NONE, PG_NONE}))
            return false;
    if (!PG_RESERVE(links->arena, &links->of, links->of.count > 0 ? count : count + count / 4) ||
        !PG_RESERVE(links->arena, &links->all, count) || !pg_idmap_reserve(links->arena, &links->chains, count / 2))
        return false;
    struct pg_node_links *of = links->of.items;
    size_t first = pg_max(links->of.count, 1);
    of[PG_ROOT] = (struct pg_node_links){0};
    for (uint32_t n = (uint32_t)first; n < count; n++) {
        uint32_t caller = pg_links_caller(links, nodes, n);
        of[n].call = of[n].context = pg_links_call(links, nodes[nodes[n].parent].symbol, nodes, n);
        if (caller != nodes[n].parent)
            of[n].context = pg_links_call(links, nodes[caller].symbol, nodes, n);
    }
    for (uint32_t n = (uint32_t)first; n < count; n++) {
        struct pg_node later = nodes[pg_min(n + PG_FETCH_AHEAD, count - 1)];
        pg_idmap_fetch(&links->chains, pg_pair_key(of[later.parent].context, later.symbol));
        of[n].chain =
            add_link(links, (struct pg_link){of[nodes[n].parent].context, nodes[n].symbol, n, of[n].call, PG_NONE});
    }
    links->of.count = count;
    return !links->arena->failed && (links->known == links->all.count || find_shortcuts(links));
}

void pg_links_release(struct pg_links *links)
{
    pg_arena_free(links->arena, links->all.items);
    pg_arena_free(links->arena, links->of.items);
    pg_arena_free(links->arena, links->calls.slots);
    pg_arena_free(links->arena, links->chains.slots);
}
