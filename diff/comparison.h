/* What testing one side against the first has shown, for one metric. compare.h makes it. */
#ifndef PG_DIFF_COMPARISON_H
#define PG_DIFF_COMPARISON_H

#include "diff/measure/figures.h"

/* One quantity on two sides. Values are means per run in the metric's unit; NAN is unknown. */
struct pg_delta {
    double base, head; /* as measured */
    double delta;      /* head minus base, after the correction for machine speed where one applies */
    double ratio;      /* delta over base, likewise; NAN if the base is 0 */
    double low, high;  /* the 95% interval of `delta` */
    double p_adjusted; /* one-sided, in the direction of `delta`; corrected for every test that shares alpha */
    bool significant;  /* p_adjusted is at most alpha, and the cost did not merely move */
};

enum pg_change_kind {
    PG_CHANGE_OVER_LIMIT,  /* significant, and over its limit: fails a gate */
    PG_CHANGE_OVER_BUDGET, /* its interval lies above max_value: fails a gate */
    PG_CHANGE_DOUBTFUL,    /* not significant, but too large to pass: makes a gate inconclusive */
    PG_CHANGE_ACCEPTED,    /* covered by an allowance */
    PG_CHANGE_SLOWER,      /* significant, but within its limit */
    PG_CHANGE_FASTER,      /* significant */
    PG_CHANGE_UNCONFIRMED, /* over its limit, but not significant */
    PG_CHANGE_CARRIER,     /* no finding itself; holds much of a rise in the total */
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
    struct pg_delta amount;

    uint32_t limit; /* the limit or, with `allowed`, the allowance that governs it; see compare.h */
    bool allowed;
    uint32_t via;       /* PG_NONE, or the caller or callee in which this change broke `limit` */
    double via_ratio;   /* that function's own increase */
    size_t runs_needed; /* a side, to settle a doubtful or unconfirmed change; 0 if out of reach or not needed */
};

enum pg_refactoring_kind {
    PG_REFACTOR_RENAMED,  /* see the function's old_name */
    PG_REFACTOR_MOVED,    /* to another module; see old_module */
    PG_REFACTOR_INLINED,  /* into `other` */
    PG_REFACTOR_OUTLINED, /* from `other` */
    PG_REFACTOR_WRAPPER,  /* new, around `other` */
    PG_REFACTOR_NEW,      /* with cost of its own, called from `other` */
    PG_REFACTOR_REMOVED,  /* with its cost; was called from `other` */
};

struct pg_refactoring {
    enum pg_refactoring_kind kind;
    uint32_t function, other; /* `other` may be PG_NONE */
    double cost;              /* inclusive, on the side that has it */
};

struct pg_comparison {
    size_t head; /* the side that was set against side 0 */

    bool speed_corrected;
    double speed;         /* how long the head's machine took for the same work, relative to the base's; else 1 */
    bool spread_assumed;  /* the runs could not show their spread, so the policy's was used */
    bool too_few_samples; /* not even a doubling would show */
    bool cut_short;       /* the search for causes gave up before it had examined every frame that might fail */
    bool moved_together;  /* the total rose, and no frame stands out from the rest */

    struct pg_delta total; /* never corrected for speed */

    /* The smallest increases that would be significant four times in five, as fractions of the base total: in the
     * total, and in a frame that has a tenth of it. 0 for exact metrics; NAN if there is no such test. */
    double detectable_total, detectable_frame;

    const struct pg_change *changes;           /* by kind, then the most important first; the total last of its kind */
    const struct pg_refactoring *refactorings; /* the costliest first; rare functions are left out */
    size_t change_count, refactoring_count;
    size_t test_count; /* how many frames were tested */

    /* Indexes into `deltas`, PG_NONE for what is too small to be tested. Use the functions below. */
    const struct pg_delta *deltas;
    const uint32_t *self_delta, *inclusive_delta, *path_delta;

    const char *const *warnings;
    size_t warning_count;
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
