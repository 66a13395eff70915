#include "cli/command.h"
static bool run(struct pg_context *context)
{
    return pg_fail(context->err, NULL, 0, NULL, "run is not built yet");
}
const struct pg_command pg_command_run = {PG_RUN, "run", "", 0, 9, "", "", run};
