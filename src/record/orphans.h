/* What a command leaves running would compete with the next one. Private to src/record.
 *
 * A process group does not hold all of it, since a daemon leaves its group. So this process adopts every descendant
 * whose parent has ended, and stops those. */
#ifndef PG_RECORD_ORPHANS_H
#define PG_RECORD_ORPHANS_H

#include "base/hash.h"

#include <sys/types.h>

struct pg_orphans {
    struct pg_idmap spared; /* children from before, such as the `tee` in `exec profgate 2> >(tee log)` */
};

/* For a process to end by itself, before it is killed. */
#define PG_GRACE_SECONDS 2.0

bool pg_adopt_orphans(struct pg_arena *arena, struct pg_orphans *orphans, struct pg_error *err);

/* Ends all new children and their descendants, and adopts no more. Returns 0, or one that could not be ended. */
pid_t pg_stop_orphans(const struct pg_orphans *orphans);

#endif
