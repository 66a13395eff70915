#include "check/quiet.h"

#include <math.h>

static void hold(void *state, const char *line)
{
    struct pg_quiet_checker *checker = state;
    (void)PG_PUSH(checker->git->arena, &checker->held, pg_git_printf(checker->git, "%s", line));
}

static void ignore(void *state, const char *line)
{
    (void)state;
    (void)line;
}

static void pass_on(void *state, const char *stage, double seconds_left)
{
    const struct pg_quiet_checker *checker = state;
    (void)seconds_left; /* of this check only */
    checker->listener.busy(checker->listener.state, stage, INFINITY);
}

bool pg_check_quietly(struct pg_quiet_checker *checker, struct pg_arena *arena, const struct pg_check_request *request,
                      struct pg_checked *checked)
{
    struct pg_git git = *checker->git;
    struct pg_check_request quiet = *request;
    git.arena = arena;
    quiet.record.listener =
        (struct pg_record_listener){.tell = hold, .step = ignore, .busy = pass_on, .state = checker};
    checker->held.count = 0;
    bool ok = pg_check(&git, &quiet, checked);
    checker->git->failed |= git.failed;
    checker->signal = checked->signal;
    return ok;
}

bool pg_is_commits_fault(const struct pg_quiet_checker *checker, const struct pg_checked *checked)
{
    return !checker->git->failed && checked->signal == 0 && checked->fault != PG_CHECK_OTHER;
}

void pg_tell_held(const struct pg_quiet_checker *checker)
{
    for (size_t i = 0; i < checker->held.count; i++)
        checker->listener.tell(checker->listener.state, checker->held.items[i]);
}
