/* One tree for two sides, and the cost that moved between them. docs/method.md gives the rule.
 *
 * A transfer joins a cost that fell with one that rose. The end that changed less is thereby explained. Its stacks,
 * in every run of both sides, are from then on tested as part of the other end, which keeps the remainder and the
 * noise of both. Stacks are only ever reassigned, so no transfer can explain more than its source lost. */
#ifndef PG_DIFF_RECONCILE_H
#define PG_DIFF_RECONCILE_H

#include "diff/align/align.h"
#include "stats/setup.h"

/* Frames that the caller wants told apart from others of their function, and kept however small. Tag 0 is none. */
struct pg_tags {
    const uint32_t *of_node;   /* per node of the alignment; may be NULL */
    const double *least_share; /* per tag: the least growth that matters, as a share of the total */
};

/* The symbols of a common tree: the root, all functions too small to matter as one, and then the others by name. */
enum { PG_SYMBOL_ROOT, PG_SYMBOL_SMALL, PG_FIRST_FUNCTION };

struct pg_common_function {
    uint32_t function;     /* in the alignment; PG_NONE for the first two */
    enum pg_status status; /* PG_ADDED or PG_REMOVED if one side lacks it, and not by chance */
    bool one_sided;        /* likewise, or one side holds only a trace of it */
    bool renamed;          /* as its costs suggest, and neither its name nor the user */
    bool unknown;
};

/* Means per run. */
struct pg_cost {
    double base, head;
};

enum pg_transfer_kind {
    PG_TRANSFER_CODE,  /* between the own code of two functions */
    PG_TRANSFER_CALLS, /* the target now makes calls that the source made */
    PG_TRANSFER_WHOLE, /* between two callees of one caller, with all that they call */
};

struct pg_transfer {
    enum pg_transfer_kind kind;
    uint32_t source, target; /* functions; PG_NONE for the root, or for small ones */
    double amount;           /* at the speed of the base's machine */
};

enum pg_refactoring_kind {
    PG_REFACTOR_RENAMED,  /* see the function's old_name */
    PG_REFACTOR_MOVED,    /* to another module; see old_module */
    PG_REFACTOR_INLINED,  /* or merged, into `other` */
    PG_REFACTOR_OUTLINED, /* or split off, from `other` */
    PG_REFACTOR_WRAPPER,  /* new, around `other` */
    PG_REFACTOR_NEW,      /* with cost of its own, called from `other` */
    PG_REFACTOR_REMOVED,  /* with its cost; was called from `other` */
};

struct pg_refactoring {
    enum pg_refactoring_kind kind;
    uint32_t function, other; /* `other` may be PG_NONE */
    double cost;              /* inclusive, on the side that has it */
};

struct pg_common_tree {
    const struct pg_common_function *functions; /* per symbol */
    size_t function_count;
    double total; /* the mean of the two sides; if it is unknown, the largest function */

    /* The first `measured_count` frames are paths of the alignment, level by level and by name; transfers made the
     * rest. A function that one side lacks is one frame with those like it that it calls. */
    const struct pg_node *frames;
    const uint32_t *tags;
    const bool *outermost; /* no frame above it has the same symbol */
    size_t frame_count, measured_count;
    const uint32_t *frame_of; /* per node of the alignment: the measured frame that holds its own cost */

    /* Per measured frame. */
    const struct pg_cost *own; /* as measured */
    const uint32_t *own_to;    /* the frame as whose own cost that is tested */
    const uint32_t *frame_to;  /* the frame that stands for it as a whole */

    const struct pg_transfer *transfers; /* in the order in which they were made */
    size_t transfer_count;
};

struct pg_reconcile_options {
    size_t head;
    struct pg_tags tags;
    double speed;                  /* how long the head's machine took for the same work */
    struct pg_typical_noise noise; /* at equal speed */
    double sample;                 /* what one is worth; 0 if values are not counts, or are taken at face value */
};

/* All are false or NULL when memory runs out. */

/* Builds the tree, for which `speed` and `noise` need not be set yet. */
struct pg_ledger *pg_open_ledger(struct pg_arena *arena, const struct pg_figures *figures,
                                 const struct pg_reconcile_options *options, struct pg_common_tree *tree);
/* Makes the transfers, and completes the tree. `arena` is the same, or has absorbed that. */
bool pg_reconcile(struct pg_arena *arena, struct pg_ledger *ledger);

/* What the transfers amount to for each function that only one side has, and the renames; the costliest first. */
bool pg_refactorings_of(struct pg_arena *arena, const struct pg_figures *figures, size_t head,
                        const struct pg_common_tree *tree, const struct pg_refactoring **items, size_t *count);

/* The transfers in which all of a removed function went to one added function. They are found ahead of the others,
 * and make the two one function, so that rules, filters and histories follow it. */
bool pg_find_renames(struct pg_arena *arena, const struct pg_catalog *catalog, struct pg_renames *renames);

#endif
