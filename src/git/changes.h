/* The lines that differ between two folders, as git sees them. Neither folder need be a repository. */
#ifndef PG_GIT_CHANGES_H
#define PG_GIT_CHANGES_H

#include "base/arena.h"
#include "base/str.h"

#include <stdint.h>

/* Lines of the base that gave way to lines of the head. Where a count is 0, the line is the one after the gap. */
struct pg_hunk {
    uint32_t base, base_count, head, head_count;
};

struct pg_changed_file {
    const char *base, *head;      /* relative to the folders; they differ after a rename, and NULL is no such file */
    PG_VEC(struct pg_hunk) hunks; /* in order */
};

struct pg_changes {
    struct pg_changed_file *items;
    size_t count, capacity;
};

/* Both folders are absolute, with no slash at the end. Binary files and git's own are left out. */
bool pg_changes_between(struct pg_arena *arena, const char *base, const char *head, struct pg_changes *changes,
                        struct pg_error *err);

/* Where a line of the base stands in the head. One that was replaced goes to its place in what replaced it, and one
 * that was only removed gives 0. */
uint32_t pg_line_in_head(const struct pg_changed_file *file, uint32_t line);

#endif
