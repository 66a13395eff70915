#include "record/watch.h"

#include "base/folder.h"
#include "base/instant.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_PROCESSES = 1024 };

struct sample {
    int processes[MOST_PROCESSES];
    size_t count;
};

/* Whether the kernel lists them. */
static bool add_children(struct sample *sample, int process, int thread)
{
    char path[64], buffer[4096];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", process, thread);
    struct pg_str list = pg_peek_file(path, buffer, sizeof buffer);
    bool any = list.len > 0;
    for (uint64_t child; sample->count < MOST_PROCESSES && pg_parse_u64(pg_str_take_word(&list), &child);)
        sample->processes[sample->count++] = (int)child;
    return any;
}

/* The line is "ID (NAME) STATE ...", and the name may hold anything. */
static bool is_ready(int process, int thread)
{
    char path[64], buffer[128];
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", process, thread);
    struct pg_str line = pg_peek_file(path, buffer, sizeof buffer);
    size_t name_end = pg_str_find_last(line, ')');
    return name_end != PG_NOT_FOUND && pg_str_starts(pg_str_from(line, name_end), ") R");
}

static size_t count_ready(struct sample *sample, int process)
{
    char path[64];
    size_t ready = 0;
    uint64_t thread;
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *threads = opendir(path);
    if (!threads)
        return 0;
    for (const struct dirent *entry; (entry = readdir(threads)) != NULL;) {
        if (!pg_parse_u64(pg_str_of(entry->d_name), &thread))
            continue;
        ready += is_ready(process, (int)thread);
        add_children(sample, process, (int)thread);
    }
    closedir(threads);
    return ready;
}

/* When the table is full, the program that has run the least gives way. */
static void credit_program(struct pg_watch *watch, int process, double seconds)
{
    char link[64], path[PATH_MAX], name[PG_PROGRAM_NAME_SIZE];
    snprintf(link, sizeof link, "/proc/%d/exe", process);
    ssize_t length = readlink(link, path, sizeof path);
    if (length <= 0)
        return;
    struct pg_str base = pg_str_base_name((struct pg_str){path, (size_t)length});
    snprintf(name, sizeof name, "%.*s", (int)base.len, base.ptr);
    size_t least = 0;
    for (size_t i = 0; i < PG_WATCHED_PROGRAMS; i++) {
        if (strcmp(watch->programs[i].name, name) == 0) {
            watch->programs[i].seconds += seconds;
            return;
        }
        least = watch->programs[i].seconds < watch->programs[least].seconds ? i : least;
    }
    memcpy(watch->programs[least].name, name, sizeof name);
    watch->programs[least].seconds = seconds;
}

void pg_watch_sample(struct pg_watch *watch)
{
    struct sample sample = {.count = 0};
    double now = pg_seconds_now(), seconds = watch->last > 0 ? now - watch->last : 0;
    size_t ready = 0;
    bool profiler_ready = false;
    watch->last = now;
    if (!add_children(&sample, getpid(), getpid()))
        return;
    for (size_t i = 0; i < sample.count; i++) {
        size_t here = count_ready(&sample, sample.processes[i]);
        profiler_ready |= here > 0 && sample.processes[i] == watch->profiler;
        if (here == 0 || sample.processes[i] == watch->profiler)
            continue;
        ready += here;
        credit_program(watch, sample.processes[i], seconds * (double)here);
    }
    bool outside = watch->profiler != 0 && ready == 0 && (watch->busy == 0 || sample.count == 1 || profiler_ready);
    *(outside ? &watch->overhead : ready == 0 ? &watch->idle : &watch->busy) += seconds;
    watch->thread_seconds += seconds * (double)(ready < watch->cores ? ready : watch->cores);
}

void pg_watch_conclude(const struct pg_watch *watch, struct pg_usage *usage)
{
    bool sampled = watch->idle + watch->busy > 0;
    usage->wall -= sampled ? watch->overhead : 0;
    usage->idle = sampled ? watch->idle : fmax(usage->wall - usage->cpu, 0);
    usage->threads = fmax(watch->busy > 0 ? watch->thread_seconds / watch->busy : usage->cpu / usage->wall, 1);
}

const char *pg_watch_busiest(const struct pg_watch *watch)
{
    size_t most = 0;
    for (size_t i = 1; i < PG_WATCHED_PROGRAMS; i++)
        most = watch->programs[i].seconds > watch->programs[most].seconds ? i : most;
    return watch->programs[most].name;
}
