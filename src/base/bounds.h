/* The largest input that profgate takes. Each bound lies far above real profiles; docs/limits.md lists them. */
#ifndef PG_BASE_BOUNDS_H
#define PG_BASE_BOUNDS_H

#include <stddef.h>
#include <stdint.h>

#define PG_MAX_LINE_BYTES ((size_t)64 << 20)
#define PG_MAX_NAME_BYTES ((size_t)1 << 20)
#define PG_MAX_ALL_NAMES_BYTES ((size_t)512 << 20) /* in one profile, modules included */
#define PG_MAX_WHOLE_BYTES ((size_t)1 << 30)       /* a format that must be held in memory to be read */
#define PG_MAX_STACK_DEPTH ((size_t)1000000)
#define PG_MAX_SITE_DEPTH ((size_t)512)             /* frames, from the leaf, whose lines get a stack's cost */
#define PG_MAX_FRAMES ((size_t)50000000)            /* distinct call paths in one tree */
#define PG_MAX_WRITTEN_FRAMES ((uint64_t)250000000) /* in all the stacks that `convert` spells out */
#define PG_MAX_METRICS ((size_t)64)
#define PG_MAX_REPEATS ((size_t)100)        /* of a benchmark in one invocation; more are averaged in batches */
#define PG_MAX_RESULT_RUNS ((size_t)10000)  /* in one file of benchmark results */
#define PG_MAX_JSON_DEPTH ((size_t)2100000) /* a nested call tree spends two levels on a frame */

/* Reading a file may take this much memory, plus PG_MAX_READ_RATIO times its size as it is stored. */
#define PG_FREE_READ_BYTES ((uint64_t)512 << 20)
#define PG_MAX_READ_RATIO 50

/* It may take this much work (see quota.h) for each byte as it is stored; a small file counts as PG_LEAST_FILE_BYTES.
 */
#define PG_MAX_WORK_PER_BYTE 600
#define PG_LEAST_FILE_BYTES ((uint64_t)10000000)

/* Sums and squares of values below this stay finite. */
#define PG_MAX_VALUE 1e100

#endif
