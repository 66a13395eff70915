/* `run`: records both sides in turns until the verdict is clear, and then is a gate. */
#include "base/instant.h"
#include "cli/drift.h"
#include "cli/sides.h"
#include "gate/series.h"
#include "record/recorder.h"
#include "record/shell.h"
#include "report/common/phrase.h"
#include "stats/random.h"

#include <math.h>

enum { USUAL_LEAST = 5, USUAL_MOST = 20, USUAL_WARM_UPS = 1, MOST_ROUNDS = 999 };
static const double USUAL_BUDGET = 600;   /* seconds */
static const double WARM_UP_SHARE = 0.25; /* of the budget, after which no further warm-up starts */

struct plan {
    struct pg_schedule schedule;
    size_t warm_ups, seed;
    double budget;       /* seconds, or INFINITY */
    size_t despite_time; /* rounds that are made even if the budget is spent */
    size_t if_exact;     /* rounds that exact metrics get */
};

struct session {
    struct pg_context *context;
    struct plan plan;
    struct pg_recorder recorder;
    struct pg_random random;
    struct pg_side sides[2];
    struct pg_request request;
    double started;
    size_t rounds, first_side;
    const char *why_last; /* NULL while more rounds may come */
};

static bool parse_budget(const char *text, double *seconds, struct pg_error *err)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}, {"", 1}};
    *seconds = INFINITY;
    if (strcmp(text, "off") == 0)
        return true;
    for (size_t i = 0; i < PG_COUNT(units); i++) {
        struct pg_str number = pg_str_of(text);
        if (pg_str_cut_suffix(&number, units[i].suffix) && pg_parse_double(pg_str_trim(number), seconds) &&
            *seconds > 0) {
            *seconds *= units[i].seconds;
            return true;
        }
    }
    return pg_fail(err, NULL, 0, NULL, "--budget takes a time such as 90s, 10m or 1h, or off; not \"%s\"", text);
}

static bool check_command(const char *option, const char *command, struct pg_error *err)
{
    if (!command)
        return pg_fail(err, NULL, 0, "--help has examples", "run needs %s CMD", option);
    return pg_find_out(command) ||
           pg_fail(err, NULL, 0,
                   "put {out} where the profiler takes its output file, as in `perf record -o {out} ./app`",
                   "the command for %s has no {out}: %s", option, command);
}

static size_t or_else(size_t given, size_t otherwise)
{
    return given == PG_UNSET ? otherwise : given;
}

/* What the user gave outranks every default. */
static bool make_plan(const struct pg_options *options, struct plan *plan, struct pg_error *err)
{
    size_t least = or_else(options->min_runs, options->runs < USUAL_LEAST ? options->runs : USUAL_LEAST);
    size_t most = or_else(options->runs, least > USUAL_MOST ? least : USUAL_MOST);
    if (least == 0 || most == 0 || most > MOST_ROUNDS)
        return pg_fail(err, NULL, 0, NULL, "--runs and --min-runs take a number from 1 to %d", MOST_ROUNDS);
    if (least > most)
        return pg_fail(err, NULL, 0, NULL, "--min-runs %zu is more than --runs %zu", least, most);
    *plan = (struct plan){.schedule = {least, most},
                          .warm_ups = or_else(options->warmup, USUAL_WARM_UPS),
                          .seed = or_else(options->seed, (size_t)(pg_instant_now() % PG_SECOND)),
                          .budget = options->runs == PG_UNSET ? USUAL_BUDGET : INFINITY,
                          .despite_time = or_else(options->min_runs, options->budget ? 1 : least),
                          .if_exact = or_else(options->min_runs, 1)};
    return !options->budget || parse_budget(options->budget, &plan->budget, err);
}

static double elapsed(const struct session *s)
{
    return pg_seconds_now() - s->started;
}

/* A coin decides each odd round, and the next is its mirror: if going first is an advantage, both sides get it
 * equally often, where luck alone could give it to one side every time. */
static bool play_round(struct session *s, size_t round, bool warm_up)
{
    s->first_side = round % 2 == 1 ? pg_random_below(&s->random, 2) : 1 - s->first_side;
    return pg_record(&s->recorder, s->first_side, round, warm_up) &&
           pg_record(&s->recorder, 1 - s->first_side, round, warm_up);
}

static bool warm_up(struct session *s)
{
    for (size_t round = 1; round <= s->plan.warm_ups; round++) {
        if (s->context->options.budget && elapsed(s) > WARM_UP_SHARE * s->plan.budget)
            break;
        if (!play_round(s, round, true))
            return false;
        pg_tell(s->context, "warm-up %zu of %zu done after %.1f s", round, s->plan.warm_ups, elapsed(s));
    }
    return true;
}

static const char *why_last(const struct session *s, double round_seconds)
{
    if (!s->recorder.noisy && s->rounds >= s->plan.if_exact)
        return "exact metrics need no more";
    if (s->rounds >= s->plan.schedule.most)
        return "that is the most allowed (--runs)";
    if (s->rounds >= s->plan.despite_time && elapsed(s) + round_seconds > s->plan.budget)
        return "another round would overrun the time budget (--budget)";
    return NULL;
}

static bool play_rounds(struct session *s, enum pg_stop *stop, struct pg_result *result)
{
    struct pg_context *context = s->context;
    double warm = elapsed(s);
    for (*stop = PG_GO_ON; *stop == PG_GO_ON;) {
        if (!play_round(s, ++s->rounds, false))
            return false;
        pg_tell(context, "round %zu of at most %zu done after %.1f s", s->rounds, s->plan.schedule.most, elapsed(s));
        for (size_t i = 0; i < 2; i++)
            s->sides[i] = (struct pg_side){s->recorder.folder.sides[i], s->recorder.runs[i].items, s->rounds};
        s->why_last = why_last(s, (elapsed(s) - warm) / (double)s->rounds);
        if (!pg_series_look(context->arena, &s->request, s->plan.schedule, s->why_last != NULL, stop, result,
                            context->err))
            return false;
    }
    return true;
}

static bool add_note(const struct session *s, enum pg_stop stop, struct pg_result *result)
{
    struct pg_context *context = s->context;
    const char *why = stop == PG_STOP_FAILED    ? "the regression was clear"
                      : stop == PG_STOP_CLEARED ? "they rule out any increase beyond the limits"
                                                : s->why_last;
    const char *note = pg_arena_printf(
        context->arena, "made %zu run%s a side in %.1f s (seed %zu), and stopped%s because %s; the runs are in %s",
        s->rounds, pg_plural(s->rounds), elapsed(s), s->plan.seed, stop == PG_STOP_LAST ? "" : " early", why,
        s->recorder.folder.root);
    return (note && PG_PUSH(context->arena, &result->notes, note)) || pg_fail_memory(context->err);
}

static bool prepare(struct session *s, struct pg_destinations *destinations)
{
    struct pg_context *context = s->context;
    const struct pg_options *options = &context->options;
    if (!check_command("--base", options->base, context->err) ||
        !check_command("--head", options->head, context->err) || !make_plan(options, &s->plan, context->err) ||
        !pg_plan_reports(context, PG_SUBJECT_COMPARISON, destinations))
        return false;
    s->random = (struct pg_random){s->plan.seed};
    s->recorder = (struct pg_recorder){.context = context,
                                       .commands = {options->base, options->head},
                                       .time_limit = options->budget ? s->plan.budget : INFINITY};
    s->request = (struct pg_request){.task = PG_TASK_GATE,
                                     .policy = &context->policy,
                                     .sides = s->sides,
                                     .side_count = 2,
                                     .all_metrics = destinations->all_metrics,
                                     .paired = true,
                                     .alpha_share = 1 / (double)(1 + context->policy.drifts.count)};
    return pg_parse_work(context, 2, &s->request.work) && pg_find_drift_pins(context) &&
           pg_run_folder_make(context->arena, options->out_dir, &s->recorder.folder, context->err);
}

static bool run(struct pg_context *context)
{
    struct session s = {.context = context, .started = pg_seconds_now()};
    struct pg_destinations destinations;
    struct pg_result result;
    enum pg_stop stop;
    if (!prepare(&s, &destinations))
        return false;
    pg_tell(context, "recording into %s", s.recorder.folder.root);
    if (!warm_up(&s) || !play_rounds(&s, &stop, &result)) {
        pg_run_folder_give_up(&s.recorder.folder);
        return false;
    }
    if (!add_note(&s, stop, &result) || !pg_check_drifts(context, &s.request, &result))
        return false;
    context->status = pg_exit_for(&result);
    return pg_write_reports(context, &destinations, &result, NULL);
}

const struct pg_command pg_command_run = {
    PG_RUN,
    "run",
    "--base CMD --head CMD",
    0,
    0,
    "record both sides in turns, then gate",
    "Runs the two shell commands in shuffled turns; each must write a profile to {out}.\n"
    "After one warm-up it makes 5 to 20 runs a side, for about ten minutes at most,\n"
    "and stops once the verdict is clear. The runs are kept under profgate-runs/.\n"
    "Reports and exit statuses are those of `gate`.\n\n"
    "Examples:\n"
    "  profgate run --base 'perf record -g -o {out} old/app' \\\n"
    "               --head 'perf record -g -o {out} new/app'\n"
    "  profgate run --base 'cd old && go test -cpuprofile {out}' \\\n"
    "               --head 'go test -cpuprofile {out}' --budget 5m -o report.html\n",
    run};
