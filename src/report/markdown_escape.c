#include "report/markdown_escape.h"

#include "report/phrase.h"

static size_t longest_backtick_run(struct pg_str text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.len; i++) {
        run = text.ptr[i] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void put_backticks(struct pg_output *out, size_t count)
{
    while (count-- > 0)
        pg_putc(out, '`');
}

static void put_code(struct pg_output *out, struct pg_str text, bool in_cell)
{
    size_t fence = longest_backtick_run(text) + 1;
    const char *padding = fence > 1 || pg_str_starts(text, " ") ? " " : "";
    put_backticks(out, fence);
    pg_puts(out, padding);
    for (size_t i = 0; i < text.len; i++) {
        if (in_cell && text.ptr[i] == '|')
            pg_putc(out, '\\');
        pg_putc(out, text.ptr[i]);
    }
    pg_puts(out, padding);
    put_backticks(out, fence);
}

/* Whether the character at `at` means nothing where it stands. */
static bool is_inert(struct pg_str word, size_t at)
{
    char c = word.ptr[at], next = at + 1 < word.len ? word.ptr[at + 1] : ' ';
    if (c == ':' || c == '%' || c == '!') /* :emoji:, http://, and GitLab's %milestone and !request */
        return strchr(" ),.;:", next) != NULL;
    return pg_is_letter(c) || pg_is_digit(c) || (unsigned char)c >= 0x80 || strchr(".,;()+-=?'\"/", c);
}

static bool is_inert_word(struct pg_str word)
{
    for (size_t i = 0; i < word.len; i++)
        if (!is_inert(word, i))
            return false;
    return !pg_str_contains(word, "www.") && !pg_str_contains(word, "GH-") && !pg_str_contains(word, "gh-");
}

static void put_word(struct pg_output *out, struct pg_str word, bool in_cell)
{
    static const char *const signs[][2] = {{"->", "\xE2\x86\x92"}, {">", "&gt;"}, {"<", "&lt;"}, {"*", "\\*"}};
    for (size_t i = 0; i < PG_COUNT(signs); i++) {
        if (pg_str_is(word, signs[i][0])) {
            pg_puts(out, signs[i][1]);
            return;
        }
    }
    if (is_inert_word(word) && !pg_str_starts(word, "--")) {
        pg_put(out, word);
        return;
    }
    size_t end = word.len;
    while (end > 1 && strchr(".,;:", word.ptr[end - 1]))
        end--;
    put_code(out, pg_str_slice(word, 0, end), in_cell);
    pg_put(out, pg_str_from(word, end));
}

static void put_phrase(struct pg_output *out, const char *phrase, bool in_cell)
{
    for (struct pg_phrase_part part; pg_phrase_next(&phrase, &part);) {
        if (part.is_name) {
            put_code(out, part.text, in_cell);
            continue;
        }
        while (part.text.len > 0) {
            bool last = pg_str_find_char(part.text, ' ') == PG_NOT_FOUND;
            put_word(out, pg_str_take_until(&part.text, ' '), in_cell);
            pg_puts(out, last ? "" : " ");
        }
    }
}

void pg_put_markdown(struct pg_output *out, const char *phrase)
{
    put_phrase(out, phrase, false);
}

void pg_put_markdown_cell(struct pg_output *out, const char *phrase)
{
    put_phrase(out, phrase, true);
}

void pg_put_markdown_block(struct pg_output *out, const char *language, struct pg_str lines)
{
    size_t run = longest_backtick_run(lines), fence = run < 3 ? 3 : run + 1;
    put_backticks(out, fence);
    pg_printf(out, "%s\n", language);
    pg_put(out, lines);
    put_backticks(out, fence);
    pg_putc(out, '\n');
}
