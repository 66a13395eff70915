#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void pg_error_vset(struct pg_error *err, const char *file, size_t line, const char *remedy, const char *cause,
                   va_list args)
{
    snprintf(err->file, sizeof err->file, "%s", file ? file : "");
    vsnprintf(err->cause, sizeof err->cause, cause, args);
    err->line = line;
    err->remedy = remedy;
}

void pg_error_set(struct pg_error *err, const char *file, size_t line, const char *remedy, const char *cause, ...)
{
    va_list args;
    va_start(args, cause);
    pg_error_vset(err, file, line, remedy, cause, args);
    va_end(args);
}

static const char *remedy_for(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return "check the path";
    case EACCES:
    case EPERM:
    case EROFS:
        return "check the permissions";
    case ENOSPC:
    case EDQUOT:
        return "free some disk space";
    default:
        return NULL;
    }
}

void pg_error_set_errno(struct pg_error *err, const char *file, const char *action)
{
    int number = errno;
    pg_error_set(err, file, 0, remedy_for(number), "cannot %s: %s", action, strerror(number));
    errno = number;
}

void pg_error_locate(struct pg_error *err, const char *file, size_t line)
{
    if (err->file[0])
        return;
    snprintf(err->file, sizeof err->file, "%s", file);
    err->line = line;
}
