/* Private to src/check. */
#ifndef PG_CHECK_RELOCATE_H
#define PG_CHECK_RELOCATE_H

#include "record/record.h"

/* Makes every path below one of the snapshots' `roots` relative to it, and so to the repository's top. */
bool pg_relocate(struct pg_arena *arena, const char *const roots[PG_RECORDED_SIDES], struct pg_result *result,
                 struct pg_error *err);

#endif
