/* A stream of bytes from a file, a pipe or memory, unpacked on the fly if it is gzip or zstd.
 *
 * The stream keeps a window of bytes that were read but not yet consumed. A view of it, a line included, lasts
 * until the next call that takes a pg_error. Memory use follows the longest line, not the file. */
#ifndef PG_BASE_INPUT_H
#define PG_BASE_INPUT_H

#include "base/arena.h"
#include "base/str.h"

#include <stdatomic.h>

/* This much of the start of a stream is enough to recognise it. */
#define PG_HEAD_BYTES ((size_t)128 * 1024)

struct pg_input;

/* Where a stream's bytes come from. `read` gives at least one byte, or none at the end; `size` is 16 or more. */
struct pg_source {
    bool (*read)(struct pg_input *in, char *into, size_t size, size_t *got, struct pg_error *err);
    void (*close)(struct pg_input *in); /* may be NULL */
    void *state;
};

struct pg_input {
    const char *name;  /* for messages */
    size_t line;       /* number of the line last returned by pg_input_line */
    bool unterminated; /* that line had no line end: it was the last, and may have been cut */
    bool failed;       /* reading failed; `failure` keeps the error that was reported then */
    struct pg_error *failure;
    atomic_size_t *counter; /* if set, bytes read from the file itself are added to it */

    /* The rest belongs to src/base. */
    struct pg_arena *arena;
    struct pg_source source;
    struct pg_input *below; /* the stream that `source` decodes */
    struct pg_tidy *tidy;
    bool tidy_by_line; /* as lines are taken, and not as bytes arrive */
    char *buffer;      /* [start, ready) is the window; [ready, end) waits to be tidied */
    size_t start, ready, end, capacity;
    bool exhausted;
};

/* Each returns a stream that lives in `arena` and must be closed, or NULL. The path "-" is standard input.
 * pg_input_open_fd takes over `fd` even if it fails; pg_input_open_memory borrows the bytes. `counter` may be NULL. */
struct pg_input *pg_input_open(struct pg_arena *arena, const char *path, atomic_size_t *counter, struct pg_error *err);
struct pg_input *pg_input_open_fd(struct pg_arena *arena, int fd, const char *name, atomic_size_t *counter,
                                  struct pg_error *err);
struct pg_input *pg_input_open_memory(struct pg_arena *arena, struct pg_str bytes, const char *name,
                                      struct pg_error *err);
void pg_input_close(struct pg_input *in);

/* Decodes UTF-16 that has a byte order mark, and drops the mark; all else is taken for UTF-8. Call it before
 * consuming anything. */
bool pg_input_decode_text(struct pg_input *in, struct pg_error *err);

/* pg_input_decode_text, and also undoes what logs and web pages do to text; see tidy.h. Lines keep their numbers. */
bool pg_input_tidy_text(struct pg_input *in, struct pg_error *err);

/* Reads until the window holds `wanted` bytes, or all that are left. */
bool pg_input_fill(struct pg_input *in, size_t wanted, struct pg_error *err);

static inline struct pg_str pg_input_window(const struct pg_input *in)
{
    return (struct pg_str){in->buffer + in->start, in->ready - in->start};
}

static inline void pg_input_consume(struct pg_input *in, size_t length)
{
    in->start += length;
}

/* Each consumes and returns the next piece, and is false at the end or on failure: check `failed` after the loop.
 * A line comes without its LF or CRLF; a chunk is whatever has been read. */
bool pg_input_line(struct pg_input *in, struct pg_str *line, struct pg_error *err);

/* Likewise the next line and those that are at hand after it, for a reader that looks ahead. Gives their number. `line`
 * is that of the first; the reader adds 1 as it comes to each other. */
size_t pg_input_lines(struct pg_input *in, struct pg_str *lines, size_t most, struct pg_error *err);

/* The same, for long lines that mostly start like the one before: those bytes are passed over just once. `shared` takes
 * how many each is known to start with, which is 0 for the first. The rest of the stream must be read this way. */
size_t pg_input_like_lines(struct pg_input *in, struct pg_str *lines, size_t *shared, size_t most,
                           struct pg_error *err);
bool pg_input_chunk(struct pg_input *in, struct pg_str *chunk, struct pg_error *err);

/* Consumes all that is left, up to PG_MAX_WHOLE_BYTES. The view lasts as long as the stream. */
bool pg_input_all(struct pg_input *in, struct pg_str *all, struct pg_error *err);

#endif
