#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool pg_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool pg_is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && (S_ISREG(x.st_mode) || S_ISDIR(x.st_mode)) && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

struct pg_str pg_peek_file(const char *path, char *buffer, size_t size)
{
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return PG_STR("");
    ssize_t count = pread(fd, buffer, size, 0);
    close(fd);
    return (struct pg_str){buffer, count > 0 ? (size_t)count : 0};
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_entries(struct pg_arena *arena, DIR *dir, const char *folder, struct pg_paths *paths,
                         struct pg_error *err)
{
    const char *slash = pg_str_ends(pg_str_of(folder), "/") ? "" : "/";
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(dir);
        if (!entry)
            return errno == 0 || pg_fail_errno(err, folder, "list the folder");
        if (entry->d_name[0] == '.')
            continue;
        const char *path = pg_arena_printf(arena, "%s%s%s", folder, slash, entry->d_name);
        if (!path || !PG_PUSH(arena, paths, path))
            return pg_fail_memory(err);
    }
}

bool pg_list_folder(struct pg_arena *arena, const char *folder, struct pg_paths *paths, struct pg_error *err)
{
    *paths = (struct pg_paths){0};
    DIR *dir = opendir(folder);
    if (!dir)
        return pg_fail_errno(err, folder, "list the folder");
    bool ok = read_entries(arena, dir, folder, paths, err);
    closedir(dir);
    pg_sort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    return ok;
}
