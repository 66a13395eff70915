#include "cli/sides.h"
#include "write/write.h"

#include <unistd.h>

static const struct pg_writer *find_writer(const struct pg_context *context)
{
    const char *name = context->options.to;
    for (size_t i = 0; name && pg_writer_at(i); i++)
        if (strcmp(pg_writer_at(i)->name, name) == 0)
            return pg_writer_at(i);
    pg_error_set(context->err, NULL, 0, "use --to folded, --to pprof or --to csv",
                 name ? "cannot convert to \"%s\"" : "no format to convert to%s", name ? name : "");
    return NULL;
}

static bool pass_on_warnings(struct pg_context *context, const struct pg_side *side)
{
    for (size_t r = 0; r < side->run_count; r++) {
        const struct pg_profile *run = side->runs[r];
        if (run->incomplete)
            return pg_fail(context->err, run->source, 0, "record it again",
                           "the run was cut short, which a converted file would hide");
        if (run->results)
            return pg_fail(context->err, run->source, 0, "for a table of them, use `profgate show --format csv`",
                           "these are a harness's results, which as a profile would be taken for parts of one total");
        if (!pg_print_run_warnings(context, run))
            return false;
    }
    return true;
}

/* The next command would take the converted file for one more run. */
static bool check_place(struct pg_context *context, const char *output)
{
    const char *name = pg_str_base_name(pg_str_of(output)).ptr;
    const char *folder = pg_arena_printf(context->arena, "%.*s.", (int)(name - output), output);
    if (!folder)
        return pg_fail_memory(context->err);
    return name[0] == '.' || !pg_is_same_file(folder, context->options.operands.items[0]) ||
           pg_fail(context->err, output, 0, "write it somewhere else",
                   "in the folder of runs, this file would count as one more run");
}

static bool convert(struct pg_context *context)
{
    const struct pg_texts *outputs = &context->options.outputs, *metrics = &context->policy.gate.metrics;
    const struct pg_writer *writer = find_writer(context);
    if (!writer)
        return false;
    if (outputs->count > 1)
        return pg_fail(context->err, NULL, 0, NULL, "convert writes one file, but -o was given %zu times",
                       outputs->count);
    if (outputs->count == 1 && !check_place(context, outputs->items[0]))
        return false;
    if (writer->binary && outputs->count == 0 && isatty(STDOUT_FILENO))
        return pg_fail(context->err, NULL, 0, "name a file with -o", "%s is not for a terminal", writer->name);
    struct pg_sides sides;
    struct pg_output out;
    if (!pg_load_sides(context, context->options.operands.items, 1, &sides) ||
        !pass_on_warnings(context, sides.items) ||
        !pg_open_output(context, outputs->count > 0 ? outputs->items[0] : NULL, &out))
        return false;
    if (writer->write(context->arena, sides.items, metrics->count > 0 ? metrics->items[0] : NULL, &out, context->err))
        return pg_output_finish(&out, context->err);
    pg_output_abandon(&out);
    return false;
}

const struct pg_command pg_command_convert = {
    PG_CONVERT,
    "convert",
    "PROFILE --to FORMAT",
    1,
    1,
    "write a profile as folded stacks, pprof or CSV",
    "Writes the profile with its names as read, to standard output or to -o FILE.\n\n"
    "Examples:\n"
    "  profgate convert app.cpuprofile --to folded | flamegraph.pl > app.svg\n"
    "  profgate convert app.prof --to pprof -o app.pb.gz\n",
    convert};
