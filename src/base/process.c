#include "base/process.h"

#include "base/bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_MESSAGE_BYTES = 4096, READ_BYTES = 64 * 1024 };

int pg_open_temporary(struct pg_error *err)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/profgate-XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        pg_error_set_errno(err, folder, "create a temporary file");
    else
        unlink(path);
    return fd;
}

/* This and the next return 0 or an errno value, as posix_spawn does. */
static int set_attributes(posix_spawnattr_t *attributes, bool own_group)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    int error = posix_spawnattr_setsigdefault(attributes, &all);
    error = error ? error : posix_spawnattr_setsigmask(attributes, &none);
    int flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | (own_group ? POSIX_SPAWN_SETPGROUP : 0);
    return error ? error : posix_spawnattr_setflags(attributes, (short)flags);
}

static int redirect(posix_spawn_file_actions_t *actions, int input, int output, int messages)
{
    int error = input >= 0 ? posix_spawn_file_actions_adddup2(actions, input, STDIN_FILENO) : 0;
    error = error ? error : posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    error = error ? error : posix_spawn_file_actions_adddup2(actions, messages, STDERR_FILENO);
    if (error || input >= 0)
        return error;
    return posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
}

bool pg_spawn(const struct pg_spawn *how, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = errno = posix_spawn_file_actions_init(&actions);
    if (error)
        return false;
    error = posix_spawnattr_init(&attributes);
    if (!error) {
        error = set_attributes(&attributes, how->own_group);
        error = error ? error : redirect(&actions, how->input, how->output, how->messages);
        error =
            error ? error : posix_spawnp(pid, how->argv[0], &actions, &attributes, (char *const *)how->argv, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error == 0;
}

bool pg_process_start(struct pg_process *process, const char *const *argv, int input, struct pg_error *err)
{
    *process = (struct pg_process){.name = argv[0], .output = -1, .messages = pg_open_temporary(err)};
    if (process->messages < 0)
        return false;
    int ends[2], error;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        struct pg_spawn how = {.argv = argv, .input = input, .output = ends[1], .messages = process->messages};
        error = pg_spawn(&how, &process->pid) ? 0 : errno;
        close(ends[1]);
        if (!error) {
            process->output = ends[0];
            return true;
        }
        close(ends[0]);
    } else {
        error = errno;
    }
    close(process->messages);
    process->missing = error == ENOENT;
    if (process->missing)
        return pg_fail(err, NULL, 0, "install it, or add its folder to PATH", "%s was not found", argv[0]);
    errno = error;
    return pg_fail_errno(err, argv[0], "start");
}

static bool read_messages(struct pg_arena *arena, int fd, struct pg_process_result *result, struct pg_error *err)
{
    char *text = PG_NEW(arena, char, KEPT_MESSAGE_BYTES + 1);
    if (!text)
        return pg_fail_memory(err);
    off_t size = lseek(fd, 0, SEEK_END);
    ssize_t count = pread(fd, text, KEPT_MESSAGE_BYTES, size > KEPT_MESSAGE_BYTES ? size - KEPT_MESSAGE_BYTES : 0);
    result->messages = pg_str_trim((struct pg_str){text, count > 0 ? (size_t)count : 0});
    text[(size_t)(result->messages.ptr - text) + result->messages.len] = '\0';
    size_t newline = pg_str_find_last(result->messages, '\n');
    result->last_message = pg_str_trim_left(pg_str_from(result->messages, newline == PG_NOT_FOUND ? 0 : newline));
    return true;
}

bool pg_process_wait(struct pg_arena *arena, struct pg_process *process, struct pg_process_result *result,
                     struct pg_error *err)
{
    if (process->output >= 0)
        close(process->output);
    int status = 0;
    pid_t ended;
    do
        ended = waitpid(process->pid, &status, 0);
    while (ended < 0 && errno == EINTR);
    *result = (struct pg_process_result){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                                         .output = PG_STR("")};
    bool ok = (ended >= 0 || pg_fail_errno(err, process->name, "wait for it")) &&
              read_messages(arena, process->messages, result, err);
    close(process->messages);
    return ok;
}

static bool read_output(struct pg_arena *arena, const struct pg_process *process, struct pg_str *output,
                        struct pg_error *err)
{
    PG_VEC(char) text = {0};
    for (;;) {
        if (text.count > PG_MAX_WHOLE_BYTES)
            return pg_fail(err, process->name, 0, NULL, "its output is larger than %zu MiB", PG_MAX_WHOLE_BYTES >> 20);
        if (!PG_RESERVE(arena, &text, text.count + READ_BYTES))
            return pg_fail_memory(err);
        ssize_t count = read(process->output, text.items + text.count, READ_BYTES);
        if (count == 0)
            break;
        if (count > 0)
            text.count += (size_t)count;
        else if (errno != EINTR)
            return pg_fail_errno(err, process->name, "read its output");
    }
    text.items[text.count] = '\0';
    *output = (struct pg_str){text.items, text.count};
    return true;
}

bool pg_process_run(struct pg_arena *arena, const char *const *argv, struct pg_process_result *result,
                    struct pg_error *err)
{
    struct pg_process process;
    struct pg_str output;
    if (!pg_process_start(&process, argv, -1, err)) {
        *result = (struct pg_process_result){.missing = process.missing};
        return false;
    }
    bool collected = read_output(arena, &process, &output, err);
    if (!pg_process_wait(arena, &process, result, err) || !collected)
        return false;
    result->output = output;
    return true;
}
