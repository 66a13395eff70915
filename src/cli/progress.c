#include "cli/progress.h"

#include "base/instant.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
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

/* Cut to the terminal's width, since a line that wraps cannot be wiped. */
static void draw_line(const struct pg_progress *progress, long seconds)
{
    char detail[48] = "", line[sizeof progress->stage + 2 * sizeof detail];
    size_t megabytes = atomic_load(&progress->bytes) / 1000000;
    if (progress->due > 0)
        snprintf(detail, sizeof detail, "; up to %.0fs left", ceil(fmax(progress->due - pg_seconds_now(), 1)));
    else if (megabytes > 0)
        snprintf(detail, sizeof detail, ": %zu MB", megabytes);
    snprintf(line, sizeof line, "%lds  %s%s", seconds, progress->stage, detail);
    struct winsize size;
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : (int)sizeof line;
    fprintf(stderr, "\r\x1B[K%.*s", width, line);
}

static void *draw(void *argument)
{
    struct pg_progress *progress = argument;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* so that the main thread can hold signals off */
    pthread_mutex_lock(&progress->lock);
    for (long ms = QUIET_MS; wait_ms(progress, ms == QUIET_MS ? QUIET_MS : REDRAW_MS); ms += REDRAW_MS) {
        draw_line(progress, ms / 1000);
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
    progress->due = 0;
    pthread_mutex_unlock(&progress->lock);
    va_end(args);
}

void pg_progress_expect(struct pg_progress *progress, double seconds)
{
    pthread_mutex_lock(&progress->lock);
    progress->due = isfinite(seconds) ? pg_seconds_now() + seconds : 0;
    pthread_mutex_unlock(&progress->lock);
}

void pg_progress_print(struct pg_progress *progress, const char *message)
{
    pthread_mutex_lock(&progress->lock);
    fprintf(stderr, "%sprofgate: %s\n", progress->drawn ? "\r\x1B[K" : "", message);
    progress->drawn = false;
    pthread_mutex_unlock(&progress->lock);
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
