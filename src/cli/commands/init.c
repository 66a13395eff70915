#include "cli/command.h"

#include <unistd.h>

static bool init(struct pg_context *context)
{
    const struct pg_texts *outputs = &context->options.outputs;
    const char *path = outputs->count > 0 ? outputs->items[outputs->count - 1] : "profgate.ini";
    bool to_file = strcmp(path, "-") != 0;
    if (to_file && !context->options.force && access(path, F_OK) == 0)
        return pg_fail(context->err, path, 0, "edit it, or replace it with --force", "the file exists already");
    struct pg_output out;
    if (!pg_open_output(context, to_file ? path : NULL, &out))
        return false;
    pg_puts(&out, pg_policy_template());
    if (!pg_output_finish(&out, context->err))
        return false;
    if (!to_file || !pg_open_output(context, NULL, &out))
        return true;
    pg_printf(&out, "Wrote %s with the default policy.\n", path);
    return pg_output_finish(&out, context->err);
}

const struct pg_command pg_command_init = {PG_INIT,
                                           "init",
                                           "",
                                           0,
                                           0,
                                           "write a commented profgate.ini",
                                           "Writes the default policy, with a comment on each key.\n\n"
                                           "Examples:\n"
                                           "  profgate init\n"
                                           "  profgate init -o ci/profgate.ini\n",
                                           init};
