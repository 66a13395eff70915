#include "record/script.h"

#include "base/output.h"
#include "base/process.h"
#include "record/record.h"

#include <stdlib.h>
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

/* No quoting suits every place where {out} may stand: bare, in either kind of quotes, in a nested `sh -c`, in a
 * script's string. A path that needs none does, so any other folder is reached through a link. */
static const char *plain_path(struct pg_script *script, struct pg_arena *arena, const char *folder,
                              struct pg_error *err)
{
    if (is_plain(folder))
        return folder;
    const char *temporary = getenv("TMPDIR");
    char *name = pg_arena_printf(arena, "%s/profgate-XXXXXX", temporary && is_plain(temporary) ? temporary : "/tmp");
    script->detour = name ? mkdtemp(name) : NULL;
    script->link = script->detour ? pg_arena_printf(arena, "%s/run", script->detour) : NULL;
    if (script->link && symlink(folder, script->link) == 0)
        return script->link;
    pg_error_set_errno(err, name, "make a link to the folder of runs");
    return NULL;
}

static void spell(struct pg_script *script, const struct shell *shell, const char *text)
{
    const char **word = script->argv;
    for (const char *const *from = shell->words; *from; from++)
        *word++ = *from;
    memcpy(word, (const char *[]){"-c", "--", text, NULL}, 4 * sizeof *word);
}

static bool choose_shell(struct pg_script *script, struct pg_arena *arena, const char *text, struct pg_error *err)
{
    for (const struct shell *shell = shells; shell < shells + PG_COUNT(shells); shell++) {
        struct pg_process_result probe;
        if (!shell->sees_into_pipes && strchr(text, '|'))
            continue;
        spell(script, shell, ":");
        if (!pg_process_run(arena, script->argv, &probe, err) && !probe.missing)
            return false;
        spell(script, shell, text);
        if (!probe.missing && probe.status == 0)
            return true;
    }
    return pg_fail(err, NULL, 0, "install bash, or write the command without a pipe",
                   "/bin/sh cannot tell when a program fails inside a pipe");
}

bool pg_script_init(struct pg_script *script, struct pg_arena *arena, const char *command, const char *folder,
                    struct pg_error *err)
{
    *script = (struct pg_script){0};
    folder = plain_path(script, arena, folder, err);
    if (!folder)
        return false;
    struct pg_output out;
    struct pg_str text;
    pg_output_to_memory(&out, arena);
    for (const char *at; (at = find_out(command)) != NULL; command = at + strlen(OUT))
        pg_printf(&out, "%.*s%s/" PG_OUT_NAME, (int)(at - command), command, folder);
    pg_puts(&out, command);
    return pg_output_text(&out, &text) ? choose_shell(script, arena, text.ptr, err) : pg_fail_memory(err);
}

void pg_script_release(const struct pg_script *script)
{
    if (script->link)
        unlink(script->link);
    if (script->detour)
        rmdir(script->detour);
}
