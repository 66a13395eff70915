#include "report/common/phrase.h"

#include "report/common/escape.h"
#include "report/common/unicode.h"

const char *pg_phrase(struct pg_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *phrase = pg_arena_vprintf(arena, format, args);
    va_end(args);
    return phrase ? phrase : "";
}

const char *pg_phrase_name(struct pg_arena *arena, const char *name, size_t columns)
{
    return pg_phrase(arena, PG_NAME_START "%s" PG_NAME_END, *name ? pg_plain_within(arena, name, columns) : "\"\"");
}

const char *pg_phrase_code(struct pg_arena *arena, const char *code, size_t columns)
{
    struct pg_str plain = pg_str_of(pg_plain(arena, code));
    bool fits = pg_columns(plain) <= columns;
    struct pg_str kept = fits ? plain : pg_first_columns(plain, columns - strlen("..."));
    return pg_phrase(arena, PG_NAME_START "%.*s%s" PG_NAME_END, (int)kept.len, kept.ptr, fits ? "" : "...");
}

bool pg_phrase_next(const char **phrase, struct pg_phrase_part *part)
{
    const char *at = *phrase;
    if (*at == '\0')
        return false;
    part->is_name = *at == *PG_NAME_START;
    at += part->is_name;
    part->text = (struct pg_str){at, strcspn(at, PG_NAME_START PG_NAME_END)};
    at += part->text.len;
    *phrase = at + (*at == *PG_NAME_END);
    return true;
}

const char *pg_phrase_text(struct pg_arena *arena, const char *phrase)
{
    char *text = PG_NEW(arena, char, strlen(phrase) + 1), *end = text;
    if (!text)
        return "";
    for (struct pg_phrase_part part; pg_phrase_next(&phrase, &part);)
        end = mempcpy(end, part.text.ptr, part.text.len);
    return text;
}
