/* perf.data holds a copy of the stack for every sample, and means nothing once the program is rebuilt. Private to
 * src/record. */
#ifndef PG_RECORD_PERF_TEXT_H
#define PG_RECORD_PERF_TEXT_H

#include "base/arena.h"

/* Writes what `perf script` makes of it to PATH.gz. The recording is removed in any case. */
bool pg_replace_with_text(struct pg_arena *arena, const char *path, struct pg_error *err);

#endif
