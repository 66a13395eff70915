#include "cli/command.h"
static bool run(struct pg_context *context)
{
    return pg_fail(context->err, NULL, 0, NULL, "baseline is not built yet");
}
const struct pg_command pg_command_baseline = {PG_BASELINE, "baseline", "", 0, 9, "", "", run};
