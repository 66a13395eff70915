#include "report/common/escape.h"

#include "report/common/unicode.h"
#include "report/common/units.h"

#include <math.h>

/* GitHub Actions, Azure Pipelines and TeamCity obey `##word[` anywhere in a line. */
static bool starts_log_command(struct pg_str text)
{
    if (!pg_str_cut_prefix(&text, "##"))
        return false;
    while (text.len > 0 && pg_is_letter(text.ptr[0]))
        text = pg_str_from(text, 1);
    return pg_str_starts(text, "[");
}

/* The length of the start of `text` that can be shown as it is. */
static size_t plain_length(struct pg_str text, bool starts_word)
{
    size_t at = 0;
    while (at < text.len) {
        struct pg_str rest = pg_str_from(text, at);
        struct pg_char c = pg_first_char(rest);
        if (!c.valid || pg_char_is_hidden(c.code) || (c.code == '#' && starts_log_command(rest)) ||
            (starts_word && pg_str_starts(rest, "::")))
            break;
        starts_word = pg_char_is_blank(c.code);
        at += c.length;
    }
    return at;
}

static void spell_out(struct pg_output *out, struct pg_char c)
{
    if (c.code == '\n' || c.code == '\r' || c.code == '\t')
        pg_puts(out, c.code == '\n' ? "\\n" : c.code == '\r' ? "\\r" : "\\t");
    else if (c.length == 1)
        pg_printf(out, "\\x%02x", (unsigned)c.code);
    else if (c.code <= 0xFFFF)
        pg_printf(out, "\\u%04x", (unsigned)c.code);
    else
        pg_printf(out, "\\U%08x", (unsigned)c.code);
}

static void put_spelt(struct pg_output *out, struct pg_str text, void (*put)(struct pg_output *, struct pg_str))
{
    for (bool first = true;; first = false) {
        size_t length = plain_length(text, first);
        put(out, pg_str_slice(text, 0, length));
        if (length == text.len)
            return;
        struct pg_char c = pg_first_char(pg_str_from(text, length));
        spell_out(out, c);
        text = pg_str_from(text, length + c.length);
    }
}

void pg_put_plain(struct pg_output *out, const char *text)
{
    put_spelt(out, pg_str_of(text), pg_put);
}

const char *pg_plain(struct pg_arena *arena, const char *text)
{
    struct pg_str str = pg_str_of(text);
    if (plain_length(str, true) == str.len)
        return text;
    struct pg_output out;
    pg_output_to_memory(&out, arena);
    put_spelt(&out, str, pg_put);
    return pg_output_text(&out, &str) ? str.ptr : "";
}

const char *pg_plain_within(struct pg_arena *arena, const char *text, size_t columns)
{
    enum { DOTS = 3, BYTES_PER_COLUMN = 12 }; /* any number of combining marks fit in one column */
    struct pg_str plain = pg_str_of(pg_plain(arena, text));
    if (columns == 0 || (pg_columns(plain) <= columns && plain.len / BYTES_PER_COLUMN <= columns))
        return plain.ptr;
    size_t room = columns > DOTS ? columns - DOTS : 0;
    struct pg_str start = pg_first_columns(plain, room / 2);
    if (start.len > room * BYTES_PER_COLUMN)
        start = PG_STR("");
    struct pg_str end = pg_last_columns(plain, room - pg_columns(start));
    if (end.len > room * BYTES_PER_COLUMN)
        end = PG_STR("");
    const char *joined = pg_arena_printf(arena, "%.*s...%s", (int)start.len, start.ptr, end.ptr);
    return joined ? joined : "";
}

static void put_entities(struct pg_output *out, struct pg_str text)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    for (size_t i = 0; i < text.len; i++) {
        const char *found = strchr(special, text.ptr[i]);
        if (found)
            pg_puts(out, entities[found - special]);
        else
            pg_putc(out, text.ptr[i]);
    }
}

void pg_put_xml(struct pg_output *out, const char *text)
{
    put_spelt(out, pg_str_of(text), put_entities);
}

static bool is_json_safe(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '#';
}

/* Writes the first character of `text`, and returns its length. */
static size_t put_json_char(struct pg_output *out, struct pg_str text)
{
    struct pg_char c = pg_first_char(text);
    if (!c.valid)
        pg_printf(out, "\\\\x%02x", (unsigned)c.code);
    else if (c.code == '"' || c.code == '\\')
        pg_puts(out, c.code == '"' ? "\\\"" : "\\\\");
    else if (c.code == '<')
        pg_puts(out, "\\u003c");
    else if (!pg_char_is_hidden(c.code) && !starts_log_command(text))
        pg_put(out, pg_str_slice(text, 0, c.length));
    else if (c.code <= 0xFFFF)
        pg_printf(out, "\\u%04x", (unsigned)c.code);
    else
        pg_printf(out, "\\u%04x\\u%04x", (unsigned)(0xD7C0 + (c.code >> 10)), (unsigned)(0xDC00 + (c.code & 0x3FF)));
    return c.length;
}

void pg_put_json_string(struct pg_output *out, const char *text)
{
    if (!text) {
        pg_put(out, PG_STR("null"));
        return;
    }
    pg_putc(out, '"');
    for (struct pg_str rest = pg_str_of(text); rest.len > 0;) {
        size_t length = 0;
        while (is_json_safe(rest.ptr[length]))
            length++;
        pg_put(out, pg_str_slice(rest, 0, length));
        if (length < rest.len)
            length += put_json_char(out, pg_str_from(rest, length));
        rest = pg_str_from(rest, length);
    }
    pg_putc(out, '"');
}

void pg_put_json_number(struct pg_output *out, double value)
{
    char digits[PG_NUMBER_BYTES];
    pg_put(out, isfinite(value) ? pg_number_text(digits, value) : PG_STR("null"));
}
