#include "base/input.h"
#include "store/sheet.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static unsigned hex_value(char c)
{
    return (unsigned)(pg_is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
}

bool pg_percent_decode(struct pg_str text, char *into, size_t *length)
{
    size_t count = 0;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (c == '%') {
            if (text.len - at < 3 || !pg_is_hex(text.ptr[at + 1]) || !pg_is_hex(text.ptr[at + 2]))
                return false;
            c = (char)(hex_value(text.ptr[at + 1]) << 4 | hex_value(text.ptr[at + 2]));
            at += 2;
        }
        if (c == '\0')
            return false;
        into[count++] = c;
    }
    into[count] = '\0';
    *length = count;
    return true;
}

bool pg_parse_checksum(struct pg_str text, uint64_t *checksum)
{
    *checksum = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!pg_is_digit(text.ptr[i]) && (text.ptr[i] < 'a' || text.ptr[i] > 'f'))
            return false;
        *checksum = *checksum << 4 | hex_value(text.ptr[i]);
    }
    return text.len == 16;
}

bool pg_sheet_slurp(struct pg_arena *scratch, const char *path, struct pg_str *text, struct pg_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return pg_fail(err, path, 0, PG_DAMAGE_REMEDY, "this is not a plain file");
    struct pg_input *in = pg_input_open(scratch, path, NULL, err);
    bool ok = in && pg_input_all(in, text, err);
    if (!ok && !scratch->failed && access(path, R_OK) == 0) /* it could be read, but not unpacked */
        err->remedy = PG_DAMAGE_REMEDY;
    pg_input_close(in);
    return ok;
}

static bool drop_carriage_returns(struct pg_sheet *sheet, struct pg_str *text)
{
    if (!memchr(text->ptr, '\r', text->len))
        return true;
    char *copy = pg_arena_resize(sheet->scratch, NULL, text->len, 1);
    if (!copy)
        return pg_fail_memory(sheet->err);
    size_t length = 0;
    for (size_t i = 0; i < text->len; i++)
        if (text->ptr[i] != '\r')
            copy[length++] = text->ptr[i];
    *text = (struct pg_str){copy, length};
    return true;
}

/* Before the checksum, which another version may compute in another way. */
static bool check_version(struct pg_sheet *sheet, struct pg_str text, const char *kind)
{
    struct pg_str row = pg_str_take_until(&text, '\n');
    uint64_t version;
    int newest = strcmp(kind, PG_RECORD_KIND) == 0 ? PG_PAIRED_VERSION : PG_FIRST_VERSION;
    if (pg_str_starts(row, "version https://git-lfs."))
        return pg_fail(sheet->err, sheet->path, 0, "run `git lfs pull`",
                       "this is a Git LFS pointer, not the file itself");
    if (!pg_str_is(pg_str_take_until(&row, ','), kind) || !pg_parse_u64(pg_str_take_until(&row, ','), &version) ||
        version == 0)
        return pg_fail(sheet->err, sheet->path, 0, PG_DAMAGE_REMEDY,
                       "the file is damaged: it does not start with \"%s,%d\"", kind, PG_FIRST_VERSION);
    sheet->version = version;
    return version <= (uint64_t)newest || pg_fail(sheet->err, sheet->path, 0, "upgrade profgate",
                                                  "the file has format version %" PRIu64
                                                  ", which is newer than the version %d that this profgate reads",
                                                  version, newest);
}

static bool fail_misnamed(struct pg_sheet *sheet, const char *part, const char *truth)
{
    return pg_fail(sheet->err, sheet->path, 0, "give the file back its name, or delete it",
                   "the file is misnamed: its %s is %s", part, truth);
}

/* Leaves the rows before the checksum in `rest`. */
static bool check_sum(struct pg_sheet *sheet, struct pg_str text, uint64_t named)
{
    text = pg_str_trim_right(text);
    size_t last_break = pg_str_find_last(text, '\n'), end = last_break == PG_NOT_FOUND ? 0 : last_break + 1;
    struct pg_str row = pg_str_from(text, end);
    uint64_t stated;
    if (!pg_str_cut_prefix(&row, "end,") || !pg_parse_checksum(row, &stated))
        return pg_sheet_fail(sheet, "the file is damaged or cut off: it does not end with its checksum");
    if (pg_hash(text.ptr, end, 0) != stated)
        return pg_sheet_fail(sheet, "the file is damaged: its content does not match its checksum");
    sheet->rest = pg_str_slice(text, 0, end);
    char spelt[17];
    snprintf(spelt, sizeof spelt, "%016" PRIx64, stated);
    return stated == named || fail_misnamed(sheet, "checksum", spelt);
}

static void on_cell(void *bytes, size_t length, void *context)
{
    struct pg_sheet *sheet = context;
    char *into = sheet->buffer.items + sheet->buffer.count;
    if (sheet->cell_count == PG_COUNT(sheet->cells) ||
        !pg_percent_decode((struct pg_str){bytes ? bytes : "", length}, into, &length)) {
        sheet->malformed = true;
        return;
    }
    sheet->cells[sheet->cell_count++] = (struct pg_str){into, length};
    sheet->buffer.count += length + 1;
}

static void on_row(int terminator, void *context)
{
    (void)terminator;
    ((struct pg_sheet *)context)->row_ended = true;
}

bool pg_sheet_next(struct pg_sheet *sheet)
{
    sheet->cell_count = sheet->buffer.count = 0;
    sheet->row_ended = false;
    sheet->line++;
    if (sheet->rest.len == 0)
        return true;
    struct pg_str line = pg_str_take_until(&sheet->rest, '\n');
    line.len++; /* every row before the checksum has its line end */
    /* Cells and their terminators take no more room than the line, so none moves while the row is parsed. */
    if (!PG_RESERVE(sheet->scratch, &sheet->buffer, line.len + 1))
        return pg_fail_memory(sheet->err);
    if (csv_parse(sheet->parser, line.ptr, line.len, on_cell, on_row, sheet) == line.len && sheet->row_ended &&
        !sheet->malformed)
        return true;
    return csv_error(sheet->parser) == CSV_ENOMEM ? pg_fail_memory(sheet->err)
                                                  : pg_sheet_fail(sheet, "the row is malformed");
}

bool pg_sheet_open(struct pg_sheet *sheet, struct pg_arena *scratch, const struct pg_store_file *file, const char *kind,
                   struct pg_str text, struct pg_error *err)
{
    *sheet = (struct pg_sheet){.path = file->path, .err = err, .scratch = scratch};
    if (!drop_carriage_returns(sheet, &text) || !check_version(sheet, text, kind) ||
        !check_sum(sheet, text, file->checksum))
        return false;
    sheet->parser = PG_NEW(scratch, struct csv_parser, 1);
    if (!sheet->parser || csv_init(sheet->parser, CSV_STRICT) != 0)
        return pg_fail_memory(err);
    csv_set_blk_size(sheet->parser, (size_t)16 * 1024);
    pg_str_take_until(&sheet->rest, '\n');
    sheet->line = 1;
    return pg_sheet_next(sheet);
}

void pg_sheet_close(struct pg_sheet *sheet)
{
    if (sheet->parser)
        csv_free(sheet->parser);
    sheet->parser = NULL;
}

bool pg_sheet_expect(struct pg_sheet *sheet, const char *tag, size_t cells)
{
    return (sheet->cell_count == cells && pg_sheet_at(sheet, tag)) ||
           pg_fail(sheet->err, sheet->path, sheet->line, PG_DAMAGE_REMEDY, "expected a \"%s\" row of %zu cells", tag,
                   cells);
}

bool pg_sheet_expect_end(struct pg_sheet *sheet)
{
    return sheet->cell_count == 0 || pg_sheet_fail(sheet, "the row is out of place");
}

static bool fail_cell(struct pg_sheet *sheet, size_t cell)
{
    return pg_fail(sheet->err, sheet->path, sheet->line, PG_DAMAGE_REMEDY, "cell %zu cannot be \"%.*s\"", cell + 1,
                   PG_QUOTE(sheet->cells[cell]));
}

bool pg_sheet_count(struct pg_sheet *sheet, size_t cell, uint64_t below, uint32_t *count)
{
    uint64_t number;
    if (!pg_parse_u64(sheet->cells[cell], &number) || number >= below || number > UINT32_MAX)
        return fail_cell(sheet, cell);
    *count = (uint32_t)number;
    return true;
}

bool pg_sheet_value(struct pg_sheet *sheet, size_t cell, double *value)
{
    *value = NAN;
    return sheet->cells[cell].len == 0 ||
           (pg_parse_double(sheet->cells[cell], value) && *value >= 0 && *value <= PG_MAX_VALUE) ||
           fail_cell(sheet, cell);
}

bool pg_sheet_take(struct pg_sheet *sheet, const char *tag, struct pg_arena *arena, const char **text)
{
    if (!pg_sheet_expect(sheet, tag, 2))
        return false;
    *text = pg_arena_strdup(arena, sheet->cells[1].ptr);
    return *text ? pg_sheet_next(sheet) : pg_fail_memory(sheet->err);
}

bool pg_sheet_take_identity(struct pg_sheet *sheet, const char *tag, const struct pg_store_file *file)
{
    const char *subject, *time;
    pg_instant instant;
    if (!pg_sheet_take(sheet, tag, sheet->scratch, &subject) || !pg_sheet_take(sheet, "time", sheet->scratch, &time))
        return false;
    if (strcmp(subject, file->subject) != 0)
        return fail_misnamed(sheet, tag, subject);
    return (pg_instant_parse(pg_str_of(time), &instant) && instant == file->time) || fail_misnamed(sheet, "time", time);
}
