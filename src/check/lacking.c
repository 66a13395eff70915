#include "check/lacking.h"

#include <strings.h>
#include <unistd.h>

static bool has(struct pg_git *git, const char *folder, const char *name)
{
    return access(pg_git_printf(git, "%s/%s", folder, name), F_OK) == 0;
}

static bool is_built(const struct pg_build *build)
{
    return build->snapshots[PG_BASE_SIDE].slot.kept;
}

/* A base that did not build lacks all that a build makes, so then only source files count. */
static const char *new_file_in(const struct pg_checker *c, const struct pg_build *build, const char *command)
{
    for (size_t length; command && *command; command += length + (command[length] != '\0')) {
        length = strcspn(command, " \t\n'\";&|<>()=");
        const char *word = pg_git_printf(c->git, "%.*s", (int)length, command);
        if (has(c->git, build->folders[PG_HEAD_SIDE], word) && !has(c->git, build->folders[PG_BASE_SIDE], word) &&
            (is_built(build) || pg_sources_have(c->git, &c->sources[PG_HEAD_SIDE],
                                                pg_git_printf(c->git, "%s%s", c->request->prefix, word))))
            return pg_git_printf(c->git, "it has no %s", word);
    }
    return NULL;
}

/* A policy with no benchmarks at all only shows that `check` is new to the project. */
static bool lists_only_others(const char *path, const char *name)
{
    struct pg_arena scratch = {0};
    struct pg_policy policy;
    struct pg_error ignored;
    bool others = pg_policy_load(&scratch, &(struct pg_policy_source){.path = path}, &policy, &ignored) &&
                  policy.benchmarks.count > 0;
    for (size_t i = 0; others && i < policy.benchmarks.count; i++)
        others = strcasecmp(policy.benchmarks.items[i].name, name) != 0;
    pg_arena_release(&scratch);
    return others;
}

static const char *sign_of_novelty(const struct pg_checker *c, size_t index)
{
    const struct pg_benchmark_section *benchmark = &c->request->benchmarks[index];
    const struct pg_build *build = c->build_of[index];
    const char *folder = build->folders[PG_BASE_SIDE], *policy = c->request->policy_name;
    if (!pg_is_folder(folder))
        return pg_git_printf(c->git, "it has no folder %s", c->request->prefix);
    const char *sign = new_file_in(c, build, benchmark->run ? benchmark->run : benchmark->record);
    if (!sign && !is_built(build))
        sign = new_file_in(c, build, benchmark->build);
    if (!sign && policy && lists_only_others(pg_git_printf(c->git, "%s/%s", folder, policy), benchmark->name))
        sign = pg_git_printf(c->git, "its %s has no such section, and the command fails there", policy);
    return sign;
}

bool pg_drop_if_lacking(struct pg_checker *c, size_t index)
{
    struct pg_git *git = c->git;
    const char *sign = sign_of_novelty(c, index), *name = c->request->benchmarks[index].name;
    if (!sign)
        return false;
    const char *text = pg_git_printf(git, "%s lacks the benchmark%s: %s", c->labels[PG_BASE_SIDE],
                                     name ? pg_git_printf(git, " \"%s\"", name) : "", sign);
    if (!git->failed && !PG_PUSH(git->arena, &c->checked->lacking, text))
        git->failed = !pg_fail_memory(git->err);
    c->build_of[index] = NULL;
    return !git->failed;
}
