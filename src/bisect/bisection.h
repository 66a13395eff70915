/* All that `bisect` found. */
#ifndef PG_BISECT_BISECTION_H
#define PG_BISECT_BISECTION_H

#include "gate/result.h"

struct pg_commit {
    const char *hash, *subject;
};

/* A rise that a gate between its two ends has confirmed. */
struct pg_bisect_step {
    const char *before;              /* the hash of the commit that it was measured against */
    const struct pg_commit *commits; /* the oldest first; several if all but the last could not be tested */
    size_t commit_count;
    struct pg_result result; /* of that gate, with only the findings that were followed */
    double part;             /* of the whole rise of what was followed */
    const char *merge;       /* NULL, or the hash of the merge that brought it in */
};

enum pg_commit_state { PG_COMMIT_FAST, PG_COMMIT_SLOW, PG_COMMIT_UNCLEAR, PG_COMMIT_SKIPPED };

struct pg_tested_commit {
    const char *hash;
    enum pg_commit_state state; /* in its first comparison with an older commit */
};

struct pg_bisection {
    const char *good, *bad;              /* hashes */
    PG_VEC(struct pg_bisect_step) steps; /* those of the most important finding first, the largest of them first */
    const char *why_none;                /* a sentence, if there are no steps */
    PG_VEC(struct pg_tested_commit) tested;
    struct pg_texts warnings;
};

/* NULL unless one commit is to blame for the first step. */
static inline const struct pg_commit *pg_named_commit(const struct pg_bisection *bisection)
{
    return bisection->steps.count > 0 && bisection->steps.items->commit_count == 1 ? bisection->steps.items->commits
                                                                                   : NULL;
}

#endif
