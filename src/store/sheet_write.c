#include "store/sheet.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

void pg_sheet_begin(struct pg_output *out, const char *kind, int version)
{
    pg_printf(out, "%s,%d\n", kind, version);
}

/* Some spreadsheets split cells at semicolons, and CSV readers trim blanks. */
static bool must_encode(struct pg_str text, size_t at)
{
    unsigned char c = (unsigned char)text.ptr[at];
    return c < ' ' || c > '~' || c == '%' || c == ';' || (at == 0 && strchr("=+-@ ", c)) ||
           (at == text.len - 1 && c == ' ');
}

static void put_encoded(struct pg_output *out, struct pg_str text)
{
    size_t done = 0;
    for (size_t at = 0; at < text.len; at++) {
        if (!must_encode(text, at))
            continue;
        pg_put(out, pg_str_slice(text, done, at));
        pg_printf(out, "%%%02X", (unsigned char)text.ptr[at]);
        done = at + 1;
    }
    pg_put(out, pg_str_from(text, done));
}

static void put_quoted(struct pg_output *out, struct pg_str text)
{
    struct pg_arena scratch = {0};
    struct pg_output encoded;
    pg_output_to_memory(&encoded, &scratch);
    put_encoded(&encoded, text);
    char *quoted = pg_output_text(&encoded, &text) ? pg_arena_resize(&scratch, NULL, text.len + 1, 2) : NULL;
    if (quoted)
        pg_put(out, (struct pg_str){quoted, csv_write(quoted, 2 * (text.len + 1), text.ptr, text.len)});
    else
        pg_output_fail_memory(out);
    pg_arena_release(&scratch);
}

void pg_sheet_put_text(struct pg_output *out, const char *text)
{
    pg_putc(out, ',');
    if (text && strpbrk(text, ",\""))
        put_quoted(out, pg_str_of(text));
    else if (text)
        put_encoded(out, pg_str_of(text));
}

void pg_sheet_put_count(struct pg_output *out, uint64_t count)
{
    char cell[24];
    size_t start = sizeof cell;
    do
        cell[--start] = (char)('0' + count % 10);
    while ((count /= 10) > 0);
    cell[--start] = ',';
    pg_put(out, (struct pg_str){cell + start, sizeof cell - start});
}

void pg_sheet_put_value(struct pg_output *out, double value)
{
    if (isnan(value)) {
        pg_putc(out, ',');
    } else if (value >= 0 && value < 0x1p53 && value == floor(value)) {
        pg_sheet_put_count(out, (uint64_t)value);
    } else {
        char cell[32];
        snprintf(cell, sizeof cell, ",%.15g", value);
        if (strtod(cell + 1, NULL) != value)
            snprintf(cell, sizeof cell, ",%.17g", value);
        pg_puts(out, cell);
    }
}

void pg_sheet_put_row(struct pg_output *out, const char *tag, const char *text)
{
    pg_puts(out, tag);
    pg_sheet_put_text(out, text);
    pg_putc(out, '\n');
}

bool pg_sheet_end(struct pg_output *out, struct pg_str *text, uint64_t *checksum, struct pg_error *err)
{
    if (!pg_output_text(out, text))
        return pg_fail_memory(err);
    *checksum = pg_hash(text->ptr, text->len, 0);
    pg_printf(out, "end,%016" PRIx64 "\n", *checksum);
    if (!pg_output_text(out, text))
        return pg_fail_memory(err);
    return text->len <= PG_MAX_WHOLE_BYTES ||
           pg_fail(err, NULL, 0, "add the runs a few at a time", "the record would be larger than %zu MiB",
                   PG_MAX_WHOLE_BYTES >> 20);
}

static void put_packed(struct pg_output *out, struct pg_str text)
{
    enum { GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8, PACKING_LEVEL = 4 };
    z_stream stream = {.next_in = (const Bytef *)text.ptr, .avail_in = (uInt)text.len};
    int status = deflateInit2(&stream, PACKING_LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        char chunk[16 * 1024];
        stream.next_out = (Bytef *)chunk;
        stream.avail_out = sizeof chunk;
        status = deflate(&stream, Z_FINISH);
        pg_put(out, (struct pg_str){chunk, sizeof chunk - stream.avail_out});
    }
    deflateEnd(&stream);
    if (status != Z_STREAM_END)
        pg_output_fail_memory(out);
}

bool pg_sheet_publish(struct pg_arena *scratch, const char *path, struct pg_str text, struct pg_error *err)
{
    struct pg_output out;
    if (!pg_output_to_file(&out, scratch, path, err))
        return false;
    if (pg_str_ends(pg_str_of(path), ".gz"))
        put_packed(&out, text);
    else
        pg_put(&out, text);
    return pg_output_finish(&out, err);
}
