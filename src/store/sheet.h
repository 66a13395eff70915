/* What records and pins have in common: CSV rows between a version row and a checksum row.
 *
 * Text is percent-encoded into printable ASCII, so a row is always one line, line ends carry no meaning, and no cell
 * is a formula to a spreadsheet. */
#ifndef PG_STORE_SHEET_H
#define PG_STORE_SHEET_H

#include "base/bounds.h"
#include "base/output.h"
#include "store/store.h"

/* A file has the lowest version that can hold it, so that older releases read all that they can. */
enum { PG_FIRST_VERSION = 1, PG_PAIRED_VERSION = 2 };

#define PG_RECORD_KIND "profgate-record"
#define PG_PIN_KIND "profgate-pin"
#define PG_DAMAGE_REMEDY "restore the file from git or a backup, or delete it"

/* Writing. A row is its tag, then cells, then a line end. */
void pg_sheet_begin(struct pg_output *out, const char *kind, int version);
void pg_sheet_put_text(struct pg_output *out, const char *text); /* NULL is an empty cell */
void pg_sheet_put_count(struct pg_output *out, uint64_t count);
void pg_sheet_put_value(struct pg_output *out, double value); /* NAN is an empty cell */
void pg_sheet_put_row(struct pg_output *out, const char *tag, const char *text);

/* Adds the checksum row to an output in memory, and gives the whole. */
bool pg_sheet_end(struct pg_output *out, struct pg_str *text, uint64_t *checksum, struct pg_error *err);

/* Puts the text at `path`, whole or not at all; packed if that ends in ".gz". */
bool pg_sheet_publish(struct pg_arena *scratch, const char *path, struct pg_str text, struct pg_error *err);

/* Reading. */
struct pg_sheet {
    const char *path;
    struct pg_error *err;
    uint64_t version;
    size_t line;
    struct pg_str cells[8 + 2 * PG_MAX_METRICS]; /* of the current row: decoded, and terminated */
    size_t cell_count;                           /* 0 after the last row */

    /* Private. */
    struct pg_arena *scratch;
    struct csv_parser *parser;
    struct pg_str rest;
    PG_VEC(char) buffer;
    bool malformed, row_ended;
};

/* The unpacked content of a file. */
bool pg_sheet_slurp(struct pg_arena *scratch, const char *path, struct pg_str *text, struct pg_error *err);

/* Checks the kind, the version and the checksum, and moves to the row after the version. Close it even on failure. */
bool pg_sheet_open(struct pg_sheet *sheet, struct pg_arena *scratch, const struct pg_store_file *file, const char *kind,
                   struct pg_str text, struct pg_error *err);
void pg_sheet_close(struct pg_sheet *sheet);

bool pg_sheet_next(struct pg_sheet *sheet);

static inline bool pg_sheet_at(const struct pg_sheet *sheet, const char *tag)
{
    return sheet->cell_count > 0 && pg_str_is(sheet->cells[0], tag);
}

/* Each fails, naming the line, unless the current row is as wanted. `cells` counts the tag too. */
bool pg_sheet_expect(struct pg_sheet *sheet, const char *tag, size_t cells);
bool pg_sheet_expect_end(struct pg_sheet *sheet);
bool pg_sheet_count(struct pg_sheet *sheet, size_t cell, uint64_t below, uint32_t *count);
bool pg_sheet_value(struct pg_sheet *sheet, size_t cell, double *value);

/* Copies the text of a row of two cells into `arena`, and moves on. */
bool pg_sheet_take(struct pg_sheet *sheet, const char *tag, struct pg_arena *arena, const char **text);

/* Moves past the row `tag` and the time row, which must say what the file's name says. */
bool pg_sheet_take_identity(struct pg_sheet *sheet, const char *tag, const struct pg_store_file *file);

#define pg_sheet_fail(sheet, cause) pg_fail((sheet)->err, (sheet)->path, (sheet)->line, PG_DAMAGE_REMEDY, "%s", cause)

/* Undoes percent-encoding into `into`, which has room for the text and a terminator. False if it is malformed. */
bool pg_percent_decode(struct pg_str text, char *into, size_t *length);

/* Exactly 16 lower-case digits. */
bool pg_parse_checksum(struct pg_str text, uint64_t *checksum);

#endif
