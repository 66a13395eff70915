/* Numbers the short paths that recur all over a tree, so that its nodes can be summed by them again and again without a
 * search. A *link* is a symbol (link s is symbol s), a *call* from one symbol to another, or a *chain* of two calls.
 *
 * There are nearly as many chains as nodes, so only those get a number that have a *shortcut*, a call that skips their
 * middle, or that start at a caller of a notable symbol. */
#ifndef PG_MODEL_LINKS_H
#define PG_MODEL_LINKS_H

#include "model/tree.h"

struct pg_link {
    uint32_t from, callee;        /* a link and a symbol; PG_NONE for a symbol */
    uint32_t node;                /* the first that ends in it */
    uint32_t last_call, shortcut; /* of a chain: its second call, and its shortcut or PG_NONE */
};

/* Those that end in a node's symbol. */
struct pg_node_links {
    uint32_t call;    /* from its parent's */
    uint32_t context; /* from its nearest caller's; see pg_links_caller */
    uint32_t chain;   /* from its parent's context; 0 if it has no number */
};

/* Set the first four and zero the rest. Whatever fails for lack of memory sets arena->failed. */
struct pg_links {
    struct pg_arena *arena;
    size_t symbol_count; /* the root has symbol 0 */
    const bool *skipped; /* per symbol: it is no node's context */
    const bool *notable; /* likewise */
    bool *watched;       /* likewise: it calls a notable one */
    PG_VEC(struct pg_link) all;
    PG_VEC(struct pg_node_links) of; /* per node */
    struct pg_idmap calls, chains;
    size_t known; /* links, when the chains were last sought */
};

/* Links the nodes that were added since the last time. */
bool pg_links_extend(struct pg_links *links, const struct pg_node *nodes, size_t count);

/* Finds or adds the call from `caller` to the node's symbol. Gives link 0 when memory runs out. */
uint32_t pg_links_call(struct pg_links *links, uint32_t caller, const struct pg_node *nodes, uint32_t node);

void pg_links_release(struct pg_links *links);

/* The nearest node above this one that is not skipped. */
static inline uint32_t pg_links_caller(const struct pg_links *links, const struct pg_node *nodes, uint32_t node)
{
    do
        node = nodes[node].parent;
    while (links->skipped[nodes[node].symbol]);
    return node;
}

/* PG_NONE if there is none, or `from` is PG_NONE. With no callee it is `from` itself. */
static inline uint32_t pg_links_find(const struct pg_links *links, uint32_t from, uint32_t callee)
{
    if (from == PG_NONE || callee == PG_NONE)
        return from;
    return pg_idmap_get(from < links->symbol_count ? &links->calls : &links->chains, pg_pair_key(from, callee));
}

#endif
