/* A benchmark that fails in the base may be broken there, or not written yet. Private to src/check. */
#ifndef PG_CHECK_LACKING_H
#define PG_CHECK_LACKING_H

#include "check/checker.h"

/* For benchmark number `index`, which failed in the base. If something shows that only the head has it, such as a file
 * that its command names, leaves it out of the check, says so in the result and returns true. */
bool pg_drop_if_lacking(struct pg_checker *checker, size_t index);

#endif
