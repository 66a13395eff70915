/* Finds the steps in which the followed cost rose. Private to src/bisect. */
#ifndef PG_BISECT_SEARCH_H
#define PG_BISECT_SEARCH_H

#include "bisect/probe.h"

/* Appends them to the bisection's, the largest first. There may be none. */
bool pg_search_steps(struct pg_bisector *b);

#endif
