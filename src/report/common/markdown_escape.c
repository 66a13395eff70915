#include "report/common/markdown_escape.h"

#include "report/common/phrase.h"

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

static const char *sign_for(struct pg_str word)
{
    static const char *const signs[][2] = {{"->", "\xE2\x86\x92"}, {">", "&gt;"}, {"<", "&lt;"}, {"*", "\\*"}};
    for (size_t i = 0; i < PG_COUNT(signs); i++)
        if (pg_str_is(word, signs[i][0]))
            return signs[i][1];
    return NULL;
}

static bool needs_code(struct pg_str word)
{
    return !sign_for(word) && (!is_inert_word(word) || pg_str_starts(word, "--"));
}

static struct pg_str first_word(struct pg_str text)
{
    return pg_str_take_until(&text, ' ');
}

static bool is_punctuation(char c)
{
    return c == '.' || c == ',' || c == ';' || c == ':';
}

/* Writes the first word, or the run of words that belong in one piece of code. Returns its length. */
static size_t put_word(struct pg_output *out, struct pg_str text, bool in_cell)
{
    struct pg_str word = first_word(text);
    if (!needs_code(word)) {
        const char *sign = sign_for(word);
        pg_put(out, sign ? pg_str_of(sign) : word);
        return word.len;
    }
    size_t length = word.len;
    while (length < text.len && !is_punctuation(text.ptr[length - 1])) {
        word = first_word(pg_str_from(text, length + 1));
        if (!needs_code(word))
            break;
        length += 1 + word.len;
    }
    size_t end = length;
    while (end > 1 && is_punctuation(text.ptr[end - 1]))
        end--;
    put_code(out, pg_str_slice(text, 0, end), in_cell);
    pg_put(out, pg_str_slice(text, end, length));
    return length;
}

static void put_phrase(struct pg_output *out, const char *phrase, bool in_cell)
{
    for (struct pg_phrase_part part; pg_phrase_next(&phrase, &part);) {
        if (part.is_name) {
            put_code(out, part.text, in_cell);
            continue;
        }
        while (part.text.len > 0) {
            part.text = pg_str_from(part.text, put_word(out, part.text, in_cell));
            if (pg_str_cut_prefix(&part.text, " "))
                pg_putc(out, ' ');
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
