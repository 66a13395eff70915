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
#define PG_MAX_FRAMES ((size_t)50000000)            /* distinct call paths in one tree */
#define PG_MAX_WRITTEN_FRAMES ((uint64_t)250000000) /* in all the stacks that `convert` spells out */
#define PG_MAX_METRICS ((size_t)64)
#define PG_MAX_JSON_DEPTH ((size_t)2100000) /* a nested call tree spends two levels on a frame */

/* Compressed input may unpack to this much, or to PG_MAX_UNPACK_RATIO times its size if that is more. Text that
 * holds distinct samples, of PG_MAX_SAMPLE_BYTES or less on average, may unpack to any size. */
#define PG_FREE_UNPACK_BYTES ((uint64_t)256 << 20)
#define PG_MAX_UNPACK_RATIO 500
#define PG_MAX_SAMPLE_BYTES ((uint64_t)256 << 10)

/* Reading a file may take this much memory, plus PG_MAX_READ_RATIO times its size as it is stored. */
#define PG_FREE_READ_BYTES ((uint64_t)512 << 20)
#define PG_MAX_READ_RATIO 500

/* Sums and squares of values below this stay finite. */
#define PG_MAX_VALUE 1e100

#endif
