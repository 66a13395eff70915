#include "report/layout/terminal.h"

#include "report/common/escape.h"
#include "report/common/unicode.h"

enum { GUTTER = 2, GROUP_GUTTER = 2, LEAST_NAME_COLUMNS = 20, MOST_NAME_COLUMNS = 200 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t columns_of(const char *phrase)
{
    return pg_columns(pg_str_of(phrase));
}

void pg_terminal_skip_to(struct pg_terminal *t, size_t column)
{
    if (column > t->column) {
        t->owed += column - t->column;
        t->column = column;
    }
}

/* Writes without wrapping, and drops the marks round names. */
static void put(struct pg_terminal *t, enum pg_style style, struct pg_str text)
{
    static const char *const codes[] = {
        [PG_STYLE_BOLD] = "\033[1m",    [PG_STYLE_DIM] = "\033[2m",        [PG_STYLE_BAD] = "\033[1;31m",
        [PG_STYLE_GOOD] = "\033[1;32m", [PG_STYLE_CAUTION] = "\033[1;33m",
    };
    if (text.len == 0)
        return;
    if (t->gap)
        pg_putc(t->out, '\n');
    pg_printf(t->out, "%*s", (int)t->owed, "");
    bool styled = t->colour && style != PG_STYLE_PLAIN;
    pg_puts(t->out, styled ? codes[style] : "");
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != *PG_NAME_START && text.ptr[i] != *PG_NAME_END)
            pg_putc(t->out, text.ptr[i]);
    pg_puts(t->out, styled ? "\033[0m" : "");
    t->column += pg_columns(text);
    t->owed = 0;
    t->started = true;
    t->gap = false;
}

void pg_terminal_indent(struct pg_terminal *t, size_t column)
{
    t->indent = smaller(column, t->width / 2);
    pg_terminal_skip_to(t, column);
}

void pg_terminal_end_line(struct pg_terminal *t)
{
    pg_putc(t->out, '\n');
    t->column = t->owed = t->indent = 0;
}

void pg_terminal_gap(struct pg_terminal *t)
{
    t->gap = t->started;
}

static void wrap(struct pg_terminal *t)
{
    size_t indent = t->indent;
    pg_terminal_end_line(t);
    pg_terminal_indent(t, indent);
}

/* The blank at `at` lies inside "310 ms", "p < 0.01" or "--top 5", or before an arrow. */
static bool is_bound(struct pg_str text, size_t at)
{
    static const char *const units[] = {"ns", "us", "ms", "s", "min", "h", "B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    struct pg_str before = pg_str_slice(text, 0, at), after = pg_str_from(text, at + 1);
    if (pg_str_ends(before, " p") || pg_str_ends(before, " p <") || pg_str_ends(before, " =") ||
        pg_str_ends(before, "--format") || pg_str_starts(after, "= ") || pg_str_starts(after, "> "))
        return true;
    for (size_t i = 0; i < PG_COUNT(units) && at > 0 && pg_is_digit(text.ptr[at - 1]); i++) {
        struct pg_str rest = after;
        if (pg_str_cut_prefix(&rest, units[i]) && (rest.len == 0 || !pg_is_letter(rest.ptr[0])))
            return true;
    }
    return false;
}

static size_t word_end(struct pg_str text, size_t at)
{
    for (bool in_name = false; at < text.len && (in_name || text.ptr[at] != ' ' || is_bound(text, at)); at++)
        in_name = text.ptr[at] == *PG_NAME_START || (in_name && text.ptr[at] != *PG_NAME_END);
    return at;
}

/* Puts all of the word that needs lines of its own, and returns the rest. */
static struct pg_str break_word(struct pg_terminal *t, enum pg_style style, struct pg_str word)
{
    for (;;) {
        struct pg_str start = pg_first_columns(word, t->width - t->column);
        if (start.len == word.len)
            return word;
        put(t, style, start);
        wrap(t);
        word = pg_str_from(word, start.len);
        if (pg_str_starts(word, "::")) { /* would be a command to a CI service */
            put(t, style, PG_STR("\\x3a"));
            word = pg_str_from(word, 1);
        }
    }
}

void pg_terminal_write(struct pg_terminal *t, enum pg_style style, const char *phrase)
{
    struct pg_str text = pg_str_of(phrase);
    for (size_t at = 0; at < text.len;) {
        /* As many words as fit go out together, under one colour code. */
        size_t end = at, column = t->column;
        while (end < text.len) {
            size_t next = word_end(text, end + (text.ptr[end] == ' '));
            column += pg_columns(pg_str_slice(text, end, next));
            if (column > t->width)
                break;
            end = next;
        }
        if (end > at) {
            put(t, style, pg_str_slice(text, at, end));
        } else if (t->column <= t->indent) {
            end = word_end(text, at + 1);
            put(t, style, break_word(t, style, pg_str_slice(text, at, end)));
            at = end;
            continue;
        }
        for (at = end; at < text.len && text.ptr[at] == ' ';)
            at++;
        if (at < text.len)
            wrap(t);
    }
}

/* One table on the screen: the names, and columns `first` up to `end`. */
struct layout {
    const struct pg_table *table;
    size_t *widths; /* per column, with the space before it and the place for a mark after it */
    size_t first, end;
    size_t name_columns;
    size_t step; /* of indentation, for each level of a tree */
};

static bool starts_group(const struct pg_table *table, size_t column)
{
    return column == 0 || strcmp(table->columns.items[column].group, table->columns.items[column - 1].group) != 0;
}

static size_t group_end(const struct pg_table *table, size_t column)
{
    do
        column++;
    while (column < table->columns.count && !starts_group(table, column));
    return column;
}

static size_t span(const struct layout *layout, size_t first, size_t end)
{
    size_t columns = 0;
    for (size_t i = first; i < end; i++)
        columns += layout->widths[i];
    return columns;
}

static void measure(const struct pg_table *table, size_t *widths)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        size_t width = strlen(table->columns.items[i].title);
        for (size_t row = 0; row < table->rows.count; row++)
            if (table->rows.items[row].cells)
                width = larger(width, strlen(table->rows.items[row].cells[i].text));
        widths[i] = width + GUTTER + (i > 0 && starts_group(table, i) ? GROUP_GUTTER : 0);
    }
}

/* Whole groups if it can; otherwise as many columns as fit, and at least one. */
static size_t last_fitting(const struct layout *layout, size_t room)
{
    const struct pg_table *table = layout->table;
    size_t end = layout->first;
    while (end < table->columns.count && span(layout, layout->first, group_end(table, end)) <= room)
        end = group_end(table, end);
    if (end > layout->first)
        return end;
    do
        end++;
    while (span(layout, layout->first, end + 1) <= room);
    return end;
}

/* Ends one short of `edge`, which leaves room for a mark. */
static void put_right(struct pg_terminal *t, enum pg_style style, const char *text, size_t edge)
{
    pg_terminal_skip_to(t, edge - 1 - strlen(text));
    put(t, style, pg_str_of(text));
}

static void put_headings(struct pg_terminal *t, const struct layout *layout)
{
    const struct pg_table *table = layout->table;
    for (size_t i = layout->first, end; i < layout->end && *table->columns.items[i].group; i = end) {
        end = smaller(group_end(table, i), layout->end);
        const char *group = table->columns.items[i].group;
        size_t gutter = GUTTER + (i > 0 && starts_group(table, i) ? GROUP_GUTTER : 0), length = strlen(group);
        size_t width = span(layout, i, end) - gutter, dashes = width > length + 2 ? width - length - 2 : 0;
        char *rule = PG_NEW(t->arena, char, dashes + 1);
        if (!rule)
            return;
        memset(rule, '-', dashes);
        put_right(t, PG_STYLE_DIM,
                  dashes > 1 ? pg_phrase(t->arena, "%.*s %s %s", (int)(dashes / 2), rule, group, rule + dashes / 2)
                             : group,
                  layout->name_columns + 1 + span(layout, layout->first, end));
    }
    if (t->column > 0)
        pg_terminal_end_line(t);
    put(t, PG_STYLE_DIM,
        pg_str_of(pg_plain_within(t->arena, pg_phrase_text(t->arena, table->title), layout->name_columns)));
    for (size_t i = layout->first; i < layout->end; i++)
        put_right(t, PG_STYLE_DIM, table->columns.items[i].title,
                  layout->name_columns + 1 + span(layout, layout->first, i + 1));
    pg_terminal_end_line(t);
}

/* Where indenting would leave too little of the name, depth is given as a number. */
static void put_name(struct pg_terminal *t, const struct layout *layout, const struct pg_row *row)
{
    size_t columns = layout->name_columns;
    const char *name = pg_plain(t->arena, row->name);
    size_t indent = layout->step * row->depth, kept = smaller(larger(columns / 2, LEAST_NAME_COLUMNS), columns);
    bool fits = indent + smaller(columns_of(name), kept) <= columns;
    pg_terminal_skip_to(t, fits ? indent : smaller(indent, columns - kept));
    if (!fits && row->depth > 0)
        put(t, PG_STYLE_DIM, pg_str_of(pg_phrase(t->arena, "[%zu] ", row->depth)));
    size_t room = columns > t->column ? columns - t->column : 1;
    put(t, row->cells ? PG_STYLE_PLAIN : PG_STYLE_DIM, pg_str_of(pg_plain_within(t->arena, row->name, room)));
}

static void put_row(struct pg_terminal *t, const struct layout *layout, const struct pg_row *row)
{
    put_name(t, layout, row);
    size_t edge = layout->name_columns + 1;
    for (size_t i = layout->first; i < layout->end && row->cells; i++) {
        const struct pg_cell *cell = &row->cells[i];
        enum pg_style style = !cell->trend ? PG_STYLE_PLAIN : cell->trend == PG_TREND_UP ? PG_STYLE_BAD : PG_STYLE_GOOD;
        edge += layout->widths[i];
        put_right(t, style, cell->text, edge);
        if (cell->trend)
            put(t, style, PG_STR("*"));
    }
    pg_terminal_end_line(t);
}

void pg_terminal_table(struct pg_terminal *t, const struct pg_table *table)
{
    struct layout layout = {table, .widths = PG_NEW(t->arena, size_t, table->columns.count)};
    if (t->arena->failed || table->rows.count == 0)
        return;
    measure(table, layout.widths);
    size_t wanted = columns_of(table->title), deepest = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        deepest = larger(deepest, table->rows.items[i].depth);
        wanted =
            larger(wanted, 2 * table->rows.items[i].depth + columns_of(pg_plain(t->arena, table->rows.items[i].name)));
    }
    wanted = smaller(wanted, MOST_NAME_COLUMNS);
    size_t room = t->width - 1 - smaller(wanted, smaller(LEAST_NAME_COLUMNS, t->width / 2));
    for (; layout.first < table->columns.count; layout.first = layout.end) {
        layout.end = last_fitting(&layout, room);
        size_t taken = 1 + span(&layout, layout.first, layout.end);
        layout.name_columns = smaller(wanted, t->width > taken ? t->width - taken : 1);
        layout.step = layout.name_columns < wanted && 2 * deepest + LEAST_NAME_COLUMNS > layout.name_columns ? 1 : 2;
        pg_terminal_gap(t);
        put_headings(t, &layout);
        for (size_t i = 0; i < table->rows.count; i++)
            put_row(t, &layout, &table->rows.items[i]);
    }
    if (table->footnote) {
        pg_terminal_write(t, PG_STYLE_DIM, table->footnote);
        pg_terminal_end_line(t);
    }
}
