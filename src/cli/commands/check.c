/* `check`: builds and records the working tree and its merge base, and then is a gate. */
#include "cli/benchmarks.h"
#include "cli/drift.h"
#include "cli/judge.h"
#include "gate/merge.h"
#include "git/checkout.h"

#include <signal.h>

/* `origin` says how the commit was chosen. */
static bool find_base(struct pg_context *context, struct pg_git *git, const char **commit, const char **origin)
{
    const char *revision = context->options.base_revision;
    struct pg_merge_base base;
    if (!pg_git_commit(git, "HEAD"))
        return !git->failed && pg_fail(context->err, NULL, 0, "commit the code as it was before your change",
                                       "the branch has no commit yet");
    if (revision) {
        bool found = pg_find_commit(git, revision, commit);
        *origin = found && strcmp(*commit, revision) == 0 ? "as given" : revision;
        return found;
    }
    if (!pg_find_merge_base(git, context->policy.baseline.target_branch, &base))
        return false;
    *commit = base.commit;
    *origin = pg_git_printf(git, "the merge base with %s", base.target);
    return !git->failed;
}

static bool plan(struct pg_context *context, struct pg_record_request *record, struct pg_destinations *destinations)
{
    if (!pg_plan_recording(context, record) || !pg_plan_reports(context, PG_SUBJECT_COMPARISON, destinations))
        return false;
    record->gate.all_metrics = destinations->all_metrics;
    return pg_find_drift_pins(context);
}

static bool merge(struct pg_context *context, const struct pg_checked *checked, struct pg_result *merged)
{
    struct pg_result *results = PG_NEW(context->arena, struct pg_result, checked->count);
    if (!results)
        return pg_fail_memory(context->err);
    for (size_t i = 0; i < checked->count; i++) {
        const struct pg_request *gate = &checked->recorded[i].gate;
        results[i] = checked->recorded[i].result;
        if (!pg_check_drifts(context, gate, NULL, &results[i]) ||
            !pg_doubt_unlike_runs(context, gate->sides, PG_RECORDED_SIDES, &results[i]))
            return false;
    }
    return pg_merge_results(context->arena, results, checked->count, merged, context->err);
}

static bool add_remarks(struct pg_context *context, const struct pg_checked *checked, const char *commit,
                        const char *origin, struct pg_result *result)
{
    bool ok = pg_add_texts(context, &result->warnings, &checked->warnings) &&
              pg_add_text(context, &result->notes, "the base is %.*s (%s)", PG_SHORT_COMMIT(commit), origin);
    if (ok && checked->same_files)
        ok = pg_add_text(context, &result->warnings,
                         "the working tree has just the files of the base, so no change was measured; to check the "
                         "last commit, add --base HEAD~");
    for (size_t i = 0; ok && i < checked->lacking.count; i++) {
        const char *text = checked->lacking.items[i];
        ok = context->policy.baseline.pass_missing
                 ? pg_add_text(context, &result->warnings, "%s; on_missing = pass lets that through", text)
                 : pg_add_doubt(context, result,
                                "%s; leave it out with --benchmark, or set [baseline] on_missing = pass", text);
    }
    return ok;
}

static bool check(struct pg_context *context)
{
    struct pg_git git = {.arena = context->arena, .err = context->err};
    struct pg_repository repository;
    struct pg_destinations destinations;
    struct pg_check_request request = {.repository = &repository, .out_dir = context->options.out_dir};
    const char **base = &request.commits[PG_BASE_SIDE], *origin;
    if (!plan(context, &request.record, &destinations) || !pg_repository_open(&git, &repository) ||
        !pg_choose_benchmarks(context, &git, &context->options.operands, &request) ||
        !find_base(context, &git, base, &origin) || !pg_check_outputs(context))
        return false;

    struct pg_checked checked;
    struct pg_result result;
    if (!pg_check(&git, &request, &checked)) {
        pg_progress_stop(context->progress);
        if (checked.signal != 0)
            raise(checked.signal); /* a calling script stops too only if this program dies of the signal */
        return false;
    }
    if (!merge(context, &checked, &result) || !add_remarks(context, &checked, *base, origin, &result))
        return false;
    context->status = pg_exit_for(&result);
    return pg_write_reports(context, &destinations, &result, NULL);
}

const struct pg_command pg_command_check = {
    PG_CHECK,
    "check",
    "[-- COMMAND...]",
    0,
    SIZE_MAX,
    "build, profile and gate the working tree against its merge base",
    "Builds the working tree, uncommitted and untracked files included, and its merge\n"
    "base, each in a clean checkout outside the repository. Then profiles COMMAND, or\n"
    "else each [benchmark] of profgate.ini, on both until the verdict is clear.\n"
    "Reports and exit statuses are those of `gate`.\n\n"
    "Examples:\n"
    "  profgate check\n"
    "  profgate check --build make -- ./bench\n"
    "  profgate check -- go test -bench Parse\n"
    "  profgate check --base v1.2 --benchmark parse --budget 2m -o report.html\n",
    check};
