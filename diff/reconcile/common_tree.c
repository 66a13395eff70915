/* Cuts the alignment down to the functions that could matter. Ties in all later steps go to the lower number, so
 * functions are numbered by name and frames level by level, and the order of the input decides nothing. */
#include "diff/reconcile/ledger.h"

#include "base/groups.h"
#include "base/sort.h"
#include "diff/names/names.h"

struct builder {
    struct pg_arena *scratch;
    struct pg_ledger *ledger;
    const struct pg_alignment *alignment;
    const struct pg_side_figures *base, *head;
    const uint32_t *tags;
    bool *needed;        /* per node, if there are tags: it or one below it is of a function that has some */
    uint32_t *symbol_of; /* per function; 0 if it has no frame */
    struct pg_common_function *functions;
    uint32_t *frame_of;
    struct pg_tree tree;
};

static struct pg_cost cost_of(const struct builder *b, uint32_t function)
{
    return (struct pg_cost){pg_size_on(b->base, function), pg_size_on(b->head, function)};
}

/* A function with half of the least share on average can just have grown by that much. One that a side lacks counts
 * from a trace of that, since several can together explain as much. */
static bool is_large(const struct builder *b, uint32_t function)
{
    const struct pg_reconcile_options *o = b->ledger->options;
    struct pg_cost cost = cost_of(b, function);
    double samples = cost.base * (double)b->alignment->sides[0].run_count +
                     cost.head * (double)b->alignment->sides[o->head].run_count;
    double share = fmin(o->tags.least_share[0], PG_NOTABLE_SHARE) * (cost.base > 0 && cost.head > 0 ? 1 : PG_TRACE);
    return samples > 0 && samples >= PG_TELLING_SAMPLES * o->sample &&
           cost.base + cost.head >= share * b->ledger->tree->total;
}

static struct pg_common_function describe(const struct builder *b, uint32_t function)
{
    const struct pg_reconcile_options *o = b->ledger->options;
    struct pg_cost cost = cost_of(b, function);
    bool added = cost.head > cost.base;
    double least = fmin(cost.base, cost.head), most = fmax(cost.base, cost.head);
    bool telling = most * (double)b->alignment->sides[added ? 0 : o->head].run_count >= PG_TELLING_SAMPLES * o->sample;
    struct pg_common_function f = {function, PG_MATCHED, telling && least < PG_TRACE * most,
                                   .unknown = b->alignment->functions[function].unknown};
    if (f.one_sided && least == 0)
        f.status = added ? PG_ADDED : PG_REMOVED;
    const struct pg_function *named = &b->alignment->functions[function];
    f.renamed = named->old_name && named->renamed_on != UINT64_MAX && named->renamed_on >> o->head % 64 & 1 &&
                2 * pg_name_likeness(named->old_name, named->name) <= 1;
    return f;
}

/* A pattern may turn on any caller, so tagged and untagged frames of a function keep all theirs. */
static bool mark_needed(struct builder *b)
{
    const struct pg_alignment *a = b->alignment;
    bool *tagged = PG_NEW(b->scratch, bool, a->function_count);
    b->needed = PG_NEW(b->scratch, bool, a->node_count);
    if (!tagged || !b->needed)
        return false;
    for (size_t n = 1; n < a->node_count; n++)
        tagged[a->nodes[n].symbol] |= b->tags[n] != 0;
    for (size_t n = a->node_count; n-- > 1;) {
        b->needed[n] |= tagged[a->nodes[n].symbol];
        b->needed[a->nodes[n].parent] |= b->needed[n];
        b->symbol_of[a->nodes[n].symbol] |= b->needed[n];
    }
    return true;
}

static int by_name(const void *left, const void *right, void *functions)
{
    const struct pg_function *named = functions;
    return pg_function_order(&named[*(const uint32_t *)left], &named[*(const uint32_t *)right]);
}

static bool name_key(const void *functions, uint32_t id, size_t level, uint64_t *key)
{
    return pg_text_key(((const struct pg_function *)functions)[id].name, level, key);
}

static bool choose_functions(struct builder *b)
{
    const struct pg_alignment *a = b->alignment;
    struct pg_common_tree *tree = b->ledger->tree;
    *tree = (struct pg_common_tree){.total = (b->base->total + b->head->total) / 2};
    for (uint32_t f = 0; isnan(b->base->total + b->head->total) && f < a->function_count; f++)
        tree->total = fmax(tree->total, (cost_of(b, f).base + cost_of(b, f).head) / 2);
    PG_VEC(uint32_t) kept = {0};
    for (uint32_t f = 0; f < a->function_count; f++)
        if ((b->symbol_of[f] || is_large(b, f)) && !PG_PUSH(b->scratch, &kept, f))
            return false;
    tree->function_count = PG_FIRST_FUNCTION + kept.count;
    tree->functions = b->functions = PG_NEW(b->ledger->arena, struct pg_common_function, tree->function_count);
    bool *lacking = PG_NEW(b->ledger->arena, bool, tree->function_count);
    bool *one_sided = PG_NEW(b->ledger->arena, bool, tree->function_count);
    b->ledger->links = (struct pg_links){b->ledger->arena, tree->function_count, lacking, .notable = one_sided};
    if (!b->functions || !lacking || !one_sided ||
        !pg_sort_ids(kept.items, kept.count, &(struct pg_order){name_key, by_name, a->functions}))
        return false;
    b->functions[PG_SYMBOL_ROOT].function = b->functions[PG_SYMBOL_SMALL].function = PG_NONE;
    for (uint32_t i = 0; i < kept.count; i++) {
        b->symbol_of[kept.items[i]] = PG_FIRST_FUNCTION + i;
        struct pg_common_function f = b->functions[PG_FIRST_FUNCTION + i] = describe(b, kept.items[i]);
        lacking[PG_FIRST_FUNCTION + i] = f.status != PG_MATCHED;
        one_sided[PG_FIRST_FUNCTION + i] = f.one_sided || f.renamed;
        b->ledger->has_one_sided |= f.one_sided || f.renamed;
    }
    return true;
}

/* Whether the node's cost counts as own cost of the frame above it, which has the symbol `above`. */
static bool joins(const struct builder *b, size_t node, uint32_t above)
{
    uint32_t function = b->alignment->nodes[node].symbol;
    enum pg_status status = b->functions[above].status;
    if (b->needed && b->needed[node])
        return false;
    return status != PG_MATCHED && pg_size_on(status == PG_ADDED ? b->base : b->head, function) == 0;
}

static bool build_tree(struct builder *b)
{
    const struct pg_alignment *a = b->alignment;
    uint32_t *above = PG_NEW(b->scratch, uint32_t, a->node_count); /* the symbol of the nearest frame */
    bool *small = PG_NEW(b->scratch, bool, a->node_count);
    if (!above || !small || !pg_tree_init(b->scratch, &b->tree))
        return false;
    for (size_t n = 1; n < a->node_count; n++) {
        uint32_t symbol = b->symbol_of[a->nodes[n].symbol], caller = above[a->nodes[n].parent];
        bool joined = joins(b, n, caller), is_frame = !joined && symbol != 0;
        small[n] = !joined && !is_frame;
        above[n] = is_frame ? symbol : caller;
        b->frame_of[n] = is_frame ? symbol : PG_NONE;
    }
    if (!pg_tree_merge(b->scratch, &b->tree, a->nodes, a->node_count, b->frame_of))
        return false;
    uint32_t *small_child = memset(above, 0, b->tree.nodes.count * sizeof *above);
    for (size_t n = 1; n < a->node_count; n++) {
        uint32_t frame = b->frame_of[n];
        if (small[n] && small_child[frame] == 0) {
            small_child[frame] = (uint32_t)b->tree.nodes.count;
            if (!PG_PUSH(b->scratch, &b->tree.nodes, (struct pg_node){frame, PG_SYMBOL_SMALL}))
                return false;
        }
        b->frame_of[n] = small[n] ? small_child[frame] : frame;
    }
    return pg_tree_seal(b->scratch, &b->tree);
}

/* The groups of `children` hold places in `by_symbol`, and so come in the order of their symbols. */
static bool order_frames(struct builder *b)
{
    struct pg_ledger *l = b->ledger;
    const struct pg_node *nodes = b->tree.nodes.items;
    size_t count = b->tree.nodes.count;
    struct pg_groups by_symbol, children;
    uint32_t *keys = PG_NEW(b->scratch, uint32_t, count), *old = PG_NEW(b->scratch, uint32_t, count);
    if (!keys || !old || !PG_RESERVE(l->arena, &l->frames, count + count / 4)) /* transfers add a few */
        return false;
    for (size_t f = 1; f < count; f++)
        keys[f] = nodes[f].symbol;
    if (!pg_groups_of(b->scratch, keys, count, l->tree->function_count, &by_symbol))
        return false;
    for (size_t place = 0; place < count; place++)
        keys[place] = nodes[by_symbol.ids[place]].parent;
    if (!pg_groups_of(b->scratch, keys, count, count, &children))
        return false;
    l->frames.items[l->frames.count++] = (struct pg_node){PG_NONE, PG_SYMBOL_ROOT};
    for (uint32_t f = 0; f < count; f++) {
        keys[old[f]] = f;
        PG_FOR_GROUP (place, &children, old[f]) {
            old[l->frames.count] = by_symbol.ids[*place];
            l->frames.items[l->frames.count++] = (struct pg_node){f, nodes[by_symbol.ids[*place]].symbol};
        }
    }
    for (size_t n = 0; n < b->alignment->node_count; n++)
        b->frame_of[n] = keys[b->frame_of[n]];
    return true;
}

static bool tag_frames(struct builder *b)
{
    struct pg_ledger *l = b->ledger;
    size_t count = l->tree->measured_count = l->frames.count;
    if (!PG_RESERVE(l->arena, &l->tags, l->frames.capacity))
        return false;
    memset(l->tags.items, 0, (l->tags.count = count) * sizeof *l->tags.items);
    for (size_t n = 1; b->tags && n < b->alignment->node_count; n++)
        if (b->tags[n] != 0)
            l->tags.items[b->frame_of[n]] = b->tags[n];
    l->tree->frame_of = b->frame_of;
    return true;
}

struct pg_ledger *pg_open_ledger(struct pg_arena *arena, const struct pg_figures *figures,
                                 const struct pg_reconcile_options *options, struct pg_common_tree *tree)
{
    struct pg_ledger *l = PG_NEW(arena, struct pg_ledger, 1);
    if (!l)
        return NULL;
    *l = (struct pg_ledger){.arena = arena, .figures = figures, .options = options, .tree = tree};
    struct pg_arena scratch = {0};
    struct builder b = {.scratch = &scratch,
                        .ledger = l,
                        .alignment = figures->alignment,
                        .base = &figures->sides[0],
                        .head = &figures->sides[l->options->head],
                        .tags = l->options->tags.of_node,
                        .symbol_of = PG_NEW(&scratch, uint32_t, figures->alignment->function_count),
                        .frame_of = PG_NEW(l->arena, uint32_t, figures->alignment->node_count)};
    bool ok = b.symbol_of && b.frame_of && (!b.tags || mark_needed(&b)) && choose_functions(&b) && build_tree(&b) &&
              order_frames(&b) && tag_frames(&b);
    pg_arena_release(&scratch);
    return ok ? l : NULL;
}
