#include "cli/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MS = 1000, REDRAW_MS = 200 };

/* Waits, holding the lock before and after, and says whether to go on. */
static bool wait_ms(struct pg_progress *progress, long ms)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + ms % 1000 * 1000000;
    until = (struct timespec){until.tv_sec + ms / 1000 + nanoseconds / 1000000000, nanoseconds % 1000000000};
    while (progress->running && pthread_cond_timedwait(&progress->stopped, &progress->lock, &until) == 0)
        continue;
    return progress->running;
}

static void *draw(void *argument)
{
    struct pg_progress *progress = argument;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* so that the main thread can hold signals off */
    pthread_mutex_lock(&progress->lock);
    for (long ms = QUIET_MS; wait_ms(progress, ms == QUIET_MS ? QUIET_MS : REDRAW_MS); ms += REDRAW_MS) {
        size_t megabytes = atomic_load(&progress->bytes) / 1000000;
        fprintf(stderr, "\r\x1B[K%lds  %s", ms / 1000, progress->stage);
        if (megabytes > 0)
            fprintf(stderr, ": %zu MB", megabytes);
        progress->drawn = true;
    }
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

void pg_progress_start(struct pg_progress *progress)
{
    *progress = (struct pg_progress){.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    progress->running = true;
    if (pthread_create(&progress->thread, NULL, draw, progress) != 0)
        progress->running = false;
}

void pg_progress_stage(struct pg_progress *progress, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    pthread_mutex_lock(&progress->lock);
    vsnprintf(progress->stage, sizeof progress->stage, format, args);
    atomic_store(&progress->bytes, 0);
    pthread_mutex_unlock(&progress->lock);
    va_end(args);
}

void pg_progress_stop(struct pg_progress *progress)
{
    if (!progress->running)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->running = false;
    pthread_cond_signal(&progress->stopped);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
    if (progress->drawn)
        fputs("\r\x1B[K", stderr);
}
