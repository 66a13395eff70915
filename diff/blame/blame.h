/* From the quantities that changed to their causes, one for each.
 *
 * Take the quantity that changed most surely, work out the root cause behind it, set that one's stacks aside, and
 * test the rest again. Callers and callees that only echoed the cause fall silent then. */
#ifndef PG_DIFF_BLAME_H
#define PG_DIFF_BLAME_H

#include "diff/test/test.h"

struct pg_cause;

/* One kind of change to look for. */
struct pg_search {
    /* Whether the quantity is of interest, given the test of its stacks that are not set aside yet. */
    bool (*qualifies)(const struct pg_search *search, uint32_t quantity, const struct pg_test *test);
    const void *context;
    size_t most;   /* causes */
    uint32_t kind; /* for the caller */
    enum {
        PG_TO_ROOT_CAUSE,
        PG_TO_ROOT_CAUSE_IF_IT_QUALIFIES, /* for changes too faint to be traced further */
        PG_AS_IT_IS,                      /* the largest quantity that qualifies is the cause */
    } trace;
    /* If set, only causes that it accepts count towards `most`, and enough of them end all searches. */
    bool (*counts)(const struct pg_search *search, const struct pg_cause *cause);
};

/* A tagged quantity that holds some of a cause's stacks. */
struct pg_echo {
    uint32_t quantity;
    struct pg_test test; /* before they were set aside */
    double growth;       /* in them */
};

struct pg_cause {
    const struct pg_search *search;
    uint32_t quantity, witness; /* the root cause, and the quantity that qualified and led to it */
    struct pg_test test, witness_test;

    /* What to name: the root cause or, if the cause is `partial`, a whole function of which it is a part. That is
     * the project's function that calls a library, or a function that had several causes. */
    uint32_t blamed;
    bool partial;
    bool no_caller;         /* it is in a library, and no frame of the project stands above it */
    double *row;            /* all the stacks that were set aside for it */
    double in_one_function; /* the most of its growth that lies in one function's own code */
    PG_VEC(struct pg_echo) echoes;

    uint32_t node;    /* in the alignment: where the blamed function changed most */
    uint32_t deepest; /* the end of the chain below `node` that carries most of the change; `node` if none */
};

struct pg_causes {
    struct pg_cause *items; /* search by search */
    size_t count, capacity;
    const struct pg_search *cut_short; /* NULL, or the search that met a bound, and ended all */
    bool enough;                       /* it did so because it had many causes that count */
};

/* The causes live in `arena`. False when memory runs out. */
bool pg_blame(struct pg_arena *arena, const struct pg_figures *figures, size_t head, const struct pg_tests *tests,
              const struct pg_search *searches, size_t search_count, struct pg_causes *causes);

/* Sets `node` and `deepest` of causes that pg_blame did not find. False when memory runs out. */
bool pg_locate(const struct pg_figures *figures, size_t head, const struct pg_tests *tests, struct pg_cause *causes,
               size_t count);

/* The deepest function that is nearly the total, or PG_TOTAL. *alone says whether it grew and the rest clearly not. */
uint32_t pg_find_trunk(const struct pg_tests *tests, double *room_for_a_row, bool *alone);

#endif
