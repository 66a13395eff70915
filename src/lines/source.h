/* The source files of one side. Private to src/lines.
 *
 * A profile is untrusted and may name any file, so only regular files inside the folder are read, wherever links lead,
 * and no hidden ones. What cannot be read has no lines. When memory runs out, the arena's `failed` is set. */
#ifndef PG_LINES_SOURCE_H
#define PG_LINES_SOURCE_H

#include "base/hash.h"
#include "git/changes.h"

struct pg_source_file {
    const char *path;                     /* relative to the folder if it lies there; else as the profile gives it */
    const struct pg_changed_file *change; /* NULL if it is the same on both sides */
    PG_VEC(struct pg_str) lines;
};

struct pg_sources {
    struct pg_arena *arena;
    const char *folder; /* absolute, with no links in it; NULL if there is none */
    const struct pg_changes *changes;
    bool is_base;
    const char *start; /* as in pg_source_folders; set it before the first file is asked for */

    /* Private. */
    const char *spelt[2]; /* the folder as a profile may have it: as it was given, and without links */
    struct pg_strings names;
    PG_VEC(struct pg_source_file *) files; /* per name */
};

/* `folder` may be NULL. `changes` may be filled in later, but before the first file is asked for. */
bool pg_sources_init(struct pg_sources *sources, struct pg_arena *arena, const char *folder,
                     const struct pg_changes *changes, bool is_base, struct pg_error *err);

/* The file that a profile calls `name`. All names of one file give the same. NULL when memory runs out. */
const struct pg_source_file *pg_source_named(struct pg_sources *sources, const char *name);

/* Likewise, by its path from the folder. */
const struct pg_source_file *pg_source_at(struct pg_sources *sources, const char *path);

/* Counted from 1. Empty if there is no such line. */
static inline struct pg_str pg_source_line(const struct pg_source_file *file, uint32_t line)
{
    return line >= 1 && line <= file->lines.count ? file->lines.items[line - 1] : PG_STR("");
}

#endif
