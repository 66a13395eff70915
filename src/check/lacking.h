/* A benchmark that fails in the base may be broken there, or not written yet. Private to src/check. */
#ifndef PG_CHECK_LACKING_H
#define PG_CHECK_LACKING_H

#include "check/checker.h"

/* What suggests that only the head has benchmark number `index`, as in "it has no bench.py"; or NULL. */
const char *pg_sign_of_novelty(const struct pg_checker *checker, size_t index);

#endif
