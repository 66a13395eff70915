/* What a run is. Every command gets its runs from here; docs/run.md gives the rules.
 *
 * A file is usually one run. But a profiler may spread a run over several files (parts.h), a folder may hold files
 * that are no run (files.h), and the runs of a side may be of different benchmarks (workloads.h). */
#ifndef PG_RUNS_RUNS_H
#define PG_RUNS_RUNS_H

#include "base/folder.h"
#include "read/read.h"

/* Reads each of `specs` (a file, a folder of runs, a glob or "-") into the side of the same index, all in parallel.
 * Runs are ordered by file name. Any file that cannot be read whole fails the call, and no side is left empty.
 * Unless `files` is NULL, it gains the path of every file that the runs were made from. */
bool pg_read_sides(struct pg_arena *arena, const char *const *specs, size_t count,
                   const struct pg_read_options *options, struct pg_side *sides, struct pg_paths *files,
                   struct pg_error *err);

/* Likewise, but all of `specs` make one side, as when a shell has expanded a glob. */
bool pg_read_side(struct pg_arena *arena, const char *const *specs, size_t count, const struct pg_read_options *options,
                  struct pg_side *side, struct pg_paths *files, struct pg_error *err);

#endif
