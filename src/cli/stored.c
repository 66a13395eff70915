#include "cli/stored.h"
bool pg_load_stored(struct pg_context *context, const char *spec, const struct pg_side *head, struct pg_stored *stored)
{
    (void)head;
    (void)stored;
    return pg_fail(context->err, spec, 0, NULL, "not built yet");
}
