/* A common tree while transfers are being entered in it. Private to diff/reconcile. */
#ifndef PG_DIFF_RECONCILE_LEDGER_H
#define PG_DIFF_RECONCILE_LEDGER_H

#include "diff/reconcile/reconcile.h"
#include "model/links.h"

#include <math.h>

/* Frames are only ever added. Whatever fails for lack of memory sets arena->failed. */
struct pg_ledger {
    struct pg_arena *arena;
    const struct pg_figures *figures;
    const struct pg_reconcile_options *options;
    struct pg_common_tree *tree; /* gets what follows in the end */
    PG_VEC(struct pg_node) frames;
    PG_VEC(uint32_t) tags;
    struct pg_idmap children; /* the frames that transfers made, by parent and symbol; the others are in that order */
    uint32_t *own_to, *frame_to;
    PG_VEC(struct pg_cost) costs; /* room for pg_frame_costs */
    PG_VEC(struct pg_transfer) transfers;
    struct pg_links links;         /* of the frames, skipping functions that one side lacks; each search extends them */
    struct pg_outermost outermost; /* likewise */
    struct pg_idmap inlined; /* by caller and callee: a good part of the callee went into the caller, or out of it */
    bool *began_one_sided;   /* per measured frame: its inclusive cost was so, as measured */
    double *own;             /* per symbol, as measured on both sides */
    bool has_one_sided;      /* or a function that was renamed */
    bool strict;             /* only transfers that leave no remainder are made for now */
    bool waiting;            /* another was passed over for that reason */
};

/* A smaller transfer is made, but is not worth another search. Four of them could just cross the lowest limit. */
static inline double pg_least_notable(const struct pg_ledger *l)
{
    return l->options->tags.least_share[0] * l->tree->total / 4;
}

static inline double pg_change_of(struct pg_cost cost)
{
    return cost.head - cost.base;
}

static inline void pg_add_cost(struct pg_cost *sum, struct pg_cost cost, double times)
{
    sum->base += cost.base * times;
    sum->head += cost.head * times;
}

static inline bool pg_is_clear_change(const struct pg_ledger *l, struct pg_cost cost)
{
    return pg_is_clear(&l->options->noise, cost.base, cost.head);
}

static inline bool pg_is_one_sided(const struct pg_ledger *l, struct pg_cost cost)
{
    return pg_is_clear_change(l, cost) && (cost.base < PG_TRACE * cost.head || cost.head < PG_TRACE * cost.base);
}

static inline bool pg_are_opposite(struct pg_cost a, struct pg_cost b)
{
    return pg_change_of(a) * pg_change_of(b) < 0;
}

/* Whether the evidence says that cost went from one to the other: the larger change is clear, and the smaller is so
 * too, or is nearer to its size than to none. */
bool pg_shows_transfer(const struct pg_ledger *l, struct pg_cost a, struct pg_cost b);

/* Whether to make it now. */
bool pg_admits_transfer(struct pg_ledger *l, struct pg_cost a, struct pg_cost b);

/* Notes that as much as the smaller change went between the two symbols. */
void pg_enter_transfer(struct pg_ledger *l, enum pg_transfer_kind kind, const uint32_t symbols[2],
                       const struct pg_cost costs[2]);

/* Per frame, what is now tested there, at equal speed. It lasts until the next call. NULL when memory runs out. */
const struct pg_cost *pg_frame_costs(struct pg_ledger *l, bool inclusive);

/* Finds or adds the child that has the symbol of frame `like`, which may be that frame. PG_ROOT if out of memory. */
uint32_t pg_child_like(struct pg_ledger *l, uint32_t parent, uint32_t like);

/* Reassigns each frame that has a cost, with all below it, to the frame that `choose` returns. That is asked parents
 * first, and is told where the frame's parent went. If that stayed, and neither has an `involved` symbol, so does the
 * frame. */
bool pg_reassign_calls(struct pg_ledger *l, const struct pg_cost *inclusive, const bool *involved,
                       uint32_t (*choose)(void *context, uint32_t frame, uint32_t parent), void *context);

/* Brings l->outermost up to date. */
static inline bool pg_flag_outermost(struct pg_arena *arena, struct pg_ledger *l)
{
    return pg_extend_outermost(arena, &l->outermost, l->frames.items, l->frames.count, l->tree->function_count);
}

/* The steps of pg_reconcile. With `deep`, what an inlined function calls counts as called by its caller. */
bool pg_transfer_within_callers(struct pg_ledger *l, enum pg_transfer_kind kind, bool deep);
bool pg_transfer_between_callers(struct pg_ledger *l);

#endif
