#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FLUSH_BYTES = 64 * 1024 };

void pg_output_to_memory(struct pg_output *out, struct pg_arena *arena)
{
    *out = (struct pg_output){.arena = arena, .fd = -1};
}

void pg_output_to_fd(struct pg_output *out, struct pg_arena *arena, int fd, const char *name)
{
    *out = (struct pg_output){.arena = arena, .fd = fd, .name = name};
}

static void folder_of(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    snprintf(folder, PATH_MAX, "%.*s.", slash ? (int)(slash - path + 1) : 0, path);
}

/* A file with no name vanishes if the process is killed. Giving it one later needs /proc. */
static int open_nameless(const char *folder)
{
    return access("/proc/self/fd", X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
}

static bool open_beside(struct pg_output *out, const char *path, struct pg_error *err)
{
    char resolved[PATH_MAX], folder[PATH_MAX];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    out->target = pg_arena_strdup(out->arena, realpath(path, resolved) ? resolved : path); /* keeps a symlink */
    if (!out->target)
        return pg_fail_memory(err);
    folder_of(out->target, folder);
    out->temporary = pg_arena_printf(out->arena, "%sprofgate-%ld-%ld.tmp", folder, (long)getpid(), (long)now.tv_nsec);
    if (!out->temporary)
        return pg_fail_memory(err);
    out->fd = open_nameless(folder);
    if (out->fd < 0) {
        out->fd = open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        out->named = out->fd >= 0;
    }
    return out->fd >= 0 || pg_fail_errno(err, path, "write");
}

bool pg_output_to_file(struct pg_output *out, struct pg_arena *arena, const char *path, struct pg_error *err)
{
    *out = (struct pg_output){.arena = arena, .fd = -1, .name = path, .owns_fd = true};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && (!S_ISREG(status.st_mode) || pg_str_starts(pg_str_of(path), "/dev/std"))) {
        out->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        return out->fd >= 0 || pg_fail_errno(err, path, "write");
    }
    if (!open_beside(out, path, err))
        return false;
    if (exists)
        (void)fchmod(out->fd, status.st_mode & 0777); /* some file systems have no modes */
    return true;
}

/* Opening a pipe would wait for its reader, and closing it again would send that away. */
bool pg_output_check(struct pg_arena *scratch, const char *path, struct pg_error *err)
{
    struct stat status;
    struct pg_output out;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    if (!pg_output_to_file(&out, scratch, path, err))
        return false;
    pg_output_abandon(&out);
    return true;
}

static void flush(struct pg_output *out)
{
    for (size_t done = 0; done < out->buffer.count && !out->error;) {
        ssize_t count = write(out->fd, out->buffer.items + done, out->buffer.count - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            out->error = errno;
    }
    out->buffer.count = 0;
}

void pg_output_fail_memory(struct pg_output *out)
{
    if (!out->error)
        out->error = ENOMEM;
}

/* Room for `length` bytes and a terminator, or NULL if the output has failed. */
static char *room_for(struct pg_output *out, size_t length)
{
    if (out->fd >= 0 && out->buffer.count >= FLUSH_BYTES)
        flush(out);
    if (!out->error && !PG_RESERVE(out->arena, &out->buffer, out->buffer.count + length + 1))
        pg_output_fail_memory(out);
    return out->error ? NULL : out->buffer.items + out->buffer.count;
}

void pg_put(struct pg_output *out, struct pg_str text)
{
    char *room = room_for(out, text.len);
    if (!room)
        return;
    memcpy(room, text.ptr, text.len);
    out->buffer.count += text.len;
}

void pg_puts(struct pg_output *out, const char *text)
{
    pg_put(out, pg_str_of(text));
}

void pg_putc(struct pg_output *out, char c)
{
    pg_put(out, (struct pg_str){&c, 1});
}

void pg_vprintf(struct pg_output *out, const char *format, va_list args)
{
    for (size_t length = 127;;) {
        char *room = room_for(out, length);
        if (!room)
            return;
        va_list copy;
        va_copy(copy, args);
        int needed = vsnprintf(room, length + 1, format, copy);
        va_end(copy);
        if (needed < 0) {
            pg_output_fail_memory(out);
            return;
        }
        if ((size_t)needed <= length) {
            out->buffer.count += (size_t)needed;
            return;
        }
        length = (size_t)needed;
    }
}

void pg_printf(struct pg_output *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    pg_vprintf(out, format, args);
    va_end(args);
}

bool pg_output_text(struct pg_output *out, struct pg_str *text)
{
    char *end = room_for(out, 0);
    if (!end)
        return false;
    *end = '\0';
    *text = (struct pg_str){out->buffer.items, out->buffer.count};
    return true;
}

/* Some file systems cannot sync a folder, and some folders cannot be opened; neither loses data. */
static bool sync_folder_of(const char *path)
{
    char folder[PATH_MAX];
    folder_of(path, folder);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return true;
    int error = fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
    close(fd);
    errno = error;
    return error == 0;
}

static bool put_in_place(struct pg_output *out)
{
    if (!out->named) {
        char descriptor[32];
        snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", out->fd);
        if (linkat(AT_FDCWD, descriptor, AT_FDCWD, out->target, AT_SYMLINK_FOLLOW) == 0)
            return true;
        if (errno != EEXIST || linkat(AT_FDCWD, descriptor, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW) != 0)
            return false;
    }
    out->named = rename(out->temporary, out->target) != 0;
    return !out->named;
}

/* Signals wait while the file has its temporary name, so that Ctrl-C leaves nothing behind. */
static bool publish(struct pg_output *out)
{
    if (fsync(out->fd) != 0)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool placed = put_in_place(out);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return placed && sync_folder_of(out->target);
}

bool pg_output_finish(struct pg_output *out, struct pg_error *err)
{
    if (out->fd >= 0)
        flush(out);
    if (!out->error && out->target && !publish(out))
        out->error = errno;
    pg_output_abandon(out);
    if (out->error == ENOMEM)
        return pg_fail_memory(err);
    errno = out->error;
    return !out->error || pg_fail_errno(err, out->name, "write");
}

void pg_output_abandon(struct pg_output *out)
{
    if (out->named)
        unlink(out->temporary);
    if (out->owns_fd && out->fd >= 0)
        close(out->fd);
    out->named = out->owns_fd = false;
}

bool pg_make_folders(struct pg_arena *scratch, const char *path, struct pg_error *err)
{
    char *prefix = pg_arena_printf(scratch, "%s/", path);
    if (!prefix)
        return pg_fail_memory(err);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) == 0 ? !sync_folder_of(prefix) : errno != EEXIST)
            return pg_fail_errno(err, prefix, "create the folder");
        *slash = '/';
    }
    return true;
}
