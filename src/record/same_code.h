/* An absolute path or an installed copy makes both sides run the same code, which would always pass. Private to
 * src/record. */
#ifndef PG_RECORD_SAME_CODE_H
#define PG_RECORD_SAME_CODE_H

#include "record/benchmark.h"

/* Fails if the binaries and scripts in the run show that the side did not run the code of its own tree. */
bool pg_check_own_code(const struct pg_benchmark *benchmark, size_t side, const struct pg_profile *run,
                       struct pg_error *err);

#endif
