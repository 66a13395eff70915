#include "read/csv/table.h"

#include "read/csv/columns.h"
#include "read/csv/number.h"

#include <csv.h>

enum { MOST_TITLE_LINES = 64, CHECKED_ROWS = 8, MOST_COLUMNS = 16384 };

struct shape {
    size_t cells, filled, blanks, numbers, names;
};

/* A rough split, for libcsv allocates. It is enough to tell a table from other text. */
static struct shape shape_of(struct pg_str line, char separator, const struct pg_csv_columns *names)
{
    struct shape shape = {0};
    bool quoted = false;
    for (size_t at = 0, start = 0; at <= line.len; at++) {
        if (at < line.len && (quoted || line.ptr[at] != separator)) {
            quoted ^= line.ptr[at] == '"';
            continue;
        }
        struct pg_str cell = pg_str_trim(pg_str_slice(line, start, at));
        if (pg_str_cut_prefix(&cell, "\""))
            pg_str_cut_suffix(&cell, "\"");
        struct pg_csv_number number;
        shape.cells++;
        shape.filled += cell.len > 0;
        shape.blanks += pg_csv_is_blank(cell);
        shape.numbers += pg_csv_number_parse(cell, &number);
        shape.names += pg_csv_names_functions(cell, names);
        start = at + 1;
    }
    return shape;
}

/* As every line of a folded file does, whose frames can be called anything. */
static bool ends_in_count(struct pg_str line)
{
    double count;
    return pg_parse_double(pg_str_take_last_word(&line), &count);
}

static bool is_comment(struct pg_str line)
{
    return pg_str_starts(line, "# ") || pg_str_starts(line, "##") || pg_str_is(line, "#");
}

/* A title such as "name,shop" holds a usual name too, but no figures come straight after it. */
static enum pg_csv_evidence weigh_header(struct pg_str line, struct pg_str rest, char separator,
                                         const struct pg_csv_columns *names)
{
    struct shape header = ends_in_count(line) ? (struct shape){0} : shape_of(line, separator, names);
    if (header.cells - header.blanks < 2 || header.numbers > 0)
        return PG_CSV_NO_TABLE;
    size_t rows = 0, even = 0;
    bool may_be_header = !is_comment(line) && separator != '|'; /* without a name */
    for (size_t i = 0; i < MOST_TITLE_LINES && rows < CHECKED_ROWS && pg_str_take_line(&rest, &line); i++) {
        struct shape row = shape_of(line, separator, names);
        if (row.filled == 0 || is_comment(line))
            continue;
        if (row.numbers == 0 && row.names == 0 && row.cells == header.cells && row.blanks > header.blanks)
            continue; /* a function whose values are missing */
        if (rows++ == 0 && header.names > 0 && row.numbers > 0 && row.cells >= header.filled)
            return PG_CSV_NAME_AND_NUMBERS;
        if (row.numbers == 0 || row.numbers == row.filled || row.cells != header.cells)
            break;
        even++;
    }
    if (may_be_header && rows > 0 && even == rows)
        return PG_CSV_EVEN_ROWS;
    return header.names > 0 ? PG_CSV_NAME_ONLY : PG_CSV_NO_TABLE;
}

static bool declares_separator(struct pg_str line, char *separator)
{
    pg_str_cut_prefix(&line, "\"");
    if (line.len < 5 || !pg_str_is_nocase(pg_str_slice(line, 0, 4), "sep=") || !strchr(",;\t|", line.ptr[4]))
        return false;
    *separator = line.ptr[4];
    return true;
}

bool pg_csv_find_table(struct pg_str text, const struct pg_csv_columns *names, struct pg_csv_layout *layout)
{
    char separators[] = "\t;,|";
    struct pg_str rest = text, line;
    *layout = (struct pg_csv_layout){0};
    size_t named_cells = 0; /* of the best line so far, if it has a name */
    for (size_t number = 1, titles = 0; titles < MOST_TITLE_LINES && pg_str_take_line(&rest, &line); number++) {
        if (pg_str_trim(line).len == 0)
            continue;
        titles++;
        if (declares_separator(line, &separators[0])) {
            separators[1] = '\0';
            continue;
        }
        for (const char *s = separators; *s; s++) {
            enum pg_csv_evidence evidence = weigh_header(line, rest, *s, names);
            if (evidence <= layout->evidence)
                continue;
            size_t cells = shape_of(line, *s, NULL).cells;
            if (evidence == PG_CSV_EVEN_ROWS && *s == layout->separator && cells == named_cells) {
                layout->evidence = evidence; /* this is its first row, with a fault where a number should be */
                continue;
            }
            *layout = (struct pg_csv_layout){(size_t)(line.ptr - text.ptr), number, *s, evidence};
            named_cells = evidence == PG_CSV_NAME_ONLY ? cells : 0;
        }
        if (layout->evidence == PG_CSV_NAME_AND_NUMBERS)
            break;
    }
    return layout->evidence != PG_CSV_NO_TABLE;
}

struct walk {
    struct pg_reading *r;
    bool (*visit)(void *context, struct pg_csv_row row);
    void *context;
    PG_VEC(char) text; /* of the row's cells, end to end */
    PG_VEC(struct pg_str) cells;
    bool between_rows, failed;
};

static void on_cell(void *bytes, size_t length, void *context)
{
    struct walk *w = context;
    if (w->failed)
        return;
    if (w->cells.count == MOST_COLUMNS)
        w->failed = !pg_reading_fail(w->r, "check that the file is a profile", "more than %d columns", MOST_COLUMNS);
    else if (!PG_RESERVE(w->r->scratch, &w->text, w->text.count + length + 1) ||
             !PG_PUSH(w->r->scratch, &w->cells, (struct pg_str){"", length}))
        w->failed = !pg_fail_memory(w->r->err);
    else if (length > 0)
        memcpy(w->text.items + w->text.count, bytes, length);
    w->text.count += length;
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    struct walk *w = context;
    size_t filled = 0;
    for (size_t i = 0, at = 0; !w->failed && i < w->cells.count; i++) {
        struct pg_str cell = {w->text.items + at, w->cells.items[i].len};
        at += cell.len;
        while (pg_str_cut_prefix(&cell, " ") || pg_str_cut_suffix(&cell, " "))
            continue;
        w->cells.items[i] = cell;
        filled += cell.len > 0;
    }
    pg_quota_spend(w->r->scratch, w->cells.count * PG_WORK_STEP + filled * PG_WORK_CELL);
    if (!w->failed && filled > 0)
        w->failed = !w->visit(w->context, (struct pg_csv_row){w->cells.items, w->cells.count});
    w->text.count = w->cells.count = 0;
    w->between_rows = true;
}

static int is_blank(unsigned char c)
{
    return c == ' ';
}

/* libcsv counts no lines, so it gets one at a time. */
static bool feed(struct walk *w, struct csv_parser *parser, struct pg_str rest, size_t number)
{
    for (; rest.len > 0 && !w->failed; number++) {
        struct pg_str line = rest;
        bool empty = pg_str_trim(pg_str_take_until(&rest, '\n')).len == 0;
        line.len -= rest.len;
        pg_quota_spend(w->r->scratch, PG_WORK_STEP);
        if (!pg_quota_holds(w->r->scratch, w->r->err))
            return false;
        if (w->between_rows && (empty || is_comment(pg_str_trim(line))))
            continue;
        if (w->between_rows)
            w->r->in->line = number;
        w->between_rows = false;
        if (csv_parse(parser, line.ptr, line.len, on_cell, on_row, w) == line.len || w->failed)
            continue;
        if (csv_error(parser) != CSV_EPARSE)
            return pg_fail_memory(w->r->err);
        return pg_reading_fail(w->r, "put the whole cell in quotes, and double each quote inside it",
                               "a quote is out of place");
    }
    if (!w->failed && csv_fini(parser, on_cell, on_row, w) != 0)
        return pg_reading_fail(w->r, "the file looks cut off; copy or export it again", "a quote is never closed");
    return !w->failed;
}

bool pg_csv_walk(struct pg_reading *r, struct pg_str text, const struct pg_csv_layout *layout,
                 bool (*visit)(void *context, struct pg_csv_row row), void *context)
{
    struct walk w = {.r = r, .visit = visit, .context = context};
    struct csv_parser parser;
    if (csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI) != 0)
        return pg_fail_memory(r->err);
    csv_set_delim(&parser, (unsigned char)layout->separator);
    csv_set_space_func(&parser, is_blank);
    csv_set_blk_size(&parser, text.len / 16 + 1024); /* its buffer grows by steps, not by doubling */
    r->in->line = layout->line;
    bool ok = feed(&w, &parser, pg_str_from(text, layout->offset), layout->line);
    csv_free(&parser);
    return ok;
}
