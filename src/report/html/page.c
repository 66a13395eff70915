#include "report/html/page.h"

#include "report/common/escape.h"
#include "report/common/phrase.h"

#include <math.h>

enum { DIGITS = 6, REMARKS_LISTED = 40, REMARK_COLUMNS = 600 };

void pg_html_start(struct pg_arena *arena, const struct pg_html_page *page, const char *title, struct pg_output *out)
{
    pg_puts(out, page->before_title);
    pg_put_xml(out, pg_phrase_text(arena, title));
    pg_puts(out, page->before_summary);
}

/* Phrases are ASCII for the sake of terminals; a page can do better. */
static void put_words(struct pg_arena *arena, struct pg_str words, struct pg_output *out)
{
    for (;;) {
        size_t arrow = pg_str_find(words, " -> ");
        pg_put_xml(out, pg_phrase(arena, "%.*s", (int)(arrow == PG_NOT_FOUND ? words.len : arrow), words.ptr));
        if (arrow == PG_NOT_FOUND)
            return;
        pg_puts(out, " &rarr; ");
        words = pg_str_from(words, arrow + strlen(" -> "));
    }
}

void pg_html_phrase(struct pg_arena *arena, const char *phrase, struct pg_output *out)
{
    for (struct pg_phrase_part part; pg_phrase_next(&phrase, &part);) {
        if (!part.is_name) {
            put_words(arena, part.text, out);
            continue;
        }
        pg_puts(out, "<code>");
        pg_put_xml(out, pg_phrase(arena, "%.*s", (int)part.text.len, part.text.ptr));
        pg_puts(out, "</code>");
    }
}

void pg_html_element(struct pg_arena *arena, const char *tag, const char *phrase, struct pg_output *out)
{
    pg_printf(out, "<%s>", tag);
    pg_html_phrase(arena, phrase, out);
    pg_printf(out, "</%s>\n", tag);
}

void pg_html_detail(struct pg_arena *arena, const char *label, const char *phrase, struct pg_output *out)
{
    if (*phrase == '\0')
        return;
    pg_printf(out, "<dt>%s</dt><dd>", label);
    pg_html_phrase(arena, phrase, out);
    pg_puts(out, "</dd>\n");
}

void pg_html_folded(const char *const *parts, size_t count, struct pg_output *out)
{
    if (count > 0)
        pg_puts(out, "<p id=\"folded\" class=\"quiet\">Folded away to keep this page small: ");
    for (size_t i = 0; i < count; i++)
        pg_printf(out, "%s%s", parts[i], i + 1 < count ? "; " : ".</p>\n");
}

void pg_html_open_remarks(const char *title, bool urgent, bool open, struct pg_output *out)
{
    pg_printf(out, "<details class=\"panel remarks%s\"%s><summary>", urgent ? " urgent" : "", open ? " open" : "");
    pg_put_xml(out, title);
    pg_puts(out, "</summary><ul>\n");
}

void pg_html_close_remarks(struct pg_output *out)
{
    pg_puts(out, "</ul></details>\n");
}

void pg_html_remarks(struct pg_arena *arena, const char *title, bool urgent, const char *const *texts, size_t count,
                     struct pg_output *out)
{
    if (count == 0)
        return;
    pg_html_open_remarks(title, urgent, urgent, out);
    for (size_t i = 0; i < count && i < REMARKS_LISTED; i++) {
        pg_puts(out, "<li>");
        pg_put_xml(out, pg_plain_within(arena, texts[i], REMARK_COLUMNS));
        pg_puts(out, "</li>\n");
    }
    if (count > REMARKS_LISTED)
        pg_printf(out, "<li>and %zu more, which --format json lists</li>\n", count - REMARKS_LISTED);
    pg_html_close_remarks(out);
}

void pg_html_number(struct pg_json *json, const char *key, double value)
{
    if (isfinite(value) && value != rint(value)) {
        double scale = pow(10, fmax(0, fmin(DIGITS - 1 - floor(log10(fabs(value))), 300)));
        value = rint(value * scale) / scale;
    }
    pg_json_number(json, key, value);
}
