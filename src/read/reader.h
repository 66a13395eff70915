/* What a format must provide, and what it is given. A new format is one file and one entry in registry.c. */
#ifndef PG_READ_READER_H
#define PG_READ_READER_H

#include "base/quota.h"
#include "model/builder.h"
#include "read/read.h"

enum pg_match {
    PG_MATCH_NO,
    PG_MATCH_FALLBACK, /* for formats with no marks of their own, which any other claim beats */
    PG_MATCH_PLAUSIBLE,
    PG_MATCH_CERTAIN,
};

struct pg_reading;

struct pg_reader {
    const char *name; /* as typed after --input-format */
    bool binary;      /* gets the bytes as they are; other readers get tidied UTF-8 (see base/tidy.h) */
    bool multipart;   /* one run can span several files of a folder */
    /* Judges the start of the content: all of it, or PG_HEAD_BYTES or more, cut anywhere. Allocates nothing.
     * The strongest claim wins, and a tie is an error. */
    enum pg_match (*probe)(struct pg_str head);
    bool (*read)(struct pg_reading *r);
};

/* One file being read. */
struct pg_reading {
    struct pg_input *in;
    struct pg_builder *out;
    struct pg_error *err;
    struct pg_arena *scratch; /* released after the file is read */
    const struct pg_read_options *options;
    const char *path; /* NULL for standard input and memory */
    const char *root; /* NULL, or a folder that is to be read as a whole, and in which this file is the first */

    /* For multipart formats. `listed` says that the file came with the rest of its folder or glob; a reader then
     * sets `covered` on every part but one, which reads the whole run, and gives nothing for the others. */
    bool listed, covered;
    struct pg_part part;
    const char *companion; /* set by a reader that took something from another file, such as symbols */

    /* Private. */
    struct pg_arena *arena;
    PG_VEC(struct pg_builder *) runs;
    size_t skipped, first_skipped;
};

/* For files that hold several runs: a builder for one more, after r->out. NULL on failure. */
struct pg_builder *pg_reading_add_run(struct pg_reading *r);

/* Counts the work of parsing `text`. A reader that skips most of its input reads the stream itself, and calls this for
 * the rest. */
static inline void pg_reading_spend_on(struct pg_reading *r, struct pg_str text)
{
    pg_quota_spend(r->scratch, PG_WORK_ITEM + text.len * PG_WORK_PARSED_BYTE);
}

/* The next line of r->in, as pg_input_line. When it is false the reader may go on as at the end of the file:
 * a failure to read is noticed afterwards, and outranks whatever the reader makes of it. */
static inline bool pg_reading_line(struct pg_reading *r, struct pg_str *line)
{
    if (!pg_input_line(r->in, line, r->err))
        return false;
    pg_reading_spend_on(r, *line);
    return true;
}

/* As pg_input_all, for a reader that takes every byte apart. */
bool pg_reading_all(struct pg_reading *r, struct pg_str *all);

/* Fails at the current line, if lines are being read. Evaluates to false. */
#define pg_reading_fail(r, ...) pg_fail((r)->err, (r)->in->name, (r)->in->line, __VA_ARGS__)

/* Call at the end, if the last line held figures and the format has no end mark. Profilers end every line, so one
 * that is not ended hints at a cut, unless the file is short enough to have been typed. */
bool pg_reading_warn_if_unended(struct pg_reading *r);

/* Reports that the current line makes no sense. True if reading is lenient and the reader should skip the line. */
PG_PRINTF(3, 4) bool pg_reading_malformed(struct pg_reading *r, const char *remedy, const char *cause, ...);

#endif
