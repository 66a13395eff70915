/* Linked into a copy of the program, to make one of its calls fail. tests/cli/test_faults.py drives it.
 *
 *   FAULT_KIND   memory, write (also syncs, renames and new files or folders), or interrupt (Ctrl-C at such a call)
 *   FAULT_AT     which call of that kind, counted from 1
 *   FAULT_LASTS  if set, all later calls fail too
 *   FAULT_LOG    a file that gets a line for each call: a number that stands for the place it came from
 *
 * The allocator is replaced by defining it, so that the libraries' allocations fail too. The linker wraps the rest. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum kind { NONE, MEMORY, WRITE };

static struct {
    enum kind kind;
    bool lasts, interrupts;
    unsigned long at;
    atomic_ulong calls;
    FILE *log;
} fault;

/* Counts code in the program by its offset, and a library's as one, so that the number holds from run to run. */
static void log_place(void)
{
    enum { DEPTH = 7 }; /* this file and the arena take up to six */
    void *frames[DEPTH];
    Dl_info program, owner;
    uintptr_t place = 0;
    dladdr(&fault, &program);
    for (int i = 0, count = backtrace(frames, DEPTH); i < count; i++)
        if (dladdr(frames[i], &owner) && owner.dli_fbase == program.dli_fbase)
            place = place * 1000003 + ((uintptr_t)frames[i] - (uintptr_t)program.dli_fbase);
    fprintf(fault.log, "%ju\n", (uintmax_t)place);
}

static bool fails(enum kind kind)
{
    if (kind != fault.kind)
        return false;
    if (fault.log)
        log_place();
    unsigned long call = ++fault.calls;
    if (fault.at == 0 || (fault.lasts ? call < fault.at : call != fault.at))
        return false;
    if (fault.interrupts)
        return raise(SIGINT) != 0; /* the call goes ahead if the signal is held off */
    errno = kind == MEMORY ? ENOMEM : ENOSPC;
    return true;
}

/* A sanitizer's allocator if there is one, else glibc's. */
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)
__attribute__((weak)) extern __typeof__(malloc) __interceptor_malloc, __libc_malloc;
__attribute__((weak)) extern __typeof__(calloc) __interceptor_calloc, __libc_calloc;
__attribute__((weak)) extern __typeof__(realloc) __interceptor_realloc, __libc_realloc;

void *malloc(size_t size)
{
    return fails(MEMORY) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails(MEMORY) ? NULL : REAL(calloc)(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails(MEMORY) ? NULL : REAL(realloc)(ptr, size);
}

extern __typeof__(write) __real_write, __wrap_write;
extern __typeof__(fsync) __real_fsync, __wrap_fsync;
extern __typeof__(linkat) __real_linkat, __wrap_linkat;
extern __typeof__(rename) __real_rename, __wrap_rename;
extern __typeof__(mkdir) __real_mkdir, __wrap_mkdir;
extern __typeof__(open) __real_open64, __wrap_open64;

/* Writes come in two halves, so that a fault can fall in the middle of even a small file. */
ssize_t __wrap_write(int fd, const void *bytes, size_t count)
{
    static _Thread_local bool second_half;
    if (fault.kind != WRITE || fd == STDERR_FILENO)
        return __real_write(fd, bytes, count);
    if (fails(WRITE))
        return -1;
    second_half = !second_half && count > 1;
    return __real_write(fd, bytes, second_half ? count / 2 : count);
}

int __wrap_fsync(int fd)
{
    (void)fd; /* no test pulls the plug, and waiting for the disk would take most of their time */
    return fails(WRITE) ? -1 : 0;
}

int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return fails(WRITE) ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

int __wrap_rename(const char *from, const char *to)
{
    return fails(WRITE) ? -1 : __real_rename(from, to);
}

int __wrap_mkdir(const char *path, mode_t mode)
{
    return fails(WRITE) ? -1 : __real_mkdir(path, mode);
}

int __wrap_open64(const char *path, int flags, ...)
{
    va_list args;
    va_start(args, flags);
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(args, mode_t) : 0;
    va_end(args);
    return creates && fails(WRITE) ? -1 : __real_open64(path, flags, mode);
}

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

int __wrap_main(int argc, char **argv)
{
    static char log_buffer[BUFSIZ];
    const char *kind = getenv("FAULT_KIND"), *at = getenv("FAULT_AT"), *log = getenv("FAULT_LOG");
    fault.log = log ? fopen(log, "we") : NULL;
    if (fault.log) { /* so that logging never allocates */
        setvbuf(fault.log, log_buffer, _IOFBF, sizeof log_buffer);
        backtrace(&(void *){NULL}, 1);
    }
    signal(SIGINT, SIG_DFL); /* as in a terminal, even if the tests were started in the background */
    fault.at = at ? strtoul(at, NULL, 10) : 0;
    fault.lasts = getenv("FAULT_LASTS") != NULL;
    fault.interrupts = kind && strcmp(kind, "interrupt") == 0;
    fault.kind = !kind ? NONE : strcmp(kind, "memory") == 0 ? MEMORY : WRITE;
    int status = __real_main(argc, argv);
    fault.kind = NONE;
    return status;
}
