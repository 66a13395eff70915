/* The state of one check. Private to src/check. */
#ifndef PG_CHECK_CHECKER_H
#define PG_CHECK_CHECKER_H

#include "check/check.h"
#include "git/snapshot.h"

/* Benchmarks with the same build command share one. Others stay apart, or one build could overwrite another's program.
 * A benchmark with no command joins the first. */
struct pg_build {
    const char *command; /* may be NULL */
    struct pg_snapshot snapshots[PG_RECORDED_SIDES];
    const char *folders[PG_RECORDED_SIDES]; /* in those, where commands run */
};

struct pg_checker {
    struct pg_git *git;
    const struct pg_check_request *request;
    struct pg_checked *checked;
    struct pg_cache cache;
    struct pg_sources sources[PG_RECORDED_SIDES];
    struct pg_slot scratch;
    const char *labels[PG_RECORDED_SIDES]; /* "the base (3fc9bc0a12de)", "the working tree" */

    struct pg_build *builds;
    size_t build_count;
    const struct pg_build **build_of; /* per benchmark; NULL if the base lacks it */
};

#endif
