#include "check/loan.h"

#include "base/hash.h"

static const char *const BUILD_FILES[] = {"Makefile",   "GNUmakefile",  "CMakeLists.txt", "meson.build",
                                          "Cargo.toml", "package.json", "pom.xml",        "build.gradle"};

/* As a file, as a folder around it, or as the program that it is the source of. */
static bool is_named_in(const char *command, const char *path)
{
    for (size_t length; command && *command; command += length + (command[length] != '\0')) {
        length = strcspn(command, " \t\n'\";&|<>()=");
        struct pg_str word = {command, length};
        pg_str_cut_prefix(&word, "./");
        pg_str_cut_suffix(&word, "/");
        if (word.len > 0 && strncmp(path, word.ptr, word.len) == 0 && strchr("/.", path[word.len]))
            return true;
    }
    return false;
}

/* NULL if the file is no part of this loan. */
static struct pg_paths *place_of(const struct pg_check_request *request, const char *path, bool untracked,
                                 enum pg_loan_size size, struct pg_loan *loan)
{
    struct pg_str local = pg_str_of(path);
    if (request->never_lent && pg_str_starts(local, request->never_lent))
        return NULL;
    bool own = untracked || strcasestr(path, "bench"), needed = size == PG_LOAN_EVERYTHING;
    bool near = pg_str_cut_prefix(&local, request->prefix);
    for (size_t i = 0; near && i < request->benchmark_count; i++) {
        const struct pg_benchmark_section *section = &request->benchmarks[i];
        own = own || is_named_in(section->run, local.ptr) || is_named_in(section->record, local.ptr);
        needed = needed || is_named_in(section->build, local.ptr);
    }
    return own ? &loan->always : needed ? &loan->if_missing : NULL;
}

bool pg_choose_loan(struct pg_git *git, const struct pg_check_request *request, const struct pg_sources *work,
                    const char *oldest, enum pg_loan_size size, struct pg_loan *loan)
{
    struct pg_paths added = {0}, uncommitted = {0};
    struct pg_strings untracked = {0};
    *loan = (struct pg_loan){.work = work};
    if (size == PG_LOAN_NOTHING)
        return true;
    if (!pg_sources_added_since(git, work, oldest, &added) ||
        !pg_sources_added_since(git, work, work->parts.items->commit, &uncommitted))
        return false;
    for (size_t i = 0; i < uncommitted.count; i++)
        pg_strings_intern(git->arena, &untracked, pg_str_of(uncommitted.items[i]));
    for (size_t i = 0; i < added.count; i++) {
        const char *path = added.items[i];
        struct pg_paths *place =
            place_of(request, path, pg_strings_find(&untracked, pg_str_of(path)) != PG_NONE, size, loan);
        if (place && strcmp(pg_str_base_name(pg_str_of(path)).ptr, PG_POLICY_FILE) != 0)
            (void)PG_PUSH(git->arena, place, path);
    }
    for (size_t i = 0; size == PG_LOAN_EVERYTHING && i < PG_COUNT(BUILD_FILES); i++) {
        const char *path = pg_git_printf(git, "%s%s", request->prefix, BUILD_FILES[i]);
        if (pg_sources_have(git, work, path))
            (void)PG_PUSH(git->arena, &loan->always, path);
    }
    return !git->failed && (!git->arena->failed || pg_fail_memory(git->err));
}

bool pg_check_with_loan(struct pg_quiet_checker *checker, struct pg_arena *arena, struct pg_check_request *request,
                        const struct pg_sources *work, const char *oldest, enum pg_loan_size least,
                        struct pg_checked *checked)
{
    struct pg_check_request attempt = *request;
    struct pg_error cause = {0};
    struct pg_texts output = {0};
    *checked = (struct pg_checked){0};
    for (enum pg_loan_size size = least; size <= PG_LOAN_EVERYTHING && checked->count < request->benchmark_count;
         size++) {
        size_t before = pg_loan_count(&attempt.loan);
        struct pg_checked outcome = {0};
        if (!pg_choose_loan(checker->git, &attempt, work, oldest, size, &attempt.loan))
            return false;
        if (size != least && pg_loan_count(&attempt.loan) == before)
            continue;
        bool ran = pg_check_quietly(checker, arena, &attempt, &outcome);
        if (!ran && !pg_is_commits_fault(checker, &outcome)) {
            *checked = outcome;
            return false;
        }
        if (ran && outcome.count > checked->count) {
            *checked = outcome;
            request->loan = attempt.loan;
        } else if (!ran && checked->count == 0 && (size == least || size != PG_LOAN_EVERYTHING)) {
            *checked = outcome;
            cause = *checker->git->err;
            output = checker->held;
            checker->held = (struct pg_texts){0};
        }
    }
    if (checked->count > 0)
        return true;
    checker->held = output;
    *checker->git->err = cause;
    return false;
}

const char *pg_describe_loan(struct pg_git *git, const struct pg_loan *loan)
{
    enum { SHOWN = 5 };
    const char *text = "the benchmark is newer than the oldest commit, so the working tree supplied";
    size_t count = pg_loan_count(loan), own = loan->always.count;
    for (size_t i = 0; i < count && i < SHOWN; i++)
        text = pg_git_printf(git, "%s%s %s", text, i > 0 ? "," : "",
                             i < own ? loan->always.items[i] : loan->if_missing.items[i - own]);
    return count > SHOWN ? pg_git_printf(git, "%s and %zu more files", text, count - SHOWN) : text;
}
