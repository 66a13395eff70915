/* One check after another, for a command that goes through many commits. */
#ifndef PG_CHECK_QUIET_H
#define PG_CHECK_QUIET_H

#include "check/check.h"

struct pg_quiet_checker {
    struct pg_git *git;
    struct pg_record_listener listener; /* is told only what a check is busy with */
    struct pg_texts held;               /* what else the last check had to tell */
    int signal;                         /* as in pg_recording */
};

/* The outcome lives in `arena`. */
bool pg_check_quietly(struct pg_quiet_checker *checker, struct pg_arena *arena, const struct pg_check_request *request,
                      struct pg_checked *checked);

/* After a check that failed: whether other commits might do better. */
bool pg_is_commits_fault(const struct pg_quiet_checker *checker, const struct pg_checked *checked);

void pg_tell_held(const struct pg_quiet_checker *checker);

#endif
