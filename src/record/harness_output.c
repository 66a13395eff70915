#include "record/harness_output.h"

#include "base/quote.h"
#include "model/results.h"
#include "read/registry.h"
#include "read/results/criterion.h"
#include "runs/repeats.h"
#include "runs/runs.h"
#include "runs/scale.h"

#include <math.h>

#define CRITERION_FOLDER "target/criterion"

static const char *path_in(struct pg_arena *arena, const struct pg_turn *turn, struct pg_str name)
{
    const char *folder = pg_str_starts(name, "/") ? "" : turn->job.directory ? turn->job.directory : ".";
    return pg_arena_printf(arena, "%s/%.*s", folder, (int)name.len, name.ptr);
}

static bool holds_results(const char *path)
{
    struct pg_arena scratch = {0};
    struct pg_error ignored;
    struct pg_input *in = pg_input_open(&scratch, path, NULL, &ignored);
    const struct pg_reader *reader = in ? pg_registry_choose(in, NULL, &ignored) : NULL;
    pg_input_close(in);
    pg_arena_release(&scratch);
    return reader && pg_results_kind_of(reader->name);
}

static bool wrote_results(const struct pg_turn *turn, const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && pg_modified(&status) >= turn->began &&
           holds_results(path);
}

static bool wrote_for_criterion(struct pg_arena *scratch, const struct pg_turn *turn)
{
    struct pg_paths samples;
    struct pg_error ignored;
    const char *folder = path_in(scratch, turn, PG_STR(CRITERION_FOLDER));
    if (!folder || !pg_is_folder(folder) || !pg_find_criterion_samples(scratch, folder, &samples, &ignored))
        return false;
    for (size_t i = 0; i < samples.count; i++)
        if (wrote_results(turn, samples.items[i]))
            return true;
    return false;
}

static bool both_wrote(struct pg_arena *scratch, const struct pg_turn *turns, struct pg_str name)
{
    return name.len > 0 && wrote_results(&turns[0], path_in(scratch, &turns[0], name)) &&
           wrote_results(&turns[1], path_in(scratch, &turns[1], name));
}

/* Empty if there is none. */
static struct pg_str find_file(struct pg_arena *scratch, const struct pg_turn *turns, const char *command)
{
    for (const char *word = command; *word; word += *word != '\0') {
        struct pg_str name = {word, strcspn(word, " \t\n='\";&|<>()")};
        if (both_wrote(scratch, turns, name))
            return name;
        word += name.len;
    }
    struct pg_paths entries = {0};
    struct pg_error ignored;
    const char *folder = path_in(scratch, &turns[1], PG_STR("."));
    if (!folder || !pg_list_folder(scratch, folder, &entries, &ignored))
        return PG_STR("");
    for (size_t i = 0; i < entries.count; i++)
        if (both_wrote(scratch, turns, pg_str_base_name(pg_str_of(entries.items[i]))))
            return pg_str_base_name(pg_str_of(entries.items[i]));
    return PG_STR("");
}

bool pg_find_harness_output(const struct pg_recorder *recorder, const struct pg_turn *turns,
                            struct pg_harness_output *output)
{
    struct pg_arena scratch = {0};
    struct pg_str file = find_file(&scratch, turns, recorder->benchmark->commands[1]);
    *output = (struct pg_harness_output){PG_OUTPUT_NONE, NULL};
    if (file.len > 0)
        *output = (struct pg_harness_output){PG_OUTPUT_FILE, pg_arena_strndup(recorder->arena, file.ptr, file.len)};
    else if (holds_results(turns[0].job.log) && holds_results(turns[1].job.log))
        output->kind = PG_OUTPUT_PRINTED;
    else if (wrote_for_criterion(&scratch, &turns[0]) && wrote_for_criterion(&scratch, &turns[1]))
        *output = (struct pg_harness_output){PG_OUTPUT_CRITERION, CRITERION_FOLDER};
    bool ok = !scratch.failed && !recorder->arena->failed;
    pg_arena_release(&scratch);
    return ok || pg_fail_memory(recorder->err);
}

/* Nothing may be left of an earlier round: Criterion keeps benchmarks that are gone, and a script may append. */
const char *pg_redirect_harness_output(struct pg_arena *arena, struct pg_harness_output output, const char *command)
{
    if (output.kind == PG_OUTPUT_PRINTED)
        return pg_arena_printf(arena, "(%s\n) | tee {out}", command);
    if (output.kind == PG_OUTPUT_CRITERION)
        return pg_arena_printf(arena, "export CRITERION_HOME={out}\n%s", command);
    const char *file = pg_shell_word(arena, output.file);
    return file ? pg_arena_printf(arena, "rm -f -- %s\n(%s\n)\ncp -- %s {out}", file, command, file) : NULL;
}

/* A harness goes by the wall clock, which on a shared core also counts the other side's turns. */
static const struct pg_profile *as_if_alone(struct pg_arena *arena, const struct pg_profile *run,
                                            const struct pg_turn *turn)
{
    const struct pg_usage *usage = &turn->outcome.usage;
    size_t time = pg_profile_find_metric(run, "time");
    double own = (usage->cpu + usage->idle) / usage->wall;
    if (turn->job.core == PG_ANY_CORE || time == PG_NOT_FOUND || !(own > 0 && own < 1))
        return run;
    return pg_scale_run(arena, run, run->values[time].total * own, 1);
}

bool pg_add_call_figures(const struct pg_recorder *recorder, struct pg_harness_output output,
                         const struct pg_turn *turn, struct pg_call_figures *figures)
{
    struct pg_arena *arena = recorder->arena;
    struct pg_error ignored;
    struct pg_side side;
    const char *path = output.file ? path_in(arena, turn, pg_str_of(output.file)) : turn->job.log;
    if (output.kind == PG_OUTPUT_NONE || !path ||
        !pg_read_side(arena, &path, 1, &(struct pg_read_options){.threads = 1}, &side, NULL, &ignored) ||
        !side.runs[0]->results)
        return !arena->failed || pg_fail_memory(recorder->err);
    const struct pg_profile *run = pg_join_repeats(arena, side.runs, side.run_count, recorder->err);
    if (!run)
        return false;
    run = as_if_alone(arena, run, turn);
    return (run && PG_PUSH(arena, &figures->runs[turn->side], run)) || pg_fail_memory(recorder->err);
}

static double figure_of(const struct pg_profile *run, const char *metric, const struct pg_symbol *benchmark)
{
    for (size_t s = 0; s < run->symbol_count; s++)
        if (strcmp(run->symbols[s].name, benchmark->name) == 0 &&
            strcmp(run->symbols[s].module, benchmark->module) == 0)
            return pg_result_at(run, pg_profile_find_metric(run, metric), s);
    return NAN;
}

/* BenchmarkParse/size=10-8 runs in the function shop.BenchmarkParse, or in its closure shop.BenchmarkParse.func1. */
static bool lies_on_path(const char *benchmark, const struct pg_texts *path)
{
    size_t length = strcspn(benchmark, "/-[:");
    for (size_t i = 0; i < path->count; i++)
        for (const char *at = path->items[i]; *at; at++)
            if (strncmp(at, benchmark, length) == 0 && !pg_is_letter(at[length]) && !pg_is_digit(at[length]))
                return true;
    return false;
}

static struct pg_per_call choose_benchmark(const struct pg_profile *const *sides, const struct pg_finding *finding)
{
    const char *own = finding->metric->name;
    const char *metric = pg_profile_find_metric(sides[1], own) != PG_NOT_FOUND ? own : "time";
    struct pg_per_call best = {0};
    bool best_on_path = false;
    for (const struct pg_symbol *s = sides[1]->symbols; s < sides[1]->symbols + sides[1]->symbol_count; s++) {
        double base = figure_of(sides[0], metric, s), head = figure_of(sides[1], metric, s);
        bool on_path = lies_on_path(s->name, &finding->path);
        if (isnan(base + head) ||
            (best.benchmark && (on_path != best_on_path ? best_on_path : head * best.base <= best.head * base)))
            continue;
        best = (struct pg_per_call){s->name, &sides[1]->metrics[pg_profile_find_metric(sides[1], metric)], base, head};
        best_on_path = on_path;
    }
    return best;
}

bool pg_attach_call_figures(const struct pg_recorder *recorder, const struct pg_call_figures *figures,
                            struct pg_result *result)
{
    const struct pg_profile *sides[PG_RECORDED_SIDES];
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        if (figures->runs[s].count == 0)
            return true;
        sides[s] = pg_join_repeats(recorder->arena, figures->runs[s].items, figures->runs[s].count, recorder->err);
        if (!sides[s])
            return false;
    }
    for (size_t i = 0; i < result->findings.count; i++)
        result->findings.items[i].per_call = choose_benchmark(sides, &result->findings.items[i]);
    return true;
}
