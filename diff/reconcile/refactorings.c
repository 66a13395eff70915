/* Reads the labels off the transfers. */
#include "diff/reconcile/reconcile.h"

#include <math.h>

/* The heaviest of some functions. */
struct pick {
    uint32_t function;
    double cost;
};

struct account {
    double own, moved;
    struct pick caller, callee, counterpart;
};

struct list {
    struct pg_refactoring *items;
    size_t count, capacity;
};

static void offer(struct pick *pick, uint32_t function, double cost)
{
    if (cost > pick->cost)
        *pick = (struct pick){function, cost};
}

/* Per function of the alignment. NULL when memory runs out. */
static const struct account *draw_up_accounts(struct pg_arena *scratch, const struct pg_common_tree *tree,
                                              size_t function_count)
{
    struct account *accounts = PG_NEW(scratch, struct account, function_count);
    double *below = PG_NEW(scratch, double, tree->measured_count);
    if (!accounts || !below)
        return NULL;
    for (size_t f = tree->measured_count; f-- > 1;) {
        struct pg_node frame = tree->frames[f];
        uint32_t function = tree->functions[frame.symbol].function;
        uint32_t caller = tree->functions[tree->frames[frame.parent].symbol].function;
        double own = tree->own[f].base + tree->own[f].head, inclusive = own + below[f];
        below[frame.parent] += inclusive;
        if (function == PG_NONE)
            continue;
        accounts[function].own += own;
        offer(&accounts[function].caller, caller, inclusive);
        if (caller != PG_NONE)
            offer(&accounts[caller].callee, function, inclusive);
    }
    for (size_t i = 0; i < 2 * tree->transfer_count; i++) {
        const struct pg_transfer *t = &tree->transfers[i / 2];
        uint32_t function = i % 2 ? t->source : t->target;
        if (function != PG_NONE) {
            accounts[function].moved += t->amount;
            offer(&accounts[function].counterpart, i % 2 ? t->target : t->source, t->amount);
        }
    }
    return accounts;
}

static struct pg_refactoring label(const struct pg_common_function *f, const struct account *account, double cost)
{
    bool added = f->status == PG_ADDED;
    if (2 * account->moved < cost)
        return (struct pg_refactoring){added ? PG_REFACTOR_NEW : PG_REFACTOR_REMOVED, f->function,
                                       account->caller.cost > 0 ? account->caller.function : PG_NONE, cost};
    if (added && account->own <= (1 - PG_NEARLY_ALL) * cost && account->callee.cost > 0)
        return (struct pg_refactoring){PG_REFACTOR_WRAPPER, f->function, account->callee.function, cost};
    return (struct pg_refactoring){added ? PG_REFACTOR_OUTLINED : PG_REFACTOR_INLINED, f->function,
                                   account->counterpart.function, cost};
}

static bool list_one_sided(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                           const struct pg_common_tree *tree, struct list *list)
{
    struct pg_arena scratch = {0};
    const struct account *accounts = NULL;
    bool ok = true;
    for (const struct pg_common_function *f = tree->functions; ok && f < tree->functions + tree->function_count; f++) {
        double cost =
            f->status == PG_MATCHED ? 0 : pg_size_on(&figures->sides[f->status == PG_ADDED ? head : 0], f->function);
        if (cost == 0 || 2 * cost < PG_NOTABLE_SHARE * tree->total)
            continue;
        accounts = accounts ? accounts : draw_up_accounts(&scratch, tree, figures->alignment->function_count);
        bool has_frame = accounts && accounts[f->function].caller.cost > 0;
        ok = accounts && (!has_frame || PG_PUSH(arena, list, label(f, &accounts[f->function], cost)));
    }
    pg_arena_release(&scratch);
    return ok;
}

/* When most functions moved, it is the binary or the source tree that has a new name. */
static bool list_renamed(struct pg_arena *arena, const struct pg_figures *figures, size_t head, double total,
                         struct list *list)
{
    const struct pg_alignment *alignment = figures->alignment;
    size_t moved = 0;
    for (const struct pg_function *f = alignment->functions; f < alignment->functions + alignment->function_count; f++)
        moved += f->old_name && strcmp(f->old_name, f->name) == 0;
    for (uint32_t id = 0; id < alignment->function_count; id++) {
        const struct pg_function *f = &alignment->functions[id];
        if (!f->old_name || !(f->renamed_on >> head % 64 & 1) || !figures->sides[0].present[id] ||
            !figures->sides[head].present[id])
            continue;
        bool renamed = strcmp(f->old_name, f->name) != 0;
        struct pg_refactoring r = {renamed ? PG_REFACTOR_RENAMED : PG_REFACTOR_MOVED, id, PG_NONE,
                                   pg_size_on(&figures->sides[head], id)};
        bool telling =
            r.cost >= PG_TRACE * PG_NOTABLE_SHARE * total && (moved < 3 || moved * 2 <= alignment->function_count);
        if ((renamed || telling) && !PG_PUSH(arena, list, r))
            return false;
    }
    return true;
}

static int costliest_first(const void *left, const void *right, void *functions)
{
    const struct pg_refactoring *a = left, *b = right;
    const struct pg_function *named = functions;
    return a->cost != b->cost ? (a->cost > b->cost ? -1 : 1)
                              : pg_function_order(&named[a->function], &named[b->function]);
}

bool pg_refactorings_of(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                        const struct pg_common_tree *tree, const struct pg_refactoring **items, size_t *count)
{
    struct list list = {0};
    if (!list_one_sided(arena, figures, head, tree, &list) || !list_renamed(arena, figures, head, tree->total, &list))
        return false;
    pg_sort_with(list.items, list.count, sizeof *list.items, costliest_first, figures->alignment->functions);
    *items = list.items;
    *count = list.count;
    return true;
}
