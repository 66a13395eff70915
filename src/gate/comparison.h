/* What testing one side against the first has shown, for one metric. */
#ifndef PG_GATE_COMPARISON_H
#define PG_GATE_COMPARISON_H

#include "diff/compare.h"

enum pg_change_kind {
    PG_CHANGE_OVER_LIMIT,  /* significant, and over its limit: fails a gate */
    PG_CHANGE_OVER_BUDGET, /* its interval lies above max_value: fails a gate */
    PG_CHANGE_DOUBTFUL,    /* not significant, but too large to pass: makes a gate inconclusive */
    PG_CHANGE_ACCEPTED,    /* covered by an allowance */
    PG_CHANGE_SLOWER,      /* significant, but within its limit */
    PG_CHANGE_FASTER,      /* significant */
    PG_CHANGE_UNCONFIRMED, /* over its limit, but not significant */
    PG_CHANGE_CONTRIBUTOR, /* no finding itself; holds much of a rise in the total */
};

/* One cause: a subtree that changed as a whole, or one function's own code. */
struct pg_change {
    enum pg_change_kind kind;
    uint32_t function; /* PG_NONE for the total */
    uint32_t node;     /* where the function changed most; PG_ROOT for the total */
    uint32_t deepest;  /* the end of the chain below `node` that carries most of the change; `node` if none */
    bool self_only;    /* the function's own code changed, and `amount` is its self value */
    bool one_path;     /* `amount` is that of `node` alone, not of all the function's paths */
    bool is_new;       /* the base has no such function */
    bool broad;        /* it is nearly the total */
    bool in_library;   /* the growth lies in a library that the function calls */
    bool no_caller;    /* it lies in a library, and the stacks show no caller narrower than the program */
    bool left_behind;  /* doubtful, since it may only have stayed as it was while the rest got faster */
    struct pg_delta amount;
    double most_growth; /* the top of the interval for the whole function, or NAN */

    uint32_t limit; /* the limit or, with `allowed`, the allowance that governs it; see limits.h */
    bool allowed;
    uint32_t via;       /* PG_NONE, or the caller or callee in which this change broke `limit` */
    double via_ratio;   /* that function's own increase */
    size_t runs_needed; /* a side, to settle a doubtful or unconfirmed change; 0 if out of reach or not needed */
};

/* The order of a comparison's changes. `lead` is how much more important `a` is. */
static inline int pg_change_order(const struct pg_change *a, const struct pg_change *b, double lead,
                                  const struct pg_function *functions)
{
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->function == PG_NONE || b->function == PG_NONE)
        return (a->function == PG_NONE) - (b->function == PG_NONE);
    return lead != 0 ? (lead > 0 ? -1 : 1) : pg_function_order(&functions[a->function], &functions[b->function]);
}

#define PG_TYPICAL_FRAME 0.1 /* of the total: the frame for which a comparison says what it could have caught */

struct pg_comparison {
    size_t head; /* the side that was set against side 0 */

    bool speed_corrected;
    double speed;         /* how long the head's machine took for the same work, relative to the base's; else 1 */
    bool spread_assumed;  /* the runs could not show their spread, so the policy's was used */
    bool too_few_samples; /* not even a doubling would show */
    bool cut_short;       /* the search for causes gave up before it had examined every frame that might fail */
    bool more_to_find;    /* it stopped, or its list was cut, after many that surely fail */
    bool moved_together;  /* the total rose, and no frame stands out from the rest */
    uint32_t trunk;       /* then the deepest function that is nearly the total; else PG_NONE */

    struct pg_delta total; /* never corrected for speed */

    /* The smallest increases that would be significant four times in five, as fractions of the base total: in the
     * total, and in a typical frame. 0 for exact metrics; NAN if there is no such test. */
    double detectable_total, detectable_frame;

    const struct pg_change *changes;           /* by kind, then the most important first; the total last of its kind */
    const struct pg_refactoring *refactorings; /* the costliest first; rare functions are left out */
    const struct pg_transfer *transfers;       /* those large enough to mention */
    size_t change_count, refactoring_count, transfer_count;
    size_t test_count; /* how many frames were tested */

    /* Indexes into `deltas`, PG_NONE for what is too small to be tested. Use the functions below. */
    const struct pg_delta *deltas;
    const uint32_t *self_delta, *inclusive_delta, *path_delta;
};

/* Each is NULL for what was not tested. A path that holds most of its function's cost has that function's test. */
static inline const struct pg_delta *pg_self_delta(const struct pg_comparison *c, uint32_t function)
{
    return c->self_delta[function] == PG_NONE ? NULL : &c->deltas[c->self_delta[function]];
}

static inline const struct pg_delta *pg_inclusive_delta(const struct pg_comparison *c, uint32_t function)
{
    return c->inclusive_delta[function] == PG_NONE ? NULL : &c->deltas[c->inclusive_delta[function]];
}

static inline const struct pg_delta *pg_path_delta(const struct pg_comparison *c, uint32_t node)
{
    return c->path_delta[node] == PG_NONE ? NULL : &c->deltas[c->path_delta[node]];
}

#endif
