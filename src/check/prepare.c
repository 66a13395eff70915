#include "check/prepare.h"

#include "check/lacking.h"
#include "record/errand.h"

#include <math.h>

static struct pg_build *find_build(struct pg_checker *c, const char *command)
{
    for (struct pg_build *build = c->builds; build < c->builds + c->build_count; build++)
        if (!command || strcmp(build->command, command) == 0)
            return build;
    c->builds[c->build_count].command = command;
    return &c->builds[c->build_count++];
}

static bool group_by_build(struct pg_checker *c)
{
    const struct pg_check_request *request = c->request;
    c->builds = PG_NEW(c->git->arena, struct pg_build, request->benchmark_count);
    c->build_of = PG_NEW(c->git->arena, const struct pg_build *, request->benchmark_count);
    if (!c->builds || !c->build_of)
        return pg_fail_memory(c->git->err);
    for (size_t i = 0; i < request->benchmark_count; i++)
        if (request->benchmarks[i].build)
            find_build(c, request->benchmarks[i].build);
    for (size_t i = 0; i < request->benchmark_count; i++)
        c->build_of[i] = find_build(c, request->benchmarks[i].build);
    return true;
}

static void show(const struct pg_checker *c, const char *stage)
{
    const struct pg_record_listener *listener = &c->request->record.listener;
    listener->busy(listener->state, stage, INFINITY);
}

static bool find_sources(struct pg_checker *c, size_t side)
{
    const struct pg_check_request *request = c->request;
    struct pg_sources *sources = &c->sources[side];
    if (request->commits[side])
        return pg_sources_of_commit(c->git, request->repository, request->commits[side], sources) &&
               pg_sources_take(c->git, sources, request->loan.work, &request->loan.always, true) &&
               pg_sources_take(c->git, sources, request->loan.work, &request->loan.if_missing, false);
    show(c, "reading the working tree");
    const char *scratch = pg_git_printf(c->git, "%s/%s", c->scratch.folder, pg_recorded_side_name(side));
    return !c->git->failed && pg_sources_of_work(c->git, request->repository, scratch, sources);
}

static bool warn_of_unfetched(struct pg_checker *c)
{
    const struct pg_sources *sources = &c->sources[PG_HEAD_SIDE];
    for (size_t i = 0; i < sources->unfetched.count; i++) {
        const char *text = pg_git_printf(
            c->git,
            "the submodule %s is empty, so a change to it is not measured; `git submodule update --init` fetches it",
            sources->unfetched.items[i]);
        if (c->git->failed || !PG_PUSH(c->git->arena, &c->checked->warnings, text))
            return pg_fail_memory(c->git->err);
    }
    return true;
}

static bool take_snapshot(struct pg_checker *c, struct pg_build *build, size_t side)
{
    struct pg_snapshot *snapshot = &build->snapshots[side];
    const char *prefix = c->request->prefix;
    const char *recipe = pg_git_printf(c->git, "%s\n%s", prefix, build->command ? build->command : "");
    show(c, pg_git_printf(c->git, "checking out %s", c->labels[side]));
    if (!pg_snapshot_take(c->git, &c->cache, &c->sources[side], recipe, snapshot))
        return false;
    build->folders[side] = pg_git_printf(c->git, "%s%s%.*s", snapshot->root, *prefix ? "/" : "",
                                         (int)strlen(prefix) - (*prefix != 0), prefix);
    return !c->git->failed;
}

/* *failure is NULL, or says how the command went wrong. */
static bool run_build(struct pg_checker *c, struct pg_build *build, size_t side, const char **failure)
{
    const struct pg_record_listener *listener = &c->request->record.listener;
    struct pg_slot *slot = &build->snapshots[side].slot;
    *failure = pg_is_folder(build->folders[side]) ? NULL : "has no folder to run in";
    if (*failure || slot->kept)
        return true;
    if (!build->command)
        return pg_slot_keep(slot, c->git->err);
    struct pg_errand_outcome outcome;
    struct pg_errand errand = {
        .command = build->command,
        .folder = build->folders[side],
        .scratch = pg_git_printf(c->git, "%s/build-%td-%zu", c->scratch.folder, build - c->builds, side),
        .stage = pg_git_printf(c->git, "building %s", c->labels[side]),
        .time_limit = INFINITY};
    if (c->git->failed)
        return false;
    listener->step(listener->state, errand.stage);
    bool ok = pg_run_errand(c->git->arena, &errand, listener, &outcome, c->git->err);
    c->checked->signal = outcome.signal;
    *failure = outcome.failure;
    return ok && (*failure || pg_slot_keep(slot, c->git->err));
}

static bool fail_build(struct pg_checker *c, size_t side, const char *failure)
{
    const char *remedy = "mend the build; it starts from a clean checkout, with none of the files that git ignores";
    if (c->sources[side].unfetched.count > 0)
        remedy = "some submodule is empty: run `git submodule update --init --recursive`";
    else if (side == PG_BASE_SIDE)
        remedy = "the same command builds the head, so write one that suits both, or name another commit with --base";
    c->checked->fault = PG_CHECK_BUILD;
    c->checked->side = side;
    return pg_fail(c->git->err, NULL, 0, remedy, "%s does not build: the command %s", c->labels[side], failure);
}

static bool build_head(struct pg_checker *c, struct pg_build *build)
{
    const char *failure;
    return take_snapshot(c, build, PG_HEAD_SIDE) && run_build(c, build, PG_HEAD_SIDE, &failure) &&
           (!failure || fail_build(c, PG_HEAD_SIDE, failure));
}

static bool build_base(struct pg_checker *c, struct pg_build *build)
{
    const char *failure;
    if (!take_snapshot(c, build, PG_BASE_SIDE) || !run_build(c, build, PG_BASE_SIDE, &failure))
        return false;
    for (size_t i = 0; failure && i < c->request->benchmark_count; i++)
        if (c->build_of[i] == build && !pg_drop_if_lacking(c, i))
            return !c->git->failed && fail_build(c, PG_BASE_SIDE, failure);
    return true;
}

/* The head comes first: it is the likelier to be broken, and the base is judged by what the head has. */
bool pg_prepare_sides(struct pg_checker *c)
{
    bool ok =
        group_by_build(c) && find_sources(c, PG_BASE_SIDE) && find_sources(c, PG_HEAD_SIDE) && warn_of_unfetched(c);
    c->checked->same_files = ok && pg_sources_same_files(&c->sources[PG_BASE_SIDE], &c->sources[PG_HEAD_SIDE]);
    for (size_t i = 0; ok && i < c->build_count; i++)
        ok = build_head(c, &c->builds[i]);
    for (size_t i = 0; ok && i < c->build_count; i++)
        ok = build_base(c, &c->builds[i]);
    show(c, NULL);
    return ok;
}
