/* The two sides of each benchmark, written out and built. Private to src/check. */
#ifndef PG_CHECK_PREPARE_H
#define PG_CHECK_PREPARE_H

#include "check/checker.h"

/* The caller releases the builds' slots, also on failure. */
bool pg_prepare_sides(struct pg_checker *checker);

#endif
