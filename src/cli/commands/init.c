#include "check/propose.h"
#include "cli/command.h"

#include <unistd.h>

static bool propose(struct pg_context *context, const char *path, struct pg_proposals *proposals)
{
    const char *name = pg_str_base_name(pg_str_of(path)).ptr;
    const char *folder = pg_arena_printf(context->arena, "%.*s.", (int)(name - path), path);
    return folder ? pg_propose_benchmarks(context->arena, folder, proposals, context->err)
                  : pg_fail_memory(context->err);
}

static void put_sections(struct pg_output *out, const struct pg_proposals *proposals)
{
    for (const struct pg_benchmark_section *b = proposals->items; b < proposals->items + proposals->count; b++) {
        pg_printf(out, "\n; Proposed from %s.\n[benchmark %s]\n", b->origin.file, b->name);
        if (b->build)
            pg_printf(out, "build = %s\n", b->build);
        pg_printf(out, "run = %s\n", b->run);
    }
}

static void put_summary(struct pg_output *out, const char *path, const struct pg_proposals *proposals)
{
    pg_printf(out, "Wrote %s with the default policy.\n", path);
    if (proposals->count == 0)
        return;
    pg_printf(out, "It proposes %s benchmarks; look them over, then run `profgate check`:\n",
              proposals->more ? "the first of the repository's" : "these");
    for (size_t i = 0; i < proposals->count; i++)
        pg_printf(out, "  %s: %s\n", proposals->items[i].name, proposals->items[i].run);
}

static bool init(struct pg_context *context)
{
    const struct pg_texts *outputs = &context->options.outputs;
    const char *path = outputs->count > 0 ? outputs->items[outputs->count - 1] : "profgate.ini";
    bool to_file = strcmp(path, "-") != 0;
    if (to_file && !context->options.force && access(path, F_OK) == 0)
        return pg_fail(context->err, path, 0, "edit it, or replace it with --force", "the file exists already");
    struct pg_output out;
    struct pg_proposals proposals;
    if (!propose(context, path, &proposals) || !pg_open_output(context, to_file ? path : NULL, &out))
        return false;
    pg_puts(&out, pg_policy_template());
    put_sections(&out, &proposals);
    if (!pg_output_finish(&out, context->err))
        return false;
    if (!to_file || !pg_open_output(context, NULL, &out))
        return true;
    put_summary(&out, path, &proposals);
    return pg_output_finish(&out, context->err);
}

const struct pg_command pg_command_init = {
    PG_INIT,
    "init",
    "",
    0,
    0,
    "write a commented profgate.ini",
    "Writes the default policy, with a comment on each key, and a [benchmark] section\n"
    "for each benchmark that it finds in the repository.\n\n"
    "Examples:\n"
    "  profgate init\n"
    "  profgate init -o ci/profgate.ini\n",
    init};
