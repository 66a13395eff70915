#include "cli/benchmarks.h"

#include "base/quote.h"
#include "cli/listener.h"
#include "git/checkout.h"

#include <strings.h>

/* One word is a whole command for the shell, as with `sh -c`. Several are arguments, as with `env`. */
static const char *join_words(struct pg_arena *arena, const struct pg_texts *words)
{
    const char *text = words->count == 1 ? words->items[0] : pg_shell_word(arena, words->items[0]);
    for (size_t i = 1; text && i < words->count; i++) {
        const char *word = pg_shell_word(arena, words->items[i]);
        text = word ? pg_arena_printf(arena, "%s %s", text, word) : NULL;
    }
    return text;
}

static bool choose_command(struct pg_context *context, const struct pg_texts *words, struct pg_check_request *request)
{
    if (context->options.benchmarks.count > 0)
        return pg_fail(context->err, NULL, 0, "give one or the other, and --benchmark once for each name",
                       "there is both --benchmark and a command");
    struct pg_benchmark_section *benchmark = PG_NEW(context->arena, struct pg_benchmark_section, 1);
    const char *command = join_words(context->arena, words);
    if (!benchmark || !command)
        return pg_fail_memory(context->err);
    if (pg_str_trim(pg_str_of(command)).len == 0)
        return pg_fail(context->err, NULL, 0, "--help has examples", "the command is empty");
    *(strstr(command, "{out}") ? &benchmark->record : &benchmark->run) = command;
    benchmark->build = context->options.build;
    request->benchmarks = benchmark;
    request->benchmark_count = 1;
    return true;
}

static bool is_among(const char *name, const struct pg_texts *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], name) == 0)
            return true;
    return false;
}

static bool check_names(struct pg_context *context, const struct pg_texts *known)
{
    const struct pg_texts *wanted = &context->options.benchmarks;
    for (size_t i = 0; i < wanted->count; i++) {
        if (is_among(wanted->items[i], known))
            continue;
        const char *list = join_words(context->arena, known);
        return list ? pg_fail(context->err, context->policy.file, 0, NULL,
                              "there is no [benchmark %s]; the benchmarks are: %s", wanted->items[i], list)
                    : pg_fail_memory(context->err);
    }
    return true;
}

static bool choose_sections(struct pg_context *context, struct pg_check_request *request)
{
    const struct pg_options *options = &context->options;
    size_t count = context->policy.benchmarks.count;
    if (count == 0)
        return pg_fail(context->err, context->policy.file, 0,
                       "give a command, as in `profgate check --build make -- ./bench`, or write a [benchmark NAME] "
                       "section; `profgate init` proposes some",
                       "there is no benchmark to run");
    struct pg_benchmark_section *chosen = PG_NEW(context->arena, struct pg_benchmark_section, count);
    struct pg_texts known = {PG_NEW(context->arena, const char *, count), count, count};
    if (!chosen || !known.items)
        return pg_fail_memory(context->err);
    request->benchmarks = chosen;
    for (size_t i = 0; i < count; i++) {
        struct pg_benchmark_section section = context->policy.benchmarks.items[i];
        known.items[i] = section.name;
        section.build = options->build ? options->build : section.build;
        if (options->benchmarks.count == 0 || is_among(section.name, &options->benchmarks))
            chosen[request->benchmark_count++] = section;
    }
    return check_names(context, &known);
}

/* Like any path in a policy, its commands lead from its folder. One outside the repository has only the working one. */
bool pg_choose_benchmarks(struct pg_context *context, struct pg_git *git, const struct pg_texts *command,
                          struct pg_check_request *request)
{
    const char *policy = command->count == 0 ? context->policy.path : NULL;
    if (policy) {
        const char *name = pg_str_base_name(pg_str_of(policy)).ptr;
        request->prefix =
            pg_repository_prefix(git, request->repository, pg_git_printf(git, "%.*s.", (int)(name - policy), policy));
        request->policy_name = request->prefix ? name : NULL;
    }
    if (!request->prefix)
        request->prefix = pg_repository_prefix(git, request->repository, ".");
    if (!request->prefix)
        request->prefix = "";
    return !git->failed &&
           (command->count > 0 ? choose_command(context, command, request) : choose_sections(context, request));
}

bool pg_plan_recording(struct pg_context *context, struct pg_record_request *record)
{
    const struct pg_options *o = &context->options;
    struct pg_plan_wishes wishes = {o->runs, o->min_runs, o->warmup, o->seed, o->budget};
    record->read = &context->read;
    record->listener = pg_listener_for(context->progress);
    record->gate = (struct pg_request){.task = PG_TASK_GATE,
                                       .policy = &context->policy,
                                       .alpha_share = 1 / (double)(1 + context->policy.drifts.count)};
    return pg_make_plan(&wishes, &record->plan, context->err) &&
           pg_parse_work(context, PG_RECORDED_SIDES, &record->gate.work);
}

/* The folder for runs is made first, since reports may go into it. */
bool pg_check_outputs(struct pg_context *context)
{
    const struct pg_options *o = &context->options;
    bool ok = !o->out_dir || !o->out_dir[0] || pg_make_folders(context->arena, o->out_dir, context->err);
    for (size_t i = 0; ok && i < o->outputs.count; i++)
        ok = pg_output_check(context->arena, o->outputs.items[i], context->err);
    return ok;
}

bool pg_find_commit(struct pg_git *git, const char *name, const char **commit)
{
    *commit = pg_git_commit(git, name);
    return *commit ||
           (!git->failed &&
            pg_fail(git->err, NULL, 0, pg_git_is_shallow(git) ? PG_SHALLOW_REMEDY : "check the name, or fetch it first",
                    "git knows no commit \"%s\"", name));
}
