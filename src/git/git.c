#include "git/git.h"

#include "base/process.h"

enum { SHORTEST_HASH = 7, SHOWN_HASH = 12, WHOLE_HASH = 40, LONGEST_HASH = 64, KILLED = 128 };

static const char *no_memory(struct pg_git *git)
{
    (void)pg_fail_memory(git->err);
    git->failed = true;
    return NULL;
}

static const char *copy_of(struct pg_git *git, struct pg_str text)
{
    const char *copy = pg_arena_strndup(git->arena, text.ptr, text.len);
    return copy ? copy : no_memory(git);
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

bool pg_git_launch_as(struct pg_git *git, const char *const *words)
{
    size_t count = count_words(words);
    const char **copy = PG_NEW(git->arena, const char *, count + 1);
    if (copy)
        git->launch = memcpy(copy, words, count * sizeof *words);
    else
        no_memory(git);
    return !git->failed;
}

/* Warnings and hints may come before the line that says why git gave up. */
static struct pg_str reason_in(struct pg_str messages)
{
    for (struct pg_str rest = messages, line; pg_str_take_line(&rest, &line);)
        if (pg_str_starts(line, "fatal: ") || pg_str_starts(line, "error: "))
            return line;
    return pg_str_take_until(&messages, '\n');
}

bool pg_git_read(struct pg_git *git, const char *const *words, struct pg_str *output)
{
    const char *const *launch = git->launch ? git->launch : (const char *const[]){"git", NULL};
    size_t first = count_words(launch), count = count_words(words);
    git->complaint = "";
    if (git->failed)
        return false;
    const char **argv = PG_NEW(git->arena, const char *, first + count + 1);
    if (!argv) {
        no_memory(git);
        return false;
    }
    memcpy(argv, launch, first * sizeof *launch);
    memcpy(argv + first, words, count * sizeof *words);

    struct pg_process_result result;
    if (!pg_process_run(git->arena, argv, &result, git->err)) {
        git->failed = !result.missing;
        git->complaint = "git is not installed";
        return false;
    }
    if (result.status > KILLED + 1) { /* git's own statuses end at 129 */
        pg_error_set(git->err, NULL, 0, "try again", "git was ended by signal %d", result.status - KILLED);
        git->failed = true;
    }
    const char *complaint = result.status == 0 ? "" : copy_of(git, reason_in(result.messages));
    git->complaint = complaint ? complaint : "";
    *output = result.output;
    return result.status == 0;
}

const char *pg_git_run(struct pg_git *git, const char *const *words)
{
    struct pg_str output;
    return pg_git_read(git, words, &output) ? copy_of(git, pg_str_trim(output)) : NULL;
}

const char *pg_git_printf(struct pg_git *git, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = pg_arena_vprintf(git->arena, format, args);
    va_end(args);
    if (!text)
        no_memory(git);
    return text ? text : "";
}

static bool is_hex(const char *text, size_t shortest)
{
    size_t length = strspn(text, "0123456789abcdef");
    return text[length] == '\0' && length >= shortest && length <= LONGEST_HASH;
}

bool pg_looks_like_hash(const char *text)
{
    return is_hex(text, SHORTEST_HASH);
}

int pg_short_commit_length(const char *commit)
{
    return is_hex(commit, WHOLE_HASH) ? SHOWN_HASH : (int)strlen(commit);
}

/* A label such as "c001" or "1234" would sooner or later match the start of some unrelated commit's hash. */
const char *pg_git_commit(struct pg_git *git, const char *name)
{
    if (!name || name[0] == '\0' || name[0] == '-')
        return NULL;
    bool label = is_hex(name, 0) && !pg_looks_like_hash(name);
    const char *revision = pg_git_printf(git, "%s%s^{commit}", label ? "refs/tags/" : "", name);
    const char *hash = pg_git_ask(git, "rev-parse", "--verify", "--quiet", revision);
    return hash && is_hex(hash, WHOLE_HASH) ? hash : NULL;
}

bool pg_git_is_shallow(struct pg_git *git)
{
    const char *answer = pg_git_ask(git, "rev-parse", "--is-shallow-repository");
    return answer && strcmp(answer, "true") == 0;
}

size_t pg_git_distance(struct pg_git *git, const char *from, const char *to)
{
    const char *range = pg_git_printf(git, "%s...%s", from, to);
    const char *answer = pg_git_ask(git, "rev-list", "--left-right", "--count", range, "--");
    struct pg_str counts = pg_str_of(answer ? answer : "");
    uint64_t distance;
    return pg_str_is(pg_str_take_word(&counts), "0") && pg_parse_u64(pg_str_trim(counts), &distance) ? (size_t)distance
                                                                                                     : PG_NOT_FOUND;
}
