#include "record/recorder.h"

const char *pg_name_prefix(const struct pg_recorder *recorder, struct pg_arena *arena)
{
    const char *name = recorder->benchmark->name, *prefix = name ? pg_arena_printf(arena, "%s: ", name) : NULL;
    return prefix ? prefix : "";
}

void pg_tell(const struct pg_recorder *recorder, const char *format, ...)
{
    const struct pg_record_listener *listener = &recorder->request->listener;
    struct pg_arena scratch = {0};
    va_list args;
    va_start(args, format);
    const char *line = pg_arena_vprintf(&scratch, format, args);
    va_end(args);
    listener->tell(listener->state, line ? line : "");
    pg_arena_release(&scratch);
}

void pg_tell_step(const struct pg_recorder *recorder, const char *format, ...)
{
    const struct pg_record_listener *listener = &recorder->request->listener;
    struct pg_arena scratch = {0};
    va_list args;
    va_start(args, format);
    const char *line = pg_arena_vprintf(&scratch, format, args);
    va_end(args);
    line = line ? pg_arena_printf(&scratch, "%s%s", pg_name_prefix(recorder, &scratch), line) : NULL;
    listener->step(listener->state, line ? line : "");
    pg_arena_release(&scratch);
}

bool pg_announce(struct pg_recorder *recorder, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *note = pg_arena_vprintf(recorder->arena, format, args);
    va_end(args);
    if (!note || !PG_PUSH(recorder->arena, &recorder->notes, note))
        return pg_fail_memory(recorder->err);
    pg_tell(recorder, "%s%s", pg_name_prefix(recorder, recorder->arena), note);
    return true;
}
