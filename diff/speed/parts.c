/* One edit should cost one vote. So the parts are whole branches, as near the root as they can be, each named by the
 * function at its top. Functions whose own code may have changed are taken out of them. */
#include "diff/speed/parts.h"

#include <math.h>

/* What is known of one function, as the name of a branch and for its own code. Sizes are shares of the total. */
struct name {
    double branch, rest; /* the branch's size, and what is left of it */
    double vote;         /* that its own code brings from its branches */
};

/* A node that has a cost of its own. */
struct share {
    uint32_t node, function;
    double size; /* on average */
};

struct pg_branches {
    const struct pg_figures *figures;
    const struct pg_side_figures *sides[2];
    size_t head;
    struct pg_design design;
    const struct pg_alignment *alignment;
    PG_VEC(struct share) shares;
    struct name *names;               /* per function; NULL if self values are unknown */
    uint32_t *own_part, *branch_part; /* likewise; the former is 0 unless its own code is taken out */
    uint32_t *top;                    /* per node: the function that names its branch */
    double least_share;               /* of a part that votes */
    bool enough;
};

static double own_share(const struct pg_branches *c, uint32_t f)
{
    return (c->sides[0]->function_self[f] / c->sides[0]->total + c->sides[1]->function_self[f] / c->sides[1]->total) /
           2;
}

static double vote_for(const struct pg_branches *c, double share)
{
    return share < c->least_share ? 0 : fmin(share / PG_NOTABLE_SHARE, 1);
}

/* Says whether there are several votes, and no branch is nearly all. A function that ends nearly every stack, such as
 * an interpreter's loop, counts as its caller's own code. `trunk` marks the nodes above the branches, and `large` their
 * functions. */
static bool cut_branches(struct pg_branches *c, double largest, bool *trunk, bool *large)
{
    const struct pg_node *nodes = c->alignment->nodes;
    memset(trunk, 0, c->alignment->node_count * sizeof *trunk);
    memset(c->names, 0, c->alignment->function_count * sizeof *c->names);
    for (size_t f = 0; f < c->alignment->function_count; f++)
        large[f] = pg_size_on(c->sides[0], f) > largest * c->sides[0]->total &&
                   pg_size_on(c->sides[1], f) > largest * c->sides[1]->total;
    for (size_t n = c->alignment->node_count; n-- > 1;) {
        trunk[n] |= large[nodes[n].symbol];
        trunk[nodes[n].parent] |= trunk[n];
    }
    for (size_t n = 1; n < c->alignment->node_count; n++) {
        uint32_t parent = nodes[n].parent;
        bool starts = parent == PG_ROOT || (trunk[parent] && own_share(c, nodes[n].symbol) <= PG_NEARLY_ALL);
        c->top[n] = starts ? nodes[n].symbol : c->top[parent];
    }
    for (size_t i = 0; i < c->shares.count; i++)
        c->names[c->top[c->shares.items[i].node]].branch += c->shares.items[i].size;
    double votes = 0, most = 0;
    for (size_t f = 0; f < c->alignment->function_count; f++) {
        votes += vote_for(c, c->names[f].branch);
        most = fmax(most, c->names[f].branch);
    }
    return votes >= PG_LEAST_VOTERS && most <= PG_NEARLY_ALL;
}

/* Part 0 takes all that is too small to vote. A function that many branches call still has at most one vote. */
static bool number_parts(struct pg_arena *arena, struct pg_branches *c, const bool *apart, struct pg_parts *parts)
{
    const struct pg_alignment *a = c->alignment;
    for (uint32_t f = 0; f < a->function_count; f++) {
        double share = own_share(c, f);
        bool notable = share >= fmax(PG_NOTABLE_SHARE, c->least_share) && share <= PG_NEARLY_ALL;
        c->names[f] = (struct name){.branch = c->names[f].branch};
        c->own_part[f] = notable && (!apart || apart[f]);
    }
    for (size_t i = 0; i < c->shares.count; i++) {
        struct share share = c->shares.items[i];
        struct name *top = &c->names[c->top[share.node]];
        if (c->own_part[share.function])
            c->names[share.function].vote += vote_for(c, top->branch) * share.size / top->branch;
        else
            top->rest += share.size;
    }
    PG_VEC(struct pg_part) list = {0};
    bool ok = PG_PUSH(arena, &list, (struct pg_part){0, PG_NONE});
    for (uint32_t f = 0; ok && f < a->function_count; f++) {
        struct name *name = &c->names[f];
        c->branch_part[f] = name->rest >= c->least_share ? (uint32_t)list.count : 0;
        ok = !c->branch_part[f] ||
             PG_PUSH(arena, &list, (struct pg_part){vote_for(c, name->branch) * name->rest / name->branch, PG_NONE});
        c->own_part[f] = c->own_part[f] ? (uint32_t)list.count : 0;
        ok = ok && (!c->own_part[f] || PG_PUSH(arena, &list, (struct pg_part){fmin(name->vote, 1), f}));
    }
    for (size_t i = 0; i < list.count; i++)
        parts->votes += list.items[i].vote;
    parts->of = list.items;
    parts->count = list.count;
    return ok;
}

static uint32_t part_of(const struct pg_branches *c, uint32_t node)
{
    if (node == PG_ROOT)
        return 0;
    uint32_t own = c->own_part[c->alignment->nodes[node].symbol];
    return own ? own : c->branch_part[c->top[node]];
}

static bool fill_rows(struct pg_arena *arena, const struct pg_branches *c, struct pg_parts *parts)
{
    size_t width = pg_design_width(c->design);
    struct pg_placed_runs runs;
    double *rows = PG_NEW(arena, double, parts->count *width);
    if (!rows || !pg_place_runs(arena, c->figures, c->head, c->design.days, &runs))
        return false;
    for (const struct pg_placed_run *r = runs.items; r < runs.items + runs.count; r++)
        for (size_t s = 0; r->self && s < r->run->profile->stack_count; s++)
            if (r->run->stacks[s] != PG_NONE)
                rows[part_of(c, r->run->stacks[s]) * width + r->place] += r->self[s] * r->weight;
    parts->rows = rows;
    return true;
}

/* For now, `top` holds each node's place among the shares, plus 1. */
static bool add_shares(struct pg_arena *arena, struct pg_branches *c, size_t side)
{
    const struct pg_aligned_side *runs = &c->alignment->sides[side];
    for (size_t r = 0; r < runs->run_count; r++) {
        const double *self = pg_run_self(runs->runs[r].profile, c->figures->metric.name);
        double scale =
            c->figures->sides[side].run_scales[r] / c->figures->sides[side].total / (double)runs->run_count / 2;
        for (size_t s = 0; s < runs->runs[r].profile->stack_count; s++) {
            uint32_t node = runs->runs[r].stacks[s];
            if (node == PG_NONE || node == PG_ROOT || self[s] == 0)
                continue;
            if (!c->top[node] && !PG_PUSH(arena, &c->shares, (struct share){node, c->alignment->nodes[node].symbol, 0}))
                return false;
            c->top[node] = c->top[node] ? c->top[node] : (uint32_t)c->shares.count;
            c->shares.items[c->top[node] - 1].size += self[s] * scale;
        }
    }
    return true;
}

struct pg_branches *pg_branches_of(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                                   const struct pg_setup *setup)
{
    const struct pg_alignment *a = figures->alignment;
    double totals[] = {figures->sides[0].total, figures->sides[head].total};
    struct pg_branches *c = PG_NEW(arena, struct pg_branches, 1);
    if (!c || !(totals[0] > 0 && totals[1] > 0))
        return c;
    double sample = setup->counted ? 2 * setup->quantum / (totals[0] + totals[1]) : 0;
    *c = (struct pg_branches){
        figures, {&figures->sides[0], &figures->sides[head]},
        head,    setup->design,
        a,       .least_share = fmax(PG_TELLING_SAMPLES * sample, PG_NOTABLE_SHARE * PG_NOTABLE_SHARE)};
    c->names = PG_NEW(arena, struct name, a->function_count);
    c->own_part = PG_NEW(arena, uint32_t, a->function_count);
    c->branch_part = PG_NEW(arena, uint32_t, a->function_count);
    c->top = PG_NEW(arena, uint32_t, a->node_count);
    bool *trunk = PG_NEW(arena, bool, a->node_count), *large = PG_NEW(arena, bool, a->function_count);
    if (arena->failed || !add_shares(arena, c, 0) || !add_shares(arena, c, head))
        return NULL;
    for (int halved = 0; !c->enough && ldexp(1 - PG_STILL_PART, -halved) > PG_TRACE; halved++)
        c->enough = cut_branches(c, ldexp(1 - PG_STILL_PART, -halved), trunk, large);
    return c;
}

bool pg_parts_of(struct pg_arena *arena, struct pg_branches *branches, const bool *apart, struct pg_parts *parts)
{
    *parts = (struct pg_parts){.enough = branches->enough};
    return !branches->names || (number_parts(arena, branches, apart, parts) && fill_rows(arena, branches, parts));
}
