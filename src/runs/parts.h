/* Runs that a profiler spread over several files: callgrind's dumps and threads, and Node's worker threads.
 * Private to src/runs. */
#ifndef PG_RUNS_PARTS_H
#define PG_RUNS_PARTS_H

#include "runs/files.h"

/* Takes loaded files. Where one is the end of a run, adds the earlier parts that lie beside it; they are not loaded. */
bool pg_find_earlier_parts(struct pg_side_files *files);

/* Makes the runs of loaded files, in the order of their first parts. Refuses a run that lacks a part. */
bool pg_join_parts(struct pg_side_files *files, bool lenient, struct pg_side *side);

#endif
