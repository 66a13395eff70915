#include "read/results/go_line.h"

#include <math.h>

bool pg_go_take_figure(struct pg_str *figures, double *value, struct pg_str *unit)
{
    double number;
    struct pg_str rest = *figures, text = pg_str_take_word(&rest);
    *unit = pg_str_take_word(&rest);
    *value = NAN;
    if (unit->len == 0 || pg_parse_double(*unit, &number) ||
        !(pg_parse_double(text, value) || pg_str_is(text, "NaN") || pg_str_is(text, "+Inf") || pg_str_is(text, "-Inf")))
        return false;
    *figures = rest;
    return true;
}

/* Sets the line's figures if `text` is a count of calls and then nothing but figures. */
static bool take_figures(struct pg_str text, struct pg_go_line *line)
{
    uint64_t calls;
    double value;
    if (!pg_parse_u64(pg_str_take_word(&text), &calls) || calls == 0)
        return false;
    struct pg_str rest = text, unit;
    while (pg_go_take_figure(&rest, &value, &unit))
        continue;
    if (rest.len == text.len || pg_str_trim(rest).len > 0)
        return false;
    line->calls = (double)calls;
    line->figures = text;
    return true;
}

struct pg_go_line pg_go_parse_line(struct pg_str text)
{
    struct pg_go_line line = {PG_STR(""), pg_str_trim(text), 0, PG_STR("")};
    struct pg_str after = line.rest;
    if (pg_str_cut_prefix(&after, "Benchmark") && !(after.len > 0 && after.ptr[0] >= 'a' && after.ptr[0] <= 'z'))
        line.name = pg_str_take_word(&line.rest);
    size_t unit = pg_str_find(line.rest, " ns/op");
    if ((line.name.len > 0 && take_figures(line.rest, &line)) || unit == PG_NOT_FOUND)
        return line;
    struct pg_str before = pg_str_slice(line.rest, 0, unit);
    pg_str_take_last_word(&before);
    pg_str_take_last_word(&before);
    take_figures(pg_str_from(line.rest, before.len), &line);
    return line;
}
