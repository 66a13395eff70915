/* Buffered output to memory, a descriptor, or a file that appears whole or not at all.
 *
 * Writing never reports failure. The first failure sticks, later writes do nothing, and pg_output_finish
 * reports it, so a renderer needs no checks. Every output that was started must be finished or abandoned. */
#ifndef PG_BASE_OUTPUT_H
#define PG_BASE_OUTPUT_H

#include "base/arena.h"
#include "base/str.h"

struct pg_output {
    struct pg_arena *arena;
    PG_VEC(char) buffer;
    const char *name;   /* for messages */
    const char *target; /* where the file goes when finished; NULL if it is written in place */
    char *temporary;    /* a hidden name beside the target */
    bool named;         /* `temporary` exists on disk */
    bool owns_fd;
    int fd;    /* -1 for memory */
    int error; /* errno of the first failure */
};

/* Collects the text in `arena`; see pg_output_text. Needs no finishing if that is checked. */
void pg_output_to_memory(struct pg_output *out, struct pg_arena *arena);

/* Borrows the descriptor. */
void pg_output_to_fd(struct pg_output *out, struct pg_arena *arena, int fd, const char *name);

/* Writes beside `path`; finishing syncs the data, renames it into place and syncs the folder. Until then `path`
 * keeps its old content, whatever happens to the process. A device or pipe is written directly. */
bool pg_output_to_file(struct pg_output *out, struct pg_arena *arena, const char *path, struct pg_error *err);

/* Fails as pg_output_to_file would now, and changes nothing. */
bool pg_output_check(struct pg_arena *scratch, const char *path, struct pg_error *err);

void pg_put(struct pg_output *out, struct pg_str text);
void pg_puts(struct pg_output *out, const char *text);
void pg_putc(struct pg_output *out, char c);
PG_PRINTF(2, 3) void pg_printf(struct pg_output *out, const char *format, ...);
PG_PRINTF(2, 0) void pg_vprintf(struct pg_output *out, const char *format, va_list args);

/* Marks the output as failed because its writer ran out of memory. */
void pg_output_fail_memory(struct pg_output *out);

/* All that was written to memory, terminated, until the next write. False if memory ran out. */
bool pg_output_text(struct pg_output *out, struct pg_str *text);

bool pg_output_finish(struct pg_output *out, struct pg_error *err);
void pg_output_abandon(struct pg_output *out);

/* Like `mkdir -p`. */
bool pg_make_folders(struct pg_arena *scratch, const char *path, struct pg_error *err);

#endif
