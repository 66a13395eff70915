/* What `memray transform csv` writes: a row for each stack, with what it held at the peak. A stack is
 * "function;file;line|..." from the allocation outwards. The capture itself changes from one release to the next. */
#include "read/csv/heading.h"
#include "read/csv/table.h"
#include "read/memory/heap.h"

#include <math.h>

enum column { SIZE, COUNT, STACK, COLUMNS };
static const char *const HEADINGS[COLUMNS] = {"size", "numallocations", "stacktrace"};

enum { MOST_TITLE_LINES = 64, LONGEST_HEADER = 1024 };

struct memray {
    struct pg_heap heap;
    size_t columns[COLUMNS], width;
    double bytes; /* of the rows so far */
};

/* Every text file is probed, so most lines must be turned down quickly. */
static bool may_be_header(struct pg_str line)
{
    return line.len <= LONGEST_HEADER && (pg_str_contains(line, "llocations") || pg_str_contains(line, "LLOCATIONS"));
}

static bool find_header(struct pg_str text, struct pg_csv_layout *layout)
{
    struct pg_str rest = text, line;
    for (size_t number = 1; number <= MOST_TITLE_LINES && pg_str_take_line(&rest, &line); number++) {
        for (const char *separator = ",;\t"; *separator && may_be_header(line); separator++) {
            size_t found = 0;
            for (struct pg_str cells = line; cells.len > 0;) {
                struct pg_str cell = pg_str_trim(pg_str_take_until(&cells, *separator));
                if (pg_str_cut_prefix(&cell, "\""))
                    pg_str_cut_suffix(&cell, "\"");
                for (size_t c = 0; c < COLUMNS; c++)
                    found |= (size_t)pg_csv_heading_is(cell, HEADINGS[c]) << c;
            }
            *layout = (struct pg_csv_layout){(size_t)(line.ptr - text.ptr), number, *separator, PG_CSV_NAME_ONLY};
            if (found == (1U << COLUMNS) - 1)
                return true;
        }
    }
    return false;
}

/* Native names can hold a bar or a semicolon, so a frame ends only after its line. */
static bool take_frame(struct pg_str *stack, struct pg_str *name, struct pg_str *file, uint64_t *line)
{
    for (size_t at = 0, last = PG_NOT_FOUND, before = PG_NOT_FOUND; at <= stack->len; at++) {
        if (at < stack->len && stack->ptr[at] == ';') {
            before = last;
            last = at;
        } else if ((at == stack->len || stack->ptr[at] == '|') && before != PG_NOT_FOUND) {
            struct pg_str number = pg_str_slice(*stack, last + 1, at);
            bool unknown = pg_str_cut_prefix(&number, "-");
            if (!pg_parse_u64(number, line)) {
                before = last = PG_NOT_FOUND;
                continue;
            }
            *line = unknown ? 0 : *line;
            *name = pg_str_slice(*stack, 0, before);
            *file = pg_str_slice(*stack, before + 1, last);
            *stack = pg_str_from(*stack, at + (at < stack->len));
            return true;
        }
    }
    return false;
}

/* A spreadsheet may write 984.0 or 9.84E+02. Three digits after a point could be thousands. */
static bool parse_whole(struct pg_str cell, double *number)
{
    size_t point = pg_str_find_char(cell, '.');
    return pg_parse_double(cell, number) && *number >= 0 && *number == floor(*number) &&
           (point == PG_NOT_FOUND || cell.len - point != sizeof "000");
}

static bool read_row(void *context, struct pg_csv_row row)
{
    static const char remedy[] = "export it again with `memray transform csv`";
    struct memray *m = context;
    struct pg_reading *r = m->heap.r;
    if (m->width == 0) {
        for (size_t i = 0; i < row.count; i++)
            for (size_t c = 0; c < COLUMNS; c++)
                if (pg_csv_heading_is(row.cells[i], HEADINGS[c])) {
                    m->columns[c] = i;
                    m->width = i + 1;
                }
        return true;
    }
    double size, count;
    uint64_t line;
    if (row.count < m->width || !parse_whole(row.cells[m->columns[SIZE]], &size) ||
        !parse_whole(row.cells[m->columns[COUNT]], &count))
        return pg_reading_malformed(r, remedy, "the row lacks its stack, or a whole number for its size or count");
    if (size == m->bytes && row.cells[m->columns[STACK]].len == 0)
        return true; /* a total that a spreadsheet added */
    m->bytes += size;
    for (struct pg_str stack = row.cells[m->columns[STACK]], name, file; stack.len > 0;) {
        struct pg_heap_frame frame;
        if (!take_frame(&stack, &name, &file, &line))
            return pg_reading_fail(r, remedy, "\"%.*s\" is not a function, its file and its line", PG_QUOTE(stack));
        if (!pg_heap_frame(&m->heap, name, file, file, line, &frame) || !pg_heap_push(&m->heap, frame))
            return false;
    }
    return pg_heap_add(&m->heap, (double[PG_HEAP_METRICS]){size, count});
}

static enum pg_match memray_probe(struct pg_str head)
{
    struct pg_csv_layout layout;
    return find_header(head, &layout) ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool memray_read(struct pg_reading *r)
{
    struct memray m = {.heap.r = r};
    struct pg_csv_layout layout;
    struct pg_str text;
    if (!pg_reading_all(r, &text))
        return false;
    if (!find_header(text, &layout))
        return pg_reading_fail(r, "export it with `memray transform csv`", "memray's header row is missing");
    /* Python takes memory in large arenas, for whichever call happens to need the next. */
    return pg_heap_declare(&m.heap, PG_HEAP_PEAK_BYTES, PG_HEAP_ALLOC_BYTES, PG_NOISE_MEASURED) &&
           pg_csv_walk(r, text, &layout, read_row, &m);
}

const struct pg_reader pg_reader_memray = {.name = "memray", .probe = memray_probe, .read = memray_read};
