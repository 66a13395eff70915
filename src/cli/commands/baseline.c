/* `profgate baseline`: add, record, list, verify, pin, unpin and prune. */
#include "cli/commands/baseline_list.h"
#include "cli/commands/baseline_record.h"
#include "cli/judge.h"
#include "cli/stored.h"
#include "git/git.h"
#include "report/common/escape.h"
#include "report/common/phrase.h"
#include "store/choose.h"
#include "store/pin.h"
#include "store/prune.h"
#include "store/stamp.h"
#include "store/verify.h"

static bool print_run_warnings(struct pg_context *context, const struct pg_side *side)
{
    for (size_t i = 0; i < side->run_count; i++)
        if (!pg_print_run_warnings(context, side->runs[i]))
            return false;
    struct pg_workloads workloads;
    struct pg_texts warnings = {0};
    if (!pg_workloads_of(context, side, 1, &workloads))
        return false;
    bool named = workloads.items.count > 0 && workloads.items.items[0].naming.numbers == PG_NO_NUMBERS;
    if (!workloads.unlike || named) /* a record keeps the names that tell benchmarks apart */
        return true;
    if (!pg_add_text(context, &warnings, "%s; a gate can pass only if it matches them by name", workloads.unlike))
        return false;
    pg_print_warning(context, warnings.items[0]);
    return true;
}

/* Several operands, as a shell makes of a glob, are the runs of one side. */
static bool read_runs(struct pg_context *context, const struct pg_suite *suite, struct pg_side *side,
                      struct pg_paths *not_code)
{
    const struct pg_texts *operands = &context->options.operands;
    const char *policy = context->policy.path;
    if (!PG_PUSH(context->arena, not_code, suite->store) || (policy && !PG_PUSH(context->arena, not_code, policy)))
        return pg_fail_memory(context->err);
    return pg_read_side(context->arena, operands->items + 1, operands->count - 1, &context->read, side, not_code,
                        context->err) &&
           print_run_warnings(context, side);
}

static bool add(struct pg_context *context)
{
    const struct pg_options *options = &context->options;
    struct pg_stamp_request request = {.commit = options->commit, .branch = options->branch, .time = options->time};
    struct pg_suite suite;
    struct pg_stamp stamp;
    struct pg_side side;
    struct pg_added added;
    const char *warning;
    if (!pg_open_suite(context, &suite) || !read_runs(context, &suite, &side, &request.not_code) ||
        !pg_make_stamp(context->arena, &suite, &request, &stamp, &warning, context->err) ||
        !pg_suite_add(context->arena, &suite, &stamp, &side, &added, context->err))
        return false;
    if (warning)
        pg_print_warning(context, warning);
    if (!added.path)
        return pg_print_line(context, "Commit %.*s already has %s; nothing changed", PG_SHORT_COMMIT(stamp.commit),
                             side.run_count == 1 ? "this run" : "these runs");
    return pg_print_line(context, "Recorded %zu run%s of commit %.*s, which now has %zu: %s", added.new_runs,
                         pg_plural(added.new_runs), PG_SHORT_COMMIT(stamp.commit), added.all_runs, added.path);
}

static bool print_fault(struct pg_context *context, const struct pg_error *fault)
{
    const char *text =
        pg_arena_printf(context->arena, "%s%s%.0zu: %s%s%s", fault->file, fault->line ? ":" : "", fault->line,
                        fault->cause, fault->remedy ? "; " : "", fault->remedy ? fault->remedy : "");
    if (text)
        pg_print_warning(context, text);
    return text || pg_fail_memory(context->err);
}

static bool verify(struct pg_context *context)
{
    const char *store = context->policy.baseline.store ? context->policy.baseline.store : PG_DEFAULT_STORE;
    struct pg_audit audit;
    if (!pg_store_verify(context->arena, store, context->policy.baseline.suite, context->read.threads, &audit,
                         context->err))
        return false;
    for (size_t i = 0; i < audit.faults.count; i++)
        if (!print_fault(context, audit.faults.items[i]))
            return false;
    if (audit.faults.count > 0)
        return pg_fail(context->err, store, 0, NULL, "the store has %zu faulty file%s", audit.faults.count,
                       pg_plural(audit.faults.count));
    return pg_print_line(context, "%s is sound: %zu record%s and %zu pin%s in %zu suite%s", store, audit.records,
                         pg_plural(audit.records), audit.pins, pg_plural(audit.pins), audit.suites,
                         pg_plural(audit.suites));
}

/* An operand, which may be written with the '@' of a side. */
static const char *bare_operand(const struct pg_context *context, size_t index)
{
    const char *operand = context->options.operands.items[index];
    return operand + (operand[0] == '@');
}

static bool pin(struct pg_context *context)
{
    const char *name = bare_operand(context, 1), *before;
    struct pg_suite suite;
    struct pg_choice choice;
    if (!pg_open_suite(context, &suite) ||
        !pg_choose(context->arena, &suite, bare_operand(context, 2), context->policy.baseline.target_branch, &choice,
                   context->err) ||
        !pg_entries_describe(context->arena, choice.entry, 1, 1, context->err) ||
        !pg_suite_pin(context->arena, &suite, name, choice.entry->commit, &before, context->err))
        return false;
    const char *commit = choice.entry->commit;
    if (before[0] && strcmp(before, commit) != 0)
        return pg_print_line(context, "Moved @%s from commit %.*s to %.*s", name, PG_SHORT_COMMIT(before),
                             PG_SHORT_COMMIT(commit));
    return pg_print_line(context, "@%s is %s commit %.*s", name, before[0] ? "already" : "now",
                         PG_SHORT_COMMIT(commit));
}

static bool unpin(struct pg_context *context)
{
    const char *name = bare_operand(context, 1), *before;
    struct pg_suite suite;
    struct pg_pins pins;
    if (!pg_open_suite(context, &suite) || !pg_suite_pins(context->arena, &suite, &pins, context->err))
        return false;
    if (!pg_find_pin(&pins, name))
        return pg_fail(context->err, suite.folder, 0, "`profgate baseline list` shows the pins",
                       "there is no pin \"%s\"", name);
    return pg_suite_pin(context->arena, &suite, name, "", &before, context->err) &&
           pg_print_line(context, "Removed @%s from commit %.*s", name, PG_SHORT_COMMIT(before));
}

static bool plan_prune(struct pg_context *context, struct pg_prune_request *request)
{
    const struct pg_options *options = &context->options;
    *request = (struct pg_prune_request){.keep = options->keep == PG_UNSET ? 0 : options->keep,
                                         .before = INT64_MAX,
                                         .target_branch = context->policy.baseline.target_branch,
                                         .spare_target = options->keep == PG_UNSET,
                                         .dry_run = options->dry_run,
                                         .threads = context->read.threads};
    if (options->keep == PG_UNSET && !options->older_than)
        return pg_fail(context->err, NULL, 0, "give --keep COUNT, --older-than AGE, or both",
                       "`baseline prune` needs a limit");
    return !options->older_than || pg_parse_cutoff(options->older_than, pg_instant_now(), &request->before) ||
           pg_fail(context->err, NULL, 0, "write an age such as 12h, 90d, 8w, 6mo or 1y, or a date such as 2026-03-01",
                   "--older-than \"%s\" is neither an age nor a date", options->older_than);
}

static bool prune(struct pg_context *context)
{
    struct pg_prune_request request;
    struct pg_suite suite;
    struct pg_pruned pruned;
    if (!plan_prune(context, &request) || !pg_open_suite(context, &suite) ||
        !pg_suite_prune(context->arena, &suite, &request, &pruned, context->err))
        return false;
    const char *verb = request.dry_run ? "Would remove" : "Removed";
    for (size_t i = 0; i < pruned.removed.count; i++) {
        const struct pg_entry *entry = &pruned.removed.items[i];
        if (!pg_print_line(context, "%s %.*s (%s, %zu run%s)", verb, PG_SHORT_COMMIT(entry->commit),
                           pg_instant_show(entry->time).text, entry->run_count, pg_plural(entry->run_count)))
            return false;
    }
    const char *spared = pruned.spared ? pg_phrase(context->arena, ", %zu because of a pin", pruned.spared) : "";
    return pg_print_line(context, "%s %zu commit%s from %s and %s %zu%s", verb, pruned.removed.count,
                         pg_plural(pruned.removed.count), suite.folder, request.dry_run ? "keep" : "kept", pruned.kept,
                         spared);
}

struct action {
    const char *name, *operands;
    size_t least, most;
    bool (*run)(struct pg_context *context);
};

static const struct action actions[] = {
    {"add", " SIDE", 1, SIZE_MAX, add},
    {"list", "", 0, 0, pg_baseline_list},
    {"verify", "", 0, 0, verify},
    {"pin", " NAME COMMIT", 2, 2, pin},
    {"unpin", " NAME", 1, 1, unpin},
    {"prune", "", 0, 0, prune},
    {"record", " RANGE [-- COMMAND...]", 1, SIZE_MAX, pg_baseline_record},
};

/* An option that was ignored would mislead: think of `add --dry-run`. */
static bool check_options(struct pg_context *context, const struct action *action)
{
    const struct pg_options *o = &context->options;
    const struct {
        const char *option, *action;
        bool given;
    } uses[] = {
        {"--commit", "add", o->commit != NULL},
        {"--branch", "add", o->branch != NULL && action->run != pg_baseline_record},
        {"--benchmark", "record", o->benchmarks.count > 0},
        {"--build", "record", o->build != NULL},
        {"--runs", "record", o->runs != PG_UNSET},
        {"--min-runs", "record", o->min_runs != PG_UNSET},
        {"--warmup", "record", o->warmup != PG_UNSET},
        {"--budget", "record", o->budget != NULL},
        {"--seed", "record", o->seed != PG_UNSET},
        {"--time", "add", o->time != NULL},
        {"--keep", "prune", o->keep != PG_UNSET},
        {"--older-than", "prune", o->older_than != NULL},
        {"--dry-run", "prune", o->dry_run},
        {"--format", "list", o->format && strcmp(o->format, "text") != 0},
    };
    for (size_t i = 0; i < PG_COUNT(uses); i++)
        if (uses[i].given && strcmp(uses[i].action, action->name) != 0)
            return pg_fail(context->err, NULL, 0, "leave it out", "%s is for `baseline %s`, not `baseline %s`",
                           uses[i].option, uses[i].action, action->name);
    size_t count = o->operands.count - 1;
    return (count >= action->least && count <= action->most) ||
           pg_fail(context->err, NULL, 0, "see `profgate baseline --help`", "usage: profgate baseline %s%s",
                   action->name, action->operands);
}

static bool run(struct pg_context *context)
{
    const char *word = context->options.operands.items[0];
    for (size_t i = 0; i < PG_COUNT(actions); i++)
        if (strcmp(word, actions[i].name) == 0)
            return check_options(context, &actions[i]) && actions[i].run(context);
    return pg_fail(context->err, NULL, 0, "use add, record, list, verify, pin, unpin or prune",
                   "`baseline` has no action \"%s\"", word);
}

const struct pg_command pg_command_baseline = {
    .id = PG_BASELINE,
    .name = "baseline",
    .operands = "add SIDE | record RANGE | list | verify | pin NAME COMMIT | unpin NAME | prune",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "keep runs in a store, for @latest, @merge-base and history",
    .help = "  add SIDE         store runs; commit, branch and time come from git or the CI\n"
            "  record RANGE     build and profile the commits that the store lacks, as `check`\n"
            "                   does, each together with a reference commit\n"
            "  list             the recorded commits, oldest first, as text, json or csv\n"
            "  verify           read every record and pin, and name those that are damaged\n"
            "  pin NAME COMMIT  make @NAME stand for a recorded commit, and keep it for good\n"
            "  unpin NAME       remove a pin\n"
            "  prune            remove unpinned commits beyond --keep and --older-than\n"
            "\n"
            "Examples:\n"
            "  profgate baseline record v1.2..main\n"
            "  profgate baseline add runs/\n"
            "  profgate gate @merge-base runs/\n"
            "  profgate baseline pin release latest\n"
            "  profgate baseline prune --keep 200 --older-than 90d --dry-run\n",
    .run = run,
};
