#include "record/orphans.h"

#include "base/folder.h"
#include "base/hash.h"
#include "base/instant.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const struct timespec POLL = {0, 2000000};
static const double KILL_SECONDS = 10; /* a killed process still has to give back its memory */

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* The line is "PID (NAME) STATE PARENT ...", and the name may hold anything. */
static bool is_child(uint64_t pid)
{
    char path[64], buffer[256];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    struct pg_str line = pg_peek_file(path, buffer, sizeof buffer);
    size_t name_end = pg_str_find_last(line, ')');
    if (name_end == PG_NOT_FOUND)
        return false;
    uint64_t parent;
    line = pg_str_from(line, name_end + 1);
    pg_str_take_word(&line);
    return pg_parse_u64(pg_str_take_word(&line), &parent) && parent == (uint64_t)getpid();
}

/* 0 after the last. */
static pid_t next_child(DIR *processes)
{
    uint64_t pid;
    for (const struct dirent *entry; (entry = readdir(processes)) != NULL;)
        if (pg_parse_u64(pg_str_of(entry->d_name), &pid) && is_child(pid))
            return (pid_t)pid;
    return 0;
}

void pg_adopt_orphans(void)
{
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1); /* where a sandbox refuses, the process group still holds the most */
}

/* Returns one of the children that it met, or 0. One that has ended counts: it may have just left orphans. */
static pid_t signal_children(int number, struct pg_arena *scratch, struct pg_idmap *asked)
{
    pid_t met = 0;
    DIR *processes = has_children() ? opendir("/proc") : NULL;
    for (pid_t pid; processes && (pid = next_child(processes)) != 0;) {
        met = pid;
        bool again = number != SIGKILL && pg_idmap_get(asked, (uint64_t)pid) != PG_NONE;
        if (waitpid(pid, NULL, WNOHANG) == 0 && !again && kill(pid, number) == 0)
            (void)pg_idmap_put(scratch, asked, (uint64_t)pid, 0); /* at worst it is asked twice */
    }
    if (processes)
        closedir(processes);
    return met;
}

pid_t pg_stop_orphans(void)
{
    struct pg_arena scratch = {0};
    struct pg_idmap asked = {0};
    double started = pg_seconds_now(), waited = 0;
    pid_t left;
    while ((left = signal_children(waited < PG_GRACE_SECONDS ? SIGTERM : SIGKILL, &scratch, &asked)) != 0 &&
           waited < PG_GRACE_SECONDS + KILL_SECONDS) {
        nanosleep(&POLL, NULL);
        waited = pg_seconds_now() - started;
    }
    pg_arena_release(&scratch);
    return left;
}
