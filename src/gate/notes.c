#include "gate/notes.h"

enum { MOST_SENTENCES = 200 };

bool pg_say(struct pg_arena *arena, struct pg_texts *list, struct pg_error *err, const char *format, ...)
{
    if (list->count >= MOST_SENTENCES)
        return list->count > MOST_SENTENCES || PG_PUSH(arena, list, "there are more; they are left out") ||
               pg_fail_memory(err);
    va_list args;
    va_start(args, format);
    const char *text = pg_arena_vprintf(arena, format, args);
    va_end(args);
    for (size_t i = 0; text && i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return (text && PG_PUSH(arena, list, text)) || pg_fail_memory(err);
}

const char *pg_origin_text(struct pg_arena *arena, struct pg_origin origin)
{
    return origin.line > 0 ? pg_arena_printf(arena, "%s:%zu", origin.file, origin.line) : origin.file;
}
