/* `bisect`: which commit made it slower? */
#include "bisect/bisect.h"

#include "cli/benchmarks.h"
#include "git/checkout.h"
#include "report/bisection/bisection.h"

#include <signal.h>

/* A release branch's tag is a natural GOOD, though it is no ancestor. The search then starts where it forked. */
static bool find_ends(struct pg_context *context, struct pg_git *git, const char **ends, struct pg_texts *warnings)
{
    const struct pg_options *o = &context->options;
    if (o->leading < 1 || o->leading > PG_RECORDED_SIDES)
        return pg_fail(context->err, NULL, 0, "a command goes after --",
                       "bisect takes a GOOD commit, and a BAD one or none");
    const char *good_name = o->operands.items[0], *bad_name = o->leading > 1 ? o->operands.items[1] : "HEAD", *good;
    if (!pg_find_commit(git, good_name, &good) || !pg_find_commit(git, bad_name, &ends[PG_HEAD_SIDE]))
        return false;
    const char *fork = ends[PG_BASE_SIDE] = pg_git_ask(git, "merge-base", good, ends[PG_HEAD_SIDE]);
    if (!fork)
        return !git->failed && pg_fail(context->err, NULL, 0, pg_git_is_shallow(git) ? PG_SHALLOW_REMEDY : NULL,
                                       "%s and %s have no common ancestor", good_name, bad_name);
    if (strcmp(fork, ends[PG_HEAD_SIDE]) == 0)
        return pg_fail(context->err, NULL, 0, "give the older, faster commit first", "%s is not older than %s",
                       good_name, bad_name);
    return strcmp(fork, good) == 0 ||
           pg_add_text(context, warnings, "%s is no ancestor of %s, so their merge base %.*s was taken as GOOD",
                       good_name, bad_name, PG_SHORT_COMMIT(fork));
}

static bool write_report(struct pg_context *context, struct pg_destination to, const struct pg_bisection *bisection)
{
    struct pg_report_options style = pg_style_for(context, to);
    struct pg_output out;
    if (!pg_open_output(context, to.path, &out))
        return false;
    (pg_wants_json(to) ? pg_render_bisection_json : pg_render_bisection_text)(context->arena, bisection, &style, &out);
    return pg_output_finish(&out, context->err);
}

static bool bisect(struct pg_context *context)
{
    const struct pg_options *o = &context->options;
    struct pg_git git = {.arena = context->arena, .err = context->err};
    struct pg_repository repository;
    struct pg_destinations destinations;
    struct pg_check_request request = {.repository = &repository};
    struct pg_texts command = {o->operands.items + o->leading, o->operands.count - o->leading, 0}, warnings = {0};
    context->policy.drifts.count = 0; /* they hold the newest commit against the store, not one against another */
    if (!pg_plan_text_or_json(context, &destinations) || !pg_plan_recording(context, &request.record) ||
        !pg_repository_open(&git, &repository) || !find_ends(context, &git, request.commits, &warnings) ||
        !pg_choose_benchmarks(context, &git, &command, &request) || !pg_check_outputs(context))
        return false;

    struct pg_bisection bisection;
    int signal;
    if (!pg_bisect(&git, &request, &bisection, &signal)) {
        pg_progress_stop(context->progress);
        if (signal != 0)
            raise(signal);
        return false;
    }
    context->status = pg_named_commit(&bisection) ? PG_EXIT_OK : PG_EXIT_INCONCLUSIVE;
    bool ok = pg_add_texts(context, &bisection.warnings, &warnings);
    for (size_t i = 1; ok && i <= destinations.count; i++)
        ok = write_report(context, destinations.items[i % destinations.count], &bisection);
    return ok;
}

const struct pg_command pg_command_bisect = {
    PG_BISECT,
    "bisect",
    "GOOD [BAD] [-- COMMAND...]",
    1,
    SIZE_MAX,
    "find the commit that made it slower",
    "Confirms that BAD (default: HEAD) is slower than GOOD, and follows the function\n"
    "to blame through the commits between them. Benchmarks are those of `check`.\n"
    "Exits 0 if it names a commit, and 3 if it cannot. Text or JSON.\n\n"
    "Examples:\n"
    "  profgate bisect v1.2\n"
    "  profgate bisect v1.2 v1.3 --build make -- ./bench\n",
    bisect};
