#include "cli/command.h"
static bool run(struct pg_context *context)
{
    return pg_fail(context->err, NULL, 0, NULL, "history is not built yet");
}
const struct pg_command pg_command_history = {PG_HISTORY, "history", "", 0, 9, "", "", run};
