#include "check/propose.h"

#include "base/folder.h"
#include "git/git.h"

#include <regex.h>
#include <strings.h>
#include <unistd.h>

enum { SEARCHED_BYTES = 256 * 1024, NAME_BYTES = 32, GROUPS = 4 };

/* In the three texts, \1 to \3 stand for the groups of `path`, and \4 for the first group of `content`. The patterns
 * admit only what the shell and a policy take without quotes. */
static const struct convention {
    const char *path, *content; /* extended regular expressions */
    const char *beside;         /* NULL, or a file that must be there too */
    const char *name, *build, *run;
} conventions[] = {
#define WORD "[A-Za-z0-9_][A-Za-z0-9_.-]*"
#define FOLDERS "((" WORD "/)*)"
#define BENCH "[A-Za-z0-9_-]*[Bb]ench[A-Za-z0-9_-]*"
    {"^" FOLDERS WORD "_test\\.go$", "^func Benchmark", NULL, "go-\\1", NULL, "go test -run '^$' -bench . ./\\1"},
    {"^benches/(" WORD ")\\.rs$", "fn main|_main!", "Cargo.toml", "\\1", "cargo bench --no-run",
     "cargo bench --bench \\1"},
    {"^" FOLDERS "CMakeLists\\.txt$", "^[ \t]*add_executable *\\( *(" BENCH ")[ \t\r]*($|[ )])", "CMakeLists.txt",
     "\\4", "cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build --parallel 2", "build/\\1\\4"},
    {"^(GNUm|[Mm])akefile$", "^(" BENCH "):.*\\.(c|cc|cpp|o)\\b", NULL, "\\4", "make \\4", "./\\4"},
    {"^package\\.json$", "\"(bench[A-Za-z0-9_-]*)\" *: *\"[a-z.]", NULL, "npm-\\4", "npm install", "npm run \\4"},
    {"^((bench[a-z]*/)(" WORD ")|bench[A-Za-z0-9_-]*)\\.py$", "^if __name__", NULL, "\\1", NULL, "python3 \\1.py"},
    {"^(bench[A-Za-z0-9_-]*)(\\.[cm]?js)$", ".", NULL, "\\1", NULL, "node \\1\\2"},
};

struct search {
    struct pg_git git;
    const char *folder;
    char *buffer;
    struct pg_proposals *proposals;
};

static struct pg_str group(const char *text, regmatch_t match)
{
    return match.rm_so < 0 ? PG_STR("") : (struct pg_str){text + match.rm_so, (size_t)(match.rm_eo - match.rm_so)};
}

static const char *expand(struct pg_git *git, const char *form, const struct pg_str groups[GROUPS + 1])
{
    const char *text = "";
    for (const char *mark; form && (mark = strchr(form, '\\')) != NULL; form = mark + 2) {
        struct pg_str part = groups[mark[1] - '0'];
        text = pg_git_printf(git, "%s%.*s%.*s", text, (int)(mark - form), form, (int)part.len, part.ptr);
    }
    return form ? pg_git_printf(git, "%s%s", text, form) : NULL;
}

static bool is_taken(const struct pg_proposals *proposals, const char *name)
{
    for (size_t i = 0; i < proposals->count; i++)
        if (strcasecmp(proposals->items[i].name, name) == 0)
            return true;
    return false;
}

static const char *name_from(struct search *s, const char *words)
{
    char stem[NAME_BYTES + 1];
    size_t length = 0;
    for (; *words && length < NAME_BYTES; words++)
        stem[length++] = *words == '/' || *words == '.' ? (char)'-' : *words;
    stem[length - (length > 1 && stem[length - 1] == '-')] = '\0';
    const char *name = pg_git_printf(&s->git, "%s", stem);
    for (size_t number = 2; !s->git.failed && is_taken(s->proposals, name); number++)
        name = pg_git_printf(&s->git, "%s-%zu", stem, number);
    return name;
}

static void propose(struct search *s, const struct convention *convention, const struct pg_str groups[GROUPS + 1])
{
    struct pg_proposals *proposals = s->proposals;
    const char *run = expand(&s->git, convention->run, groups);
    for (size_t i = 0; i < proposals->count; i++)
        if (strcmp(proposals->items[i].run, run) == 0)
            return;
    if (proposals->count == PG_MOST_PROPOSALS) {
        proposals->more = true;
        return;
    }
    struct pg_benchmark_section section = {.name = name_from(s, expand(&s->git, convention->name, groups)),
                                           .origin = {groups[0].ptr, 0},
                                           .build = expand(&s->git, convention->build, groups),
                                           .run = run};
    proposals->items[proposals->count++] = section;
}

static void search_file(struct search *s, const struct convention *convention, const regex_t *content,
                        struct pg_str groups[GROUPS + 1])
{
    const char *path = pg_git_printf(&s->git, "%s/%s", s->folder, groups[0].ptr);
    s->buffer[pg_peek_file(path, s->buffer, SEARCHED_BYTES).len] = '\0';
    regmatch_t found[2];
    for (const char *at = s->buffer; at && regexec(content, at, PG_COUNT(found), found, 0) == 0;) {
        groups[GROUPS] = group(at, found[1]);
        propose(s, convention, groups);
        at = strstr(convention->run, "\\4") ? strchr(at + found[0].rm_eo, '\n') : NULL;
    }
}

/* Other people's code that the project carries along. */
static bool is_vendored(struct pg_str path)
{
    static const char *const names[] = {"vendor", "third_party", "node_modules", "testdata", "external", "deps"};
    for (struct pg_str name; name = pg_str_take_until(&path, '/'), path.len > 0;)
        for (size_t i = 0; i < PG_COUNT(names); i++)
            if (pg_str_is(name, names[i]))
                return true;
    return false;
}

static bool search_files(struct search *s, const struct convention *convention, struct pg_str files)
{
    regex_t path, content;
    if (convention->beside && access(pg_git_printf(&s->git, "%s/%s", s->folder, convention->beside), F_OK) != 0)
        return true;
    if (regcomp(&path, convention->path, REG_EXTENDED) != 0)
        return false;
    bool ok = regcomp(&content, convention->content, REG_EXTENDED | REG_NEWLINE) == 0;
    while (ok && files.len > 0) {
        struct pg_str file = pg_str_take_until(&files, '\0'), groups[GROUPS + 1];
        regmatch_t found[GROUPS];
        if (is_vendored(file) || regexec(&path, file.ptr, GROUPS, found, 0) != 0)
            continue;
        for (size_t i = 0; i < GROUPS; i++)
            groups[i] = group(file.ptr, found[i]);
        search_file(s, convention, &content, groups);
    }
    if (ok)
        regfree(&content);
    regfree(&path);
    return ok;
}

bool pg_propose_benchmarks(struct pg_arena *arena, const char *folder, struct pg_proposals *proposals,
                           struct pg_error *err)
{
    struct search s = {{.arena = arena, .err = err}, folder, PG_NEW(arena, char, SEARCHED_BYTES + 1), proposals};
    const char *const list[] = {"-C", folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", NULL};
    struct pg_str files;
    *proposals = (struct pg_proposals){0};
    if (!s.buffer)
        return pg_fail_memory(err);
    if (!pg_git_read(&s.git, list, &files))
        return !s.git.failed;
    for (size_t i = 0; i < PG_COUNT(conventions); i++)
        if (!search_files(&s, &conventions[i], files))
            return pg_fail_memory(err);
    return !s.git.failed;
}
