/* A table with a row for each function or call path, as a script, a spreadsheet or `profgate convert` wrote it.
 *
 * The text is walked twice. The first look finds which columns hold numbers, and which decimal mark they use: "1,234"
 * is settled by a "0,5" or a "1,234,567" anywhere in the file. */
#include "base/formula.h"
#include "read/common/units.h"
#include "read/csv/heading.h"
#include "read/csv/number.h"
#include "read/csv/runs.h"
#include "read/csv/table.h"

#include <math.h>
#include <unistr.h>

extern const struct pg_reader pg_reader_folded;

struct csv {
    struct pg_reading *r;
    struct pg_csv_layout layout;
    struct pg_csv_schema schema;
    struct pg_csv_runs runs;
    unsigned marks; /* of all columns of values */
    size_t needed;  /* cells that a row must have */
    double *values;
    size_t gaps, first_gap; /* rows that name a function but lack the default metric */

    /* For finding a footer: lines of the last row, of the last with a number, and of the first after a gap. */
    size_t last_row, last_figures, after_gap;
    bool ends_line;
};

static enum pg_match csv_probe(struct pg_str head)
{
    struct pg_csv_layout layout;
    struct pg_str start = pg_str_trim_left(head);
    if (pg_str_starts(start, "{") || pg_str_starts(start, "[") || !pg_csv_find_table(head, NULL, &layout))
        return PG_MATCH_NO;
    if (layout.evidence == PG_CSV_NAME_AND_NUMBERS)
        return PG_MATCH_PLAUSIBLE;
    if (memchr(head.ptr, '\0', head.len))
        return PG_MATCH_NO;
    if (pg_reader_folded.probe(head) == PG_MATCH_NO)
        return PG_MATCH_FALLBACK;
    /* Rows such as "parse, 12" pass for folded stacks, but their header does not. */
    return layout.evidence == PG_CSV_EVEN_ROWS ? PG_MATCH_PLAUSIBLE : PG_MATCH_NO;
}

static bool keep(struct csv *c, struct pg_str text, struct pg_str *copy)
{
    *copy = (struct pg_str){pg_arena_strndup(c->r->scratch, text.ptr, text.len), text.len};
    return copy->ptr || pg_fail_memory(c->r->err);
}

static bool read_header(struct csv *c, struct pg_csv_row row)
{
    c->schema.count = row.count;
    c->schema.columns = PG_NEW(c->r->scratch, struct pg_csv_column, row.count);
    c->values = PG_NEW(c->r->scratch, double, row.count);
    if (!c->schema.columns || !c->values)
        return pg_fail_memory(c->r->err);
    for (size_t i = 0; i < row.count; i++) {
        c->schema.columns[i] = (struct pg_csv_column){.unit = PG_STR(""), .metric = PG_NONE};
        if (!keep(c, pg_str_trim(row.cells[i]), &c->schema.columns[i].header))
            return false;
        c->schema.columns[i].counts_calls = pg_csv_heading_is(row.cells[i], "ncalls calls");
    }
    return true;
}

/* Files that were joined end to end repeat it. */
static bool is_header(const struct csv *c, struct pg_csv_row row)
{
    for (size_t i = 0; i < row.count; i++)
        if (i == c->schema.count || !pg_str_same(pg_str_trim(row.cells[i]), c->schema.columns[i].header))
            return false;
    return row.count == c->schema.count;
}

static bool parse_cell(const struct pg_csv_column *column, struct pg_str cell, struct pg_csv_number *number)
{
    struct pg_str primitive = cell, all = column->counts_calls ? pg_str_take_until(&primitive, '/') : cell;
    return pg_csv_number_parse(pg_str_all_digits(primitive) ? all : cell, number);
}

static bool is_ambiguous(const struct pg_csv_number *number)
{
    return number->marks == (PG_CSV_POINT | PG_CSV_COMMA) && number->with_point != number->with_comma;
}

static void note_share(struct pg_csv_column *column, const struct pg_csv_number *number)
{
    column->has_shares |= number->has_share;
    if (number->share > column->share && !is_ambiguous(number) && pg_str_same(number->unit, column->unit)) {
        column->share = number->share;
        column->per_share = (number->marks & PG_CSV_POINT ? number->with_point : number->with_comma) / number->share;
    }
}

static bool survey_row(void *context, struct pg_csv_row row)
{
    struct csv *c = context;
    size_t line = c->r->in->line;
    if (c->last_row > 0 && line > c->last_row + 1 && !c->after_gap)
        c->after_gap = line;
    c->last_row = line;
    if (!c->schema.columns)
        return read_header(c, row);
    if (is_header(c, row))
        return true;
    for (size_t i = 0; i < row.count && i < c->schema.count; i++) {
        struct pg_csv_column *column = &c->schema.columns[i];
        struct pg_csv_number number;
        if (pg_csv_is_blank(row.cells[i]))
            continue;
        if (!parse_cell(column, row.cells[i], &number)) {
            column->texts++;
            column->numerals += pg_is_digit(row.cells[i].ptr[0]);
            column->has_separator |= pg_str_find_char(row.cells[i], ';') != PG_NOT_FOUND;
            continue;
        }
        column->numbers++;
        c->last_figures = line;
        if (number.marks != (PG_CSV_POINT | PG_CSV_COMMA))
            column->marks |= number.marks;
        if (column->unit.len == 0 && number.unit.len > 0 && !keep(c, number.unit, &column->unit))
            return false;
        note_share(column, &number);
    }
    return true;
}

/* Semicolons separate cells where the comma is taken, so only there is a lone point in doubt. */
static bool settle_mark(struct csv *c, const struct pg_csv_column *column, struct pg_str cell,
                        const struct pg_csv_number *number, double *value)
{
    unsigned marks = number->marks;
    if (is_ambiguous(number) && number->share > 0 && column->per_share > 0 && pg_str_same(number->unit, column->unit)) {
        double likely = number->share * column->per_share;
        marks = fabs(log(number->with_point / likely)) < fabs(log(number->with_comma / likely)) ? PG_CSV_POINT
                                                                                                : PG_CSV_COMMA;
    } else if (is_ambiguous(number)) {
        marks = column->marks ? column->marks : c->marks;
        if (marks != PG_CSV_COMMA && c->layout.separator != ';' && pg_str_find_char(cell, ',') == PG_NOT_FOUND)
            marks = PG_CSV_POINT;
        if (marks != PG_CSV_POINT && marks != PG_CSV_COMMA)
            return pg_reading_fail(c->r, "export it without thousands marks, or with other than three decimals",
                                   "\"%.*s\" in column \"%.*s\" could be %.15g or %.15g", PG_QUOTE(cell),
                                   PG_QUOTE(column->header), fmin(number->with_point, number->with_comma),
                                   fmax(number->with_point, number->with_comma));
    }
    *value = marks & PG_CSV_POINT ? number->with_point : number->with_comma;
    return true;
}

/* Into seconds or bytes. False if the cell's own unit is of another kind than the column's. */
static bool apply_unit(const struct pg_csv_column *column, struct pg_str unit, double *value)
{
    double per_second = unit.len > 0 ? pg_units_per_second(unit) : column->per_second;
    double bytes = unit.len > 0 ? pg_bytes_per_unit(unit) : column->bytes;
    if (column->per_second > 0 && per_second > 0)
        *value /= per_second;
    else if (column->bytes > 0 && bytes > 0)
        *value *= bytes;
    else
        return column->per_second == 0 && column->bytes == 0 && per_second == 0 && bytes == 0;
    return true;
}

/* `*sound` is false for a row that is to be skipped. */
static bool read_values(struct csv *c, struct pg_csv_row row, bool *sound)
{
    *sound = true;
    for (size_t i = 0; i < c->schema.count; i++) {
        const struct pg_csv_column *column = &c->schema.columns[i];
        struct pg_csv_number number;
        c->values[i] = NAN;
        if (column->metric == PG_NONE || pg_csv_is_blank(row.cells[i]))
            continue;
        *sound = parse_cell(column, row.cells[i], &number);
        if (*sound && !settle_mark(c, column, row.cells[i], &number, &c->values[i]))
            return false;
        *sound = *sound && apply_unit(column, number.unit, &c->values[i]) && c->values[i] >= 0;
        if (!*sound)
            return pg_reading_malformed(c->r,
                                        "write a number that is not negative, choose other columns with --set "
                                        "csv.values=HEADER, or use --lenient",
                                        "\"%.*s\" is not a cost for column \"%.*s\"", PG_QUOTE(row.cells[i]),
                                        PG_QUOTE(column->header));
    }
    return true;
}

static struct pg_str text_at(struct pg_csv_row row, size_t index)
{
    return index < row.count ? pg_formula_unguard(row.cells[index]) : PG_STR("");
}

static bool lacks_default(const struct csv *c)
{
    for (size_t i = 0; i < c->schema.count; i++)
        if (c->schema.columns[i].metric == c->r->out->default_metric && !c->schema.columns[i].inclusive)
            return isnan(c->values[i]);
    return false;
}

/* A remark below the last figures: too short for a row, and either set apart or a whole line of words. */
static bool is_footer(const struct csv *c, struct pg_csv_row row)
{
    size_t line = c->r->in->line;
    while (row.cells[row.count - 1].len == 0 && row.count > 1)
        row.count--;
    bool set_apart = c->after_gap > c->last_figures && line >= c->after_gap;
    bool is_sentence = row.count == 1 && pg_str_contains(row.cells[0], " ") && (c->ends_line || line < c->last_row);
    return c->last_figures > 0 && line > c->last_figures && row.count < c->needed && (set_apart || is_sentence);
}

/* Spreadsheets save in the system's code page unless told otherwise, and nothing says which that was. */
static bool check_encoding(struct pg_reading *r, struct pg_str text)
{
    const uint8_t *start = (const uint8_t *)text.ptr, *wrong = u8_check(start, text.len);
    if (!wrong)
        return true;
    size_t line = 1;
    for (const uint8_t *at = start; at < wrong; at++)
        line += *at == '\n';
    return pg_fail(r->err, r->in->name, line, "save it as \"CSV UTF-8\"", "the text is not UTF-8 (byte 0x%02X)",
                   *wrong);
}

static bool read_row(void *context, struct pg_csv_row row)
{
    struct csv *c = context;
    const struct pg_csv_schema *s = &c->schema;
    if (is_header(c, row) || is_footer(c, row))
        return true;
    while (row.count > s->count && row.cells[row.count - 1].len == 0)
        row.count--;
    if (row.count > s->count || row.count < c->needed)
        return pg_reading_malformed(
            c->r,
            row.count > s->count ? "put quotes round cells that hold the separator, or use --lenient"
                                 : "check that the file is not cut off, or use --lenient",
            "the row has %zu cell%s and the header has %zu", row.count, row.count == 1 ? "" : "s", s->count);
    struct pg_csv_record record = {.run = text_at(row, s->run),
                                   .name = text_at(row, s->name),
                                   .module = text_at(row, s->module),
                                   .file = text_at(row, s->file),
                                   .line = c->r->in->line,
                                   .values = c->values};
    if (!s->is_own && pg_csv_is_total_label(row.cells[0]) && s->name > 0 && record.name.len == 0)
        return true;
    if (!pg_parse_u64(text_at(row, s->line), &record.source_line))
        record.source_line = 0;
    bool sound;
    if (!read_values(c, row, &sound))
        return false;
    if (sound && record.name.len > 0 && lacks_default(c) && c->gaps++ == 0)
        c->first_gap = record.line;
    return !sound || pg_csv_runs_add(&c->runs, &record);
}

static bool warn_of_gaps(const struct csv *c)
{
    struct pg_builder *b = c->r->out;
    return c->gaps == 0 ||
           pg_builder_warn(b, "%zu row%s no value for %s and count%s as 0, the first at line %zu", c->gaps,
                           c->gaps == 1 ? " has" : "s have", b->metrics.items[b->default_metric].name,
                           c->gaps == 1 ? "s" : "", c->first_gap);
}

static bool choose_columns(struct csv *c)
{
    c->r->in->line = c->layout.line;
    if (!pg_csv_choose_columns(c->r, &c->schema))
        return false;
    for (size_t i = 0; i < c->schema.count; i++) {
        bool holds_values = c->schema.columns[i].metric != PG_NONE;
        const struct pg_csv_column *names = &c->schema.columns[c->schema.name];
        if (holds_values && c->schema.columns[i].numbers > 0 && names->texts + names->numbers == 0 && !c->schema.is_own)
            return pg_reading_fail(c->r, "put the functions in it", "column \"%.*s\" is empty",
                                   PG_QUOTE(names->header));
        c->marks |= holds_values ? c->schema.columns[i].marks : 0;
        if (holds_values || i == c->schema.name || i == c->schema.run)
            c->needed = i + 1;
    }
    return true;
}

/* `profgate convert` passes names on as it found them. */
static bool is_own(const struct csv *c)
{
    struct pg_csv_declaration declared;
    return c->schema.count > 0 && pg_csv_heading_declares(c->schema.columns[c->schema.count - 1].header, &declared);
}

static bool csv_read(struct pg_reading *r)
{
    struct csv c = {.r = r, .runs = {.r = r, .schema = &c.schema}};
    struct pg_str text;
    if (!pg_reading_all(r, &text))
        return false;
    if (!pg_csv_find_table(text, &r->options->csv, &c.layout))
        return check_encoding(r, text) &&
               pg_reading_fail(r, "start the table with a row such as \"function,time (ms)\", or correct [csv]",
                               "no row names a column of functions or paths");
    c.ends_line = pg_str_ends(text, "\n");
    return pg_csv_walk(r, text, &c.layout, survey_row, &c) && (is_own(&c) || check_encoding(r, text)) &&
           choose_columns(&c) && pg_csv_walk(r, text, &c.layout, read_row, &c) && pg_csv_runs_finish(&c.runs) &&
           warn_of_gaps(&c);
}

const struct pg_reader pg_reader_csv = {.name = "csv", .probe = csv_probe, .read = csv_read};
