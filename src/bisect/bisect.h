/* From a fast commit and a slow one to those between them that made the difference. docs/bisect.md has the method.
 *
 *     bisect.c   the two ends, and which findings are followed
 *     search.h   halving, and what to do with the outcome
 *     probe.h    one commit against another
 *     cost.h     the followed cost, in any comparison
 *     journal.h  what was measured, for a search that is interrupted
 *
 * Nothing here prints. */
#ifndef PG_BISECT_BISECT_H
#define PG_BISECT_BISECT_H

#include "bisect/bisection.h"
#include "check/check.h"

/* The request's base is the fast commit, and an ancestor of its head. With the error, *signal is as in pg_recording. */
bool pg_bisect(struct pg_git *git, const struct pg_check_request *request, struct pg_bisection *bisection, int *signal);

#endif
