/* What a command leaves running would compete with the next one. Private to src/record.
 *
 * A process group does not hold all of it, since a daemon leaves its group. So the command's supervisor adopts every
 * descendant whose parent has ended, and stops those. */
#ifndef PG_RECORD_ORPHANS_H
#define PG_RECORD_ORPHANS_H

#include <sys/types.h>

/* For a process to end by itself, before it is killed. */
#define PG_GRACE_SECONDS 2.0

void pg_adopt_orphans(void);

/* Ends all children and their descendants. Returns 0, or one that could not be ended. */
pid_t pg_stop_orphans(void);

#endif
