/* Sentences for a report's notes, warnings and doubts. */
#include "cli/command.h"

static PG_PRINTF(3, 0) bool add(struct pg_context *context, struct pg_texts *list, const char *format, va_list args)
{
    const char *text = pg_arena_vprintf(context->arena, format, args);
    return (text && PG_PUSH(context->arena, list, text)) || pg_fail_memory(context->err);
}

bool pg_add_text(struct pg_context *context, struct pg_texts *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    bool ok = add(context, list, format, args);
    va_end(args);
    return ok;
}

bool pg_add_texts(struct pg_context *context, struct pg_texts *list, const struct pg_texts *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (!PG_PUSH(context->arena, list, more->items[i]))
            return pg_fail_memory(context->err);
    return true;
}

bool pg_add_doubt(struct pg_context *context, struct pg_result *result, const char *format, ...)
{
    bool fails = result->verdict == PG_VERDICT_FAIL;
    va_list args;
    va_start(args, format);
    bool ok = add(context, fails ? &result->warnings : &result->doubts, format, args);
    va_end(args);
    if (!fails)
        result->verdict = PG_VERDICT_INCONCLUSIVE;
    return ok;
}
