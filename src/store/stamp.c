#include "store/stamp.h"

#include "git/checkout.h"

static bool check_unedited(struct pg_git *git, const struct pg_paths *not_code)
{
    const char *edited = pg_find_edit(git, not_code);
    return !edited || pg_fail(git->err, NULL, 0,
                              "commit the change, or say whose runs these are: --commit HEAD, or a name of your own",
                              "%s has uncommitted changes, so these runs may not be of HEAD", edited);
}

bool pg_make_stamp(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_stamp_request *request,
                   struct pg_stamp *stamp, const char **warning, struct pg_error *err)
{
    struct pg_git git = {.arena = arena, .err = err};
    *stamp = (struct pg_stamp){0};
    if (request->time && !pg_instant_parse(pg_str_of(request->time), &stamp->time))
        return pg_fail(err, NULL, 0, "write it like 2026-03-01T10:20:30Z or 2026-03-01", "--time \"%s\" is not a time",
                       request->time);
    const char *given = request->commit, *hash = pg_git_commit(&git, given ? given : "HEAD");
    if (hash && !(given && pg_suite_entry(suite, given)))
        stamp->commit = hash;
    else
        stamp->commit = given ? given : pg_ci_commit();
    if (git.failed)
        return false;
    if (!stamp->commit)
        return pg_fail(err, NULL, 0, "name it with --commit", "cannot tell which commit this is (%s)",
                       git.complaint[0] ? git.complaint : "the repository has none yet");
    if (hash && !given && !check_unedited(&git, &request->not_code))
        return false;
    stamp->branch = request->branch ? request->branch : pg_branch_of(&git, hash);
    if (!request->time)
        stamp->time = pg_time_of(&git, stamp->commit, hash);
    *warning = pg_is_trial_merge(stamp->commit)
                   ? "this commit is the trial merge of a pull request, which will be on no "
                     "branch, so @merge-base will never find it; record after the merge"
                   : NULL;
    return !git.failed && (pg_this_machine(arena, &stamp->machine) || pg_fail_memory(err));
}
