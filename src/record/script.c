#include "record/script.h"

#include "base/output.h"
#include "base/process.h"
#include "record/folder.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUT "{out}"

/* Without -e and pipefail, a crash that is not the last thing in the command goes unseen, and half a profile passes.
 * Debian's sh lacks pipefail, so bash stands in, with its `echo` made the same. */
static const struct shell {
    const char *words[8];
    bool sees_into_pipes;
} shells[] = {
    {{"/bin/sh", "-e", "-o", "pipefail"}, true},
    {{"bash", "--posix", "-O", "xpg_echo", "-e", "-o", "pipefail"}, true},
    {{"/bin/sh", "-e"}, false},
};

/* Where the next {out} stands, or NULL. The shell's own ${out} is not one. */
static const char *find_out(const char *command)
{
    const char *at = strstr(command, OUT);
    while (at && at > command && at[-1] == '$')
        at = strstr(at + 1, OUT);
    return at;
}

bool pg_check_command(const char *name, const char *command, struct pg_error *err)
{
    return find_out(command) ||
           pg_fail(err, NULL, 0,
                   "put {out} where the profiler takes its output file, as in `perf record -o {out} ./app`",
                   "the command for %s has no {out}: %s", name, command);
}

static bool is_plain(const char *path)
{
    for (const char *c = path; *c; c++)
        if (!pg_is_letter(*c) && !pg_is_digit(*c) && !strchr("/._-", *c))
            return false;
    return path[0] == '/';
}

/* A path in the script's own folder, which is made at the first call. NULL on failure. */
static const char *in_scratch(struct pg_script *script, struct pg_arena *arena, const char *name, struct pg_error *err)
{
    const char *temporary = getenv("TMPDIR");
    if (!script->scratch) {
        char *pattern =
            pg_arena_printf(arena, "%s/profgate-XXXXXX", temporary && is_plain(temporary) ? temporary : "/tmp");
        script->scratch = pattern ? mkdtemp(pattern) : NULL;
        if (!script->scratch) {
            pg_error_set_errno(err, pattern, "create a temporary folder");
            return NULL;
        }
    }
    const char *path = pg_arena_printf(arena, "%s/%s", script->scratch, name);
    if (!path)
        (void)pg_fail_memory(err);
    return path;
}

/* No quoting suits every place where {out} may stand: bare, in either kind of quotes, in a nested `sh -c`, in a
 * script's string. A path that needs none does, so any other folder is reached through a link. */
static const char *plain_path(struct pg_script *script, struct pg_arena *arena, const char *folder,
                              struct pg_error *err)
{
    if (is_plain(folder))
        return folder;
    const char *link = in_scratch(script, arena, "run", err);
    return link && (symlink(folder, link) == 0 || pg_fail_errno(err, link, "make a link to the folder of runs")) ? link
                                                                                                                 : NULL;
}

/* NULL on failure. */
static const struct shell *choose_shell(struct pg_arena *arena, const char *text, struct pg_error *err)
{
    for (const struct shell *shell = shells; shell < shells + PG_COUNT(shells); shell++) {
        const char *argv[PG_COUNT(shell->words) + 2] = {0};
        size_t count = 0;
        struct pg_process_result probe;
        if (!shell->sees_into_pipes && strchr(text, '|'))
            continue;
        for (; shell->words[count]; count++)
            argv[count] = shell->words[count];
        memcpy(argv + count, (const char *[]){"-c", ":"}, 2 * sizeof *argv);
        if (!pg_process_run(arena, argv, &probe, err) && !probe.missing)
            return NULL;
        if (!probe.missing && probe.status == 0)
            return shell;
    }
    pg_error_set(err, NULL, 0, "install bash, or write the command without a pipe",
                 "/bin/sh cannot tell when a program fails inside a pipe");
    return NULL;
}

/* `words` may be NULL. False when memory runs out. */
static bool add_words(struct pg_script *script, struct pg_arena *arena, const char *const *words, const char *folder)
{
    for (; words && *words; words++) {
        struct pg_output out;
        struct pg_str word;
        const char *rest = *words;
        pg_output_to_memory(&out, arena);
        for (const char *at; (at = find_out(rest)) != NULL; rest = at + strlen(OUT))
            pg_printf(&out, "%.*s%s/" PG_OUT_NAME, (int)(at - rest), rest, folder);
        pg_puts(&out, rest);
        if (!pg_output_text(&out, &word) || !PG_PUSH(arena, &script->argv, word.ptr))
            return false;
    }
    return true;
}

/* Whether the shell would only split the command at its spaces and start a program. */
static bool needs_no_shell(const char *command)
{
    static const char *const of_the_shell[] = {".", "command", "eval", "exec", "time"};
    struct pg_str rest = pg_str_of(command), first = pg_str_take_word(&rest);
    for (const char *c = command; *c; c++)
        if (!pg_is_letter(*c) && !pg_is_digit(*c) && !strchr(" /._-+,:@%=", *c))
            return false;
    for (size_t i = 0; i < PG_COUNT(of_the_shell); i++)
        if (pg_str_is(first, of_the_shell[i]))
            return false;
    return first.len > 0 && !pg_str_contains(first, "=");
}

/* A profiler starts the program itself where it can, so that the shell is not in the profile. */
static bool add_command(struct pg_script *script, struct pg_arena *arena, const struct pg_job_spec *job,
                        const struct shell *shell, const char *folder)
{
    if (!job->profiler || !needs_no_shell(job->command))
        return add_words(script, arena, shell->words, folder) &&
               add_words(script, arena, (const char *const[]){"-c", "--", job->command, NULL}, folder);
    for (struct pg_str rest = pg_str_of(job->command), word; (word = pg_str_take_word(&rest)).len > 0;)
        if (!PG_PUSH(arena, &script->argv, pg_arena_strndup(arena, word.ptr, word.len)))
            return false;
    return !arena->failed;
}

bool pg_script_init(struct pg_script *script, struct pg_arena *arena, const struct pg_job_spec *job,
                    struct pg_error *err)
{
    *script = (struct pg_script){0};
    const char *folder = plain_path(script, arena, job->folder, err);
    const struct shell *shell = folder ? choose_shell(arena, job->command, err) : NULL;
    if (!shell)
        return false;
    if (job->own_tmp) {
        script->tmp = in_scratch(script, arena, "tmp", err);
        if (!script->tmp || !(mkdir(script->tmp, 0700) == 0 || pg_fail_errno(err, script->tmp, "create the folder")))
            return false;
    }
    return (add_words(script, arena, job->profiler, folder) && add_command(script, arena, job, shell, folder) &&
            PG_PUSH(arena, &script->argv, NULL)) ||
           pg_fail_memory(err);
}

void pg_script_release(const struct pg_script *script)
{
    if (script->scratch)
        pg_remove_tree(script->scratch);
}
