#include "read/gprof/rows.h"

#include "read/common/table_text.h"

static bool take_decimal(struct pg_str *line, double *value)
{
    return pg_table_decimal(pg_str_take_word(line), value);
}

/* Leaves the line alone if its next word is no count. */
static bool take_calls(struct pg_str *line, uint64_t *calls)
{
    struct pg_str rest = *line, word = pg_str_take_word(&rest);
    size_t mark = pg_str_find_char(word, '/');
    if (mark == PG_NOT_FOUND)
        mark = pg_str_find_char(word, '+');
    if (mark != PG_NOT_FOUND && pg_str_all_digits(pg_str_from(word, mark + 1)))
        word.len = mark;
    if (!pg_parse_u64(word, calls))
        return false;
    *line = rest;
    return true;
}

static bool parse_index(struct pg_str word, uint64_t *index)
{
    bool bracketed =
        (pg_str_starts(word, "[") && pg_str_ends(word, "]")) || (pg_str_starts(word, "(") && pg_str_ends(word, ")"));
    return bracketed && pg_parse_u64(pg_str_slice(word, 1, word.len - 1), index);
}

/* A name never starts with a digit, so one that does is a damaged number. */
static bool parse_label(struct pg_str text, struct pg_gprof_label *label)
{
    *label = (struct pg_gprof_label){0};
    struct pg_str rest = text, word = pg_str_take_last_word(&rest);
    if (parse_index(word, &label->index)) {
        label->listed = word.ptr[0] == '[';
        text = rest;
        word = pg_str_take_last_word(&rest);
    }
    if (pg_str_cut_suffix(&word, ">") && pg_str_is(pg_str_take_last_word(&rest), "<cycle") &&
        pg_parse_u64(word, &label->cycle))
        text = rest;
    label->name = pg_str_trim(text);
    return label->name.len > 0 && !pg_is_digit(label->name.ptr[0]);
}

bool pg_gprof_flat_row(struct pg_str line, struct pg_gprof_row *row)
{
    *row = (struct pg_gprof_row){0};
    double per_call;
    if (!take_decimal(&line, &row->percent) || !take_decimal(&line, &row->cumulative) ||
        !take_decimal(&line, &row->self))
        return false;
    for (int left = take_calls(&line, &row->calls) ? 2 : 0; left > 0; left--)
        if (!take_decimal(&line, &per_call))
            return false;
    return parse_label(line, &row->label);
}

/* The leading index is cut to six characters, so only the trailing one is read. */
bool pg_gprof_primary_row(struct pg_str line, struct pg_gprof_row *row)
{
    *row = (struct pg_gprof_row){0};
    if (!pg_str_starts(pg_str_take_word(&line), "[") || !take_decimal(&line, &row->percent) ||
        !take_decimal(&line, &row->self) || !take_decimal(&line, &row->children))
        return false;
    take_calls(&line, &row->calls);
    return parse_label(line, &row->label) && row->label.index > 0;
}

bool pg_gprof_arc_row(struct pg_str line, struct pg_gprof_row *row)
{
    *row = (struct pg_gprof_row){0};
    bool counted =
        take_calls(&line, &row->calls) ||
        (take_decimal(&line, &row->self) && take_decimal(&line, &row->children) && take_calls(&line, &row->calls));
    return counted && parse_label(line, &row->label) && row->label.index > 0;
}

bool pg_gprof_take_index_cell(struct pg_str *line, uint64_t *index, struct pg_str *text)
{
    if (!parse_index(pg_str_take_word(line), index))
        return false;
    struct pg_str cell = *line, rest = *line;
    uint64_t next;
    while (rest.len > 0 && !parse_index(pg_str_take_word(&rest), &next))
        *line = rest;
    *text = pg_str_trim(pg_str_slice(cell, 0, cell.len - line->len));
    return true;
}

struct pg_gprof_place pg_gprof_place_of(struct pg_str name)
{
    const struct pg_gprof_place bare = {.function = name, .file = PG_STR("")};
    struct pg_gprof_place place = bare;
    size_t colon = pg_str_find_last(name, ':');
    if (colon == PG_NOT_FOUND || !pg_str_cut_suffix(&name, ")"))
        return bare;
    struct pg_str position = pg_str_from(name, colon + 1);
    if (!pg_parse_u64(pg_str_take_word(&position), &place.line))
        return bare;
    place.per_line = pg_str_is(pg_str_take_word(&position), "@");
    size_t open = pg_str_find_last(pg_str_slice(name, 0, colon), '(');
    if (open == PG_NOT_FOUND || open < 2 || name.ptr[open - 1] != ' ')
        return bare;
    place.function = pg_str_slice(name, 0, open - 1);
    place.file = pg_str_slice(name, open + 1, colon);
    return place;
}
