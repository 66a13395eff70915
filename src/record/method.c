#include "record/method.h"

#include "base/output.h"

#include <math.h>

/* A shorter command is repeated, so that the profiler's start is not most of a round. */
static const double LEAST_SECONDS = 0.3, MOST_REPEATS = 200;
/* Go's benchmarks get more calls instead, enough for this long. */
static const double GO_SECONDS = 1;
/* One count for all of Go's benchmarks would leave the quick ones unseen, if they differ by more. */
static const double SIMILAR_CALLS = 10;
/* A profile with this much more time than the program had on the core is of the wall clock. */
static const double WALL_CLOCK_RATIO = 1.25;

static bool has_own_profiler(const struct pg_method *method)
{
    return method->recorder->benchmark->profiler == PG_PROFILER_COMMAND;
}

bool pg_method_prepare(struct pg_method *method)
{
    const struct pg_benchmark *benchmark = method->recorder->benchmark;
    const struct pg_texts *metrics = &method->recorder->request->gate.policy->gate.metrics;
    method->repeats = 1;
    for (size_t i = 0; i < metrics->count; i++)
        method->traits.wants_allocations |= pg_str_starts(pg_str_of(metrics->items[i]), "alloc_");
    method->traits.go_test =
        benchmark->profiler == PG_PROFILER_GO || (!has_own_profiler(method) && pg_is_go_test(benchmark->commands[1]));
    if (method->traits.go_test)
        return pg_prepare_go(method->recorder, &method->go);
    bool ok = has_own_profiler(method) || pg_prepare_jmh(method->recorder, &method->jmh);
    method->traits.jmh = method->jmh.calls.count > 0;
    return ok;
}

static bool choose_go_calls(struct pg_method *method, const struct pg_turn *base)
{
    struct pg_go_results results;
    if (!pg_read_go_results(method->recorder->arena, base->job.log, &results, method->recorder->err))
        return false;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < results.count; i++) {
        least = fmin(least, results.items[i].calls);
        most = fmax(most, results.items[i].calls);
    }
    method->go_calls = results.count > 0 && most <= SIMILAR_CALLS * least ? least : 0;
    return true;
}

bool pg_method_choose(struct pg_method *method, const struct pg_turn *warm_ups)
{
    struct pg_recorder *recorder = method->recorder;
    enum pg_profiler profiler = recorder->benchmark->profiler;
    method->by_results = warm_ups[0].has_results;
    if (method->by_results)
        return true;
    if (!pg_find_harness_output(recorder, warm_ups, &method->output))
        return false;
    if (has_own_profiler(method))
        return choose_go_calls(method, &warm_ups[0]);
    /* A harness whose count of calls cannot be fixed from here would give profiles that say nothing. */
    method->by_results = method->output.kind != PG_OUTPUT_NONE && !method->traits.go_test && !method->traits.jmh &&
                         (profiler == PG_PROFILER_AUTO || profiler == PG_PROFILER_NONE);
    if (method->by_results)
        return pg_announce(recorder, "the command writes the results of its benchmarks, so those are compared");
    const struct pg_usage *base = &warm_ups[0].outcome.usage, *head = &warm_ups[1].outcome.usage;
    method->traits.program = warm_ups[1].outcome.program;
    method->traits.cpu = fmax(base->cpu, head->cpu);
    pg_choose_tools(recorder->benchmark->profiler, method->traits, method->tools);
    if (method->traits.go_test && method->go.calls.items[0].pattern && !method->tools[0]->exact)
        method->repeats =
            (size_t)fmin(ceil(GO_SECONDS / (method->traits.cpu + fmax(base->idle, head->idle))), MOST_REPEATS);
    else if (method->tools[0]->repeatable && !method->traits.go_test && !method->traits.jmh)
        method->repeats =
            (size_t)fmin(ceil(LEAST_SECONDS / (method->traits.cpu + fmax(base->idle, head->idle))), MOST_REPEATS);
    return true;
}

static const char *repeated(struct pg_arena *arena, const char *command, size_t repeats)
{
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, arena);
    pg_puts(&out, "for _ in");
    for (size_t i = 0; i < repeats; i++)
        pg_puts(&out, " .");
    pg_printf(&out, "; do (%s\n); done", command);
    return pg_output_text(&out, &text) ? text.ptr : NULL;
}

bool pg_method_apply(const struct pg_method *method, struct pg_turn *turn, bool profiled)
{
    const struct pg_recorder *recorder = method->recorder;
    struct pg_arena *arena = recorder->arena;
    struct pg_job_spec *job = &turn->job;
    turn->profiled = profiled || has_own_profiler(method);
    turn->tool = profiled ? method->tools[0] : NULL;
    bool by_go = turn->tool == &pg_tool_go;
    const char *const go_profiles[] = {by_go ? "cpu" : NULL, method->traits.wants_allocations ? "mem" : NULL, NULL};
    if (method->by_results && method->output.kind != PG_OUTPUT_NONE)
        job->command = pg_redirect_harness_output(arena, method->output, job->command);
    else if (method->traits.go_test)
        job->command = pg_go_command(arena, &method->go, turn->side, method->repeats, go_profiles);
    else if (method->traits.jmh)
        job->command = pg_jmh_command(arena, &method->jmh, turn->side, turn->tool && turn->tool->knows_cpu);
    else if (method->go_calls > 0 && pg_is_go_test(job->command))
        job->command = pg_arena_printf(arena, "export GOFLAGS=\"$(go env GOFLAGS) -benchtime=%.0fx\"\n%s",
                                       method->go_calls, job->command);
    else if (method->repeats > 1)
        job->command = repeated(arena, job->command, method->repeats);
    return (job->command || pg_fail_memory(recorder->err)) &&
           (!turn->tool || pg_apply_tool(arena, turn->tool, method->traits, recorder->folder.work, job, recorder->err));
}

bool pg_method_fall_back(struct pg_method *method, const struct pg_turn *turn)
{
    struct pg_recorder *recorder = method->recorder;
    const struct pg_tool *failed = method->tools[0];
    if (!failed || !method->tools[1]) {
        (void)pg_blame_turn(recorder, turn);
        if (failed && !recorder->err->remedy)
            recorder->err->remedy = failed->remedy;
        recorder->recording->not_found &= !failed;
        return false;
    }
    memmove(method->tools, method->tools + 1, PG_MOST_TOOLS * sizeof(const struct pg_tool *));
    bool missing = turn->outcome.end == PG_JOB_LOST;
    return pg_announce(recorder, "%s %s, so this goes by %s; %s, %s", failed->name,
                       missing ? "is missing" : "did not work here", method->tools[0]->name,
                       method->tools[0] == &pg_tool_none ? "to have functions named" : "for more detail",
                       failed->remedy);
}

static bool has_symbol(const struct pg_profile *run, const char *name)
{
    for (size_t s = 0; s < run->symbol_count; s++)
        if (strcmp(run->symbols[s].name, name) == 0)
            return true;
    return false;
}

/* Sets *work relative to the first run, or to 0 if Go's output does not tell. A loop over b.N is first tried with
 * smaller counts, which are in the profile and not in the output; one over b.Loop() is not. */
static bool count_go_work(struct pg_method *method, const struct pg_turn *turn, double *work)
{
    struct pg_go_results results;
    const struct pg_go_results *first = &method->go_first;
    if (!pg_read_go_results(method->recorder->arena, turn->job.log, &results, method->recorder->err))
        return false;
    if (first->count == 0)
        method->go_first = results;
    *work = results.count > 0 && results.count == first->count;
    for (size_t i = 0; *work > 0 && i < results.count; i++)
        if (results.items[i].calls != first->items[i].calls)
            *work = results.count == 1 && !has_symbol(turn->run, "testing.(*B).launch")
                        ? results.items[i].calls / first->items[i].calls
                        : 0;
    return true;
}

/* Whether a profile that the command made by itself may hold the other side's time. Its CPU time is the poorer
 * measure otherwise, as it includes the profiler's. */
static bool is_of_wall_clock(const struct pg_turn *turn)
{
    static const char *const of_cpu[] = {"perf", "perf-data", "pprof", "gprof", "callgrind", "ghc"};
    const struct pg_profile *run = turn->run;
    size_t time = pg_profile_find_metric(run, "time");
    for (size_t i = 0; i < PG_COUNT(of_cpu); i++)
        if (strcmp(run->format, of_cpu[i]) == 0)
            return time != PG_NOT_FOUND && run->values[time].total > WALL_CLOCK_RATIO * turn->outcome.usage.cpu;
    return true;
}

bool pg_method_describe(struct pg_method *method, const struct pg_turn *base, const struct pg_turn *head,
                        enum pg_round_kind kind, struct pg_round *round)
{
    const struct pg_turn *turns[] = {base, head};
    bool has_profiles = kind != PG_ROUND_ALONE && !base->has_results,
         counts = has_profiles && has_own_profiler(method) && !method->recorder->request->gate.work;
    double work[] = {0, 0};
    if (counts && (!count_go_work(method, base, &work[0]) || !count_go_work(method, head, &work[1])))
        return false;
    bool counted = work[0] > 0 && work[1] > 0;
    *round = (struct pg_round){.kind = kind, .counted = counted || method->traits.go_test || method->traits.jmh};
    if (has_profiles)
        round->to_cpu = base->tool ? !base->tool->exact && !base->tool->knows_cpu
                                   : kind == PG_ROUND_TOGETHER && (is_of_wall_clock(base) || is_of_wall_clock(head));
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        if (has_profiles && !pg_add_call_figures(method->recorder, method->output, turns[s], &method->calls))
            return false;
        struct pg_usage usage = turns[s]->outcome.usage;
        usage.work = counted ? work[s] : (double)method->repeats;
        round->sides[s] = pg_usage_as_kept(usage);
    }
    return true;
}
