#include "read/common/table_text.h"

static bool report_strays(struct pg_table *table, struct pg_reading *r)
{
    size_t current = r->in->line;
    bool ok = true;
    r->in->line = table->first_stray;
    for (; ok && table->strays > 0; table->strays--)
        ok = pg_reading_malformed(r, "repair or remove the line, or use --lenient",
                                  "\"%s\" makes no sense at this place in the profile", table->quote);
    r->in->line = current;
    table->damaged = true;
    return ok;
}

bool pg_table_row(struct pg_table *table, struct pg_reading *r)
{
    return table->strays == 0 || report_strays(table, r);
}

bool pg_table_stray(struct pg_table *table, struct pg_reading *r, struct pg_str line, bool row_like)
{
    if (table->strays++ > 0)
        return true;
    line = pg_str_trim(line);
    size_t length = line.len < sizeof table->quote ? line.len : sizeof table->quote - 1;
    memcpy(table->quote, line.ptr, length);
    table->quote[length] = '\0';
    table->first_stray = r->in->line;
    if (row_like && r->in->unterminated)
        return pg_reading_fail(r, PG_REMEDY_CUT_OFF, "the last line, \"%s\", is unfinished", table->quote);
    return !row_like || report_strays(table, r);
}

bool pg_table_decimal(struct pg_str word, double *value)
{
    enum { MOST_PLACES = 9 };
    size_t point = 0;
    while (point < word.len && pg_is_digit(word.ptr[point]))
        point++;
    if (point == word.len || (word.ptr[point] != '.' && word.ptr[point] != ',') || word.len - point > MOST_PLACES + 1)
        return false;
    uint64_t whole, fraction;
    if (!pg_parse_u64(pg_str_slice(word, 0, point), &whole) || !pg_parse_u64(pg_str_from(word, point + 1), &fraction))
        return false;
    double scale = 1;
    for (size_t i = point + 1; i < word.len; i++)
        scale *= 10;
    *value = ((double)whole * scale + (double)fraction) / scale;
    return true;
}

bool pg_table_cut_words(struct pg_str *line, const char *words)
{
    struct pg_str rest = pg_str_trim_left(*line);
    if (rest.len == 0 || rest.ptr[0] != words[0])
        return false;
    for (struct pg_str wanted = pg_str_of(words); wanted.len > 0;)
        if (!pg_str_same(pg_str_take_word(&wanted), pg_str_take_word(&rest)))
            return false;
    *line = rest;
    return true;
}
