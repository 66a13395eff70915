/* Errors name the user's file and line, the cause and the way out.
 *
 * Library code fills one in and returns false. Only src/cli prints it, as
 *   cpu.folded:12: "main;parse" has no count; end the line with a space and a number
 * and makes it safe for a terminal then, so a cause may quote input as it is. */
#ifndef PG_BASE_ERROR_H
#define PG_BASE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PG_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

struct pg_error {
    char file[4096];    /* a copy, so it outlives the arena; "" if no file is at fault */
    size_t line;        /* counted from 1; 0 if no line is at fault */
    char cause[768];    /* inline, so running out of memory can be reported too */
    const char *remedy; /* a string literal, or NULL */
};

/* `file` and `remedy` may be NULL. No argument may point into `err`. */
PG_PRINTF(5, 6)
void pg_error_set(struct pg_error *err, const char *file, size_t line, const char *remedy, const char *cause, ...);
PG_PRINTF(5, 0)
void pg_error_vset(struct pg_error *err, const char *file, size_t line, const char *remedy, const char *cause,
                   va_list args);

/* Reads "cannot ACTION: what errno says". */
void pg_error_set_errno(struct pg_error *err, const char *file, const char *action);

/* Supplies the place for an error that was raised without one. */
void pg_error_locate(struct pg_error *err, const char *file, size_t line);

/* These evaluate to false, so a caller can write `return pg_fail(...)`. Being macros, they let the analyser see it. */
#define pg_fail(...) (pg_error_set(__VA_ARGS__), false)
#define pg_fail_errno(err, file, action) (pg_error_set_errno(err, file, action), false)
#define pg_fail_memory(err) pg_fail(err, NULL, 0, "free some memory, or use smaller profiles", "out of memory")

#endif
