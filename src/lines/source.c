#include "lines/source.h"

#include "model/redact.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SOURCE_BYTES = 16 << 20 };

static const char *spell(struct pg_arena *arena, const char *folder)
{
    char *text = pg_arena_printf(arena, "%s%s", folder, pg_str_ends(pg_str_of(folder), "/") ? "" : "/");
    if (text)
        text[pg_redact(text, strlen(text))] = '\0';
    return text;
}

bool pg_sources_init(struct pg_sources *sources, struct pg_arena *arena, const char *folder,
                     const struct pg_changes *changes, bool is_base, struct pg_error *err)
{
    char real[PATH_MAX];
    *sources = (struct pg_sources){.arena = arena, .changes = changes, .is_base = is_base};
    if (!folder)
        return true;
    if (!realpath(folder, real))
        return pg_fail_errno(err, folder, "open");
    sources->folder = pg_arena_strdup(arena, real);
    sources->spelt[0] = spell(arena, folder);
    sources->spelt[1] = spell(arena, real);
    return !arena->failed || pg_fail_memory(err);
}

/* The path from the folder to what `name` leads to, within `real`; NULL unless that may be read. */
static const char *inside(const struct pg_sources *s, const char *name, char real[PATH_MAX])
{
    char given[PATH_MAX];
    if (snprintf(given, sizeof given, "%s/%s", s->folder, name) >= PATH_MAX || !realpath(given, real))
        return NULL;
    struct pg_str path = pg_str_of(real);
    return pg_str_cut_prefix(&path, s->folder) && pg_str_starts(path, "/") && !pg_str_contains(path, "/.")
               ? path.ptr + 1
               : NULL;
}

static const char *path_of(const struct pg_sources *s, const struct pg_changed_file *change)
{
    return s->is_base ? change->base : change->head;
}

/* The one changed file whose path ends in `name`, or NULL. */
static const char *changed_ending_in(const struct pg_sources *s, const char *name)
{
    const char *found = NULL;
    for (size_t i = 0; i < s->changes->count; i++) {
        const char *path = path_of(s, &s->changes->items[i]);
        struct pg_str start = pg_str_of(path ? path : "");
        if (!pg_str_cut_suffix(&start, name) || !pg_str_ends(start, "/"))
            continue;
        if (found)
            return NULL;
        found = path;
    }
    return found;
}

/* JFR names no files, so its reader takes each class for Java's. */
static const char *changed_in_any_language(const struct pg_sources *s, struct pg_str name)
{
    static const char *const others[] = {"kt", "scala", "groovy"};
    const char *found = changed_ending_in(s, name.ptr);
    bool is_java = pg_str_cut_suffix(&name, ".java");
    char other[PATH_MAX];
    for (size_t i = 0; is_java && !found && i < PG_COUNT(others); i++)
        if (snprintf(other, sizeof other, "%.*s.%s", (int)name.len, name.ptr, others[i]) < PATH_MAX)
            found = changed_ending_in(s, other);
    return found;
}

/* A relative name may start where the program ran, as Python's do, in another subfolder, or before the folder, as with
 * Go's -trimpath. */
static const char *find_path(const struct pg_sources *s, const char *name, char real[PATH_MAX])
{
    struct pg_str rest = pg_str_of(name);
    pg_str_cut_prefix(&rest, "file://");
    if (pg_str_cut_prefix(&rest, s->spelt[0]) || pg_str_cut_prefix(&rest, s->spelt[1]))
        return inside(s, rest.ptr, real);
    if (pg_str_starts(rest, "/") || pg_str_starts(rest, "~"))
        return NULL;
    const char *near = s->start ? pg_arena_printf(s->arena, "%s%s", s->start, rest.ptr) : NULL;
    if (near && (near = inside(s, near, real)) != NULL)
        return near;
    while (pg_str_cut_prefix(&rest, "./") || pg_str_cut_prefix(&rest, "../"))
        continue;
    const char *path = inside(s, rest.ptr, real), *changed = path ? NULL : changed_in_any_language(s, rest);
    if (changed)
        return inside(s, changed, real);
    for (const char *slash = strchr(rest.ptr, '/'); !path && slash; slash = strchr(slash + 1, '/'))
        path = inside(s, slash + 1, real);
    return path;
}

static void read_lines(struct pg_arena *arena, const char *path, struct pg_source_file *file)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    if (fd < 0)
        return;
    bool fit = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MOST_SOURCE_BYTES;
    char *text = fit ? PG_NEW(arena, char, (size_t)status.st_size + 1) : NULL;
    ssize_t size = text ? read(fd, text, (size_t)status.st_size) : 0;
    close(fd);
    if (size <= 0 || memchr(text, '\0', (size_t)size))
        return;
    struct pg_str rest = {text, (size_t)size};
    pg_str_cut_prefix(&rest, "\xEF\xBB\xBF");
    while (rest.len > 0 && PG_PUSH(arena, &file->lines, pg_str_trim_right(pg_str_take_until(&rest, '\n'))))
        continue;
}

static struct pg_source_file *known_file(const struct pg_sources *s, const char *name)
{
    uint32_t id = pg_strings_find(&s->names, pg_str_of(name));
    return id < s->files.count ? s->files.items[id] : NULL;
}

static bool add_name(struct pg_sources *s, const char *name, struct pg_source_file *file)
{
    return known_file(s, name) || (pg_strings_intern(s->arena, &s->names, pg_str_of(name)) == s->files.count &&
                                   PG_PUSH(s->arena, &s->files, file));
}

const struct pg_source_file *pg_source_named(struct pg_sources *sources, const char *name)
{
    char real[PATH_MAX];
    struct pg_source_file *file = known_file(sources, name);
    if (file)
        return file;
    const char *path = sources->folder ? find_path(sources, name, real) : NULL;
    if (!path || !(file = known_file(sources, real))) {
        file = PG_NEW(sources->arena, struct pg_source_file, 1);
        if (!file || !(file->path = pg_arena_strdup(sources->arena, path ? path : name)))
            return NULL;
        for (size_t i = 0; path && i < sources->changes->count; i++) {
            const char *changed = path_of(sources, &sources->changes->items[i]);
            if (changed && strcmp(changed, path) == 0)
                file->change = &sources->changes->items[i];
        }
        if (path)
            read_lines(sources->arena, real, file);
    }
    return (!path || add_name(sources, real, file)) && add_name(sources, name, file) ? file : NULL;
}

const struct pg_source_file *pg_source_at(struct pg_sources *sources, const char *path)
{
    const char *whole = pg_arena_printf(sources->arena, "%s%s", sources->folder ? sources->spelt[1] : "", path);
    return whole ? pg_source_named(sources, whole) : NULL;
}
