#include "base/quote.h"

#include "base/output.h"

const char *pg_shell_word(struct pg_arena *arena, const char *text)
{
    bool plain = text[0] != '\0';
    for (const char *c = text; *c; c++)
        plain &= pg_is_letter(*c) || pg_is_digit(*c) || strchr("_-./,:=+@%", *c);
    if (plain)
        return text;
    struct pg_output out;
    struct pg_str quoted;
    pg_output_to_memory(&out, arena);
    pg_putc(&out, '\'');
    for (const char *c = text; *c; c++)
        pg_put(&out, *c == '\'' ? PG_STR("'\\''") : (struct pg_str){c, 1});
    pg_putc(&out, '\'');
    return pg_output_text(&out, &quoted) ? quoted.ptr : NULL;
}
