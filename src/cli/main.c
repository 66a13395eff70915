#include "cli/command.h"
#include "report/common/escape.h"
#include "stats/test.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void describe_program(struct pg_output *out)
{
    pg_puts(out, "profgate compares profiles, and fails a build on a real regression.\n\n"
                 "Usage: profgate COMMAND [OPTION]... [OPERAND]...\n\nCommands:\n");
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++)
        pg_printf(out, "  %-10s %s\n", pg_commands[i]->name, pg_commands[i]->summary);
    pg_puts(out, "\nA side is a file, a folder of runs, a quoted glob, - for standard input, or a\n"
                 "stored baseline: @latest, @merge-base, @COMMIT or @PIN.\n\nExamples:\n"
                 "  profgate check --build make -- ./bench\n"
                 "  profgate show cpu.pprof\n"
                 "  profgate diff before.folded after.folded -o diff.html\n"
                 "  profgate gate runs/base runs/head\n"
                 "  profgate gate @merge-base runs/head --format markdown\n\n"
                 "Input formats, detected from the content (also in gzip or zstd):");
    for (size_t i = 0; pg_read_format_name(i); i++)
        pg_printf(out, "%s%s", i % 8 == 0 ? "\n  " : " ", pg_read_format_name(i));
    pg_puts(out, "\nReport formats:\n ");
    for (size_t i = 0; pg_format_at(i); i++)
        pg_printf(out, " %s", pg_format_at(i)->name);
    pg_puts(out, "\n\nExit status: 0 done or passed, 1 regression, 2 error, 3 inconclusive.\n"
                 "`profgate COMMAND --help` lists a command's options; `profgate --version` names\nthe version.\n");
}

static void describe_command(const struct pg_command *command, struct pg_output *out)
{
    pg_printf(out, "Usage: profgate %s [OPTION]...%s%s\n\n%s\nOptions:\n", command->name,
              command->operands[0] ? " " : "", command->operands, command->help);
    pg_options_describe(command->id, out);
}

/* Prints the help of `command`, or of the program if that is NULL. */
static bool print_help(struct pg_context *context, const struct pg_command *command)
{
    struct pg_output out;
    pg_output_to_fd(&out, context->arena, STDOUT_FILENO, "standard output");
    if (command)
        describe_command(command, &out);
    else
        describe_program(&out);
    return pg_output_finish(&out, context->err);
}

static bool print_version(struct pg_context *context)
{
    struct pg_output out;
    pg_output_to_fd(&out, context->arena, STDOUT_FILENO, "standard output");
    pg_puts(&out, "profgate " PG_VERSION "\n");
    return pg_output_finish(&out, context->err);
}

static const struct pg_command *find_command(const char *name, struct pg_error *err)
{
    const char *names[PG_COMMAND_COUNT];
    for (size_t i = 0; i < PG_COMMAND_COUNT; i++) {
        names[i] = pg_commands[i]->name;
        if (strcmp(names[i], name) == 0)
            return pg_commands[i];
    }
    const char *close = pg_str_suggest(pg_str_of(name), names, PG_COUNT(names));
    pg_error_set(err, NULL, 0, "`profgate --help` lists the commands", "\"%s\" is not a command%s%s%s", name,
                 close ? " (did you mean " : "", close ? close : "", close ? "?)" : "");
    return NULL;
}

static bool load_policy(struct pg_context *context, const struct pg_command *command)
{
    const struct pg_options *options = &context->options;
    const struct pg_policy *policy = &context->policy;
    char today[16];
    struct tm utc;
    time_t now = time(NULL);
    strftime(today, sizeof today, "%Y-%m-%d", gmtime_r(&now, &utc));
    struct pg_policy_source source = {options->config, options->settings.items, options->settings.count, today};
    if (!pg_policy_load(context->arena, &source, &context->policy, context->err))
        return false;
    const char *file = policy->path;
    if (file && !pg_spare_inputs(context, &(struct pg_paths){&file, 1, 1}))
        return false;
    context->read = (struct pg_read_options){
        .format = options->input_format,
        .lenient = options->lenient,
        .lines = !(command->id & (PG_SHOW | PG_CONVERT | PG_CALIBRATE | PG_BASELINE | PG_HISTORY)),
        .csv = {policy->csv.function, policy->csv.path, policy->csv.module, policy->csv.run, policy->csv.values},
        .threads = options->threads == PG_UNSET ? 0 : options->threads,
        .counter = &context->progress->bytes};
    return true;
}

static bool run_command(struct pg_context *context, const struct pg_command *command, char *const *words, size_t count)
{
    if (!pg_options_parse(context->arena, command->id, command->name, words, count, &context->options, context->err))
        return false;
    if (context->options.help)
        return print_help(context, command);
    size_t given = context->options.operands.count;
    if (given < command->least_operands || given > command->most_operands)
        return pg_fail(context->err, NULL, 0,
                       given > command->most_operands ? "give several runs as a folder, or as a glob in quotes"
                                                      : "--help has examples",
                       "too %s operands for: profgate %s %s", given < command->least_operands ? "few" : "many",
                       command->name, command->operands);
    return (command->id == PG_INIT || load_policy(context, command)) && command->run(context);
}

static bool dispatch(struct pg_context *context, char *const *words, size_t count)
{
    if (count == 0)
        return pg_fail(context->err, NULL, 0, "`profgate --help` lists the commands", "no command was given");
    if (strcmp(words[0], "--version") == 0)
        return print_version(context);
    bool help = strcmp(words[0], "help") == 0 || strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0;
    if (help && count == 1)
        return print_help(context, NULL);
    const struct pg_command *command = find_command(words[help], context->err);
    return command && (help ? print_help(context, command) : run_command(context, command, words + 1, count - 1));
}

static void print_error(const struct pg_error *err)
{
    struct pg_arena arena = {0};
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, &arena);
    pg_put_plain(&out, err->file);
    if (err->file[0] && err->line > 0)
        pg_printf(&out, ":%zu", err->line);
    pg_puts(&out, err->file[0] ? ": " : "");
    pg_put_plain(&out, err->cause);
    fprintf(stderr, "profgate: %s%s%s\n", pg_output_text(&out, &text) ? text.ptr : "out of memory",
            err->remedy ? "; " : "", err->remedy ? err->remedy : "");
    pg_arena_release(&arena);
}

int main(int argc, char **argv)
{
    /* A closed pipe or a full quota becomes a failed write, and so an error like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    pg_stats_init();
    pg_arena_tune_heap();

    struct pg_arena arena = {0};
    struct pg_error err = {0};
    struct pg_progress progress;
    struct pg_context context = {.arena = &arena, .err = &err, .progress = &progress};
    pg_progress_start(&progress);
    bool ok = dispatch(&context, argv + 1, argc > 0 ? (size_t)argc - 1 : 0);
    pg_progress_stop(&progress);
    pg_arena_release(&arena);
    if (!ok)
        print_error(&err);
    return (int)(ok ? context.status : PG_EXIT_ERROR);
}
