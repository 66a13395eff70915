#include "cli/commands/baseline_record.h"

#include "base/minmax.h"
#include "cli/benchmarks.h"
#include "cli/stored.h"
#include "git/lineage.h"
#include "report/common/phrase.h"
#include "track/fill.h"

#include <signal.h>

enum { USUAL_ROUNDS = 8, WORDS_BEFORE_COMMAND = 2 };

/* No verdict is wanted. So the count of rounds is fixed, and with no limit on the total none are spent on waiting. */
static bool plan(struct pg_context *context, struct pg_record_request *record)
{
    context->policy.drifts.count = 0;
    context->policy.total.max_increase = (struct pg_limit){0};
    context->policy.total.max_value.on = false;
    if (!pg_plan_recording(context, record))
        return false;
    struct pg_plan *plan = &record->plan;
    size_t rounds =
        context->options.runs != PG_UNSET ? context->options.runs : pg_max(plan->schedule.least, USUAL_ROUNDS);
    plan->schedule = plan->together = (struct pg_schedule){rounds, rounds};
    return true;
}

/* A store that cannot be written is refused before any long work. One in the working tree is no part of a benchmark. */
static bool open_store(struct pg_context *context, struct pg_git *git, struct pg_fill_request *request)
{
    if (!pg_open_suite(context, request->suite) ||
        !pg_make_folders(context->arena, request->suite->store, context->err))
        return false;
    const char *prefix = pg_repository_prefix(git, request->check.repository, request->suite->store);
    request->check.never_lent = prefix && *prefix ? prefix : NULL;
    return !git->failed;
}

bool pg_baseline_record(struct pg_context *context)
{
    const struct pg_options *o = &context->options;
    if (o->leading != WORDS_BEFORE_COMMAND)
        return pg_fail(context->err, NULL, 0, "a command goes after --", "`baseline record` takes one RANGE");
    struct pg_git git = {.arena = context->arena, .err = context->err};
    struct pg_repository repository;
    struct pg_suite suite;
    struct pg_fill_request request = {.check = {.repository = &repository}, .suite = &suite, .branch = o->branch};
    struct pg_texts command = {o->operands.items + o->leading, o->operands.count - o->leading, 0};
    if (!plan(context, &request.check.record) || !pg_repository_open(&git, &repository) ||
        !pg_git_range(&git, o->operands.items[1], &request.commits) ||
        !pg_choose_benchmarks(context, &git, &command, &request.check) || !open_store(context, &git, &request))
        return false;
    if (request.commits.count == 0)
        pg_print_warning(context, "the range has no commit; write the older end first");

    struct pg_filled filled;
    if (!pg_fill_store(&git, &request, &filled)) {
        pg_progress_stop(context->progress);
        if (filled.signal != 0)
            raise(filled.signal);
        return false;
    }
    return pg_print_line(context, "Recorded %zu commit%s in %s%s%s", filled.recorded, pg_plural(filled.recorded),
                         suite.folder,
                         filled.known ? pg_phrase(context->arena, "; it had %zu already", filled.known) : "",
                         filled.failed ? pg_phrase(context->arena, "; %zu did not build or run", filled.failed) : "");
}
