/* Where a suite's entries lie in the repository's history. */
#ifndef PG_STORE_ANCESTRY_H
#define PG_STORE_ANCESTRY_H

#include "git/git.h"
#include "store/store.h"

struct pg_ancestor {
    struct pg_entry *entry;
    bool hidden; /* known to lie behind another recorded ancestor */
};

/* Nearest first. */
struct pg_ancestors {
    PG_VEC(struct pg_ancestor) found;
    bool answered; /* git could walk the history; if not, see its complaint */
};

/* Walks back from the hash `start`, which counts itself, until it has `wanted` entries or has seen `reach` commits. */
bool pg_find_ancestors(struct pg_git *git, const struct pg_suite *suite, const char *start, size_t wanted, size_t reach,
                       struct pg_ancestors *ancestors);

#endif
