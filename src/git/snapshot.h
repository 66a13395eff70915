/* A tree, written out into the cache to be built and run.
 *
 * A build always starts from a clean checkout: one that misses a dependency would otherwise leave old code in the head,
 * and hide a regression. It is reused only for the same files, commit, command and environment. */
#ifndef PG_GIT_SNAPSHOT_H
#define PG_GIT_SNAPSHOT_H

#include "git/cache.h"
#include "git/sources.h"

struct pg_snapshot {
    const char *root;    /* absolute, and as long as any other snapshot's */
    struct pg_slot slot; /* `kept` if it is built already; else build it, and then keep it */
};

/* `recipe` is any text that tells this build from others of the tree. Release the slot afterwards, also on failure. */
bool pg_snapshot_take(struct pg_git *git, const struct pg_cache *cache, const struct pg_sources *sources,
                      const char *recipe, struct pg_snapshot *snapshot);

#endif
