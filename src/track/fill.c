#include "track/fill.h"

#include "check/loan.h"
#include "gate/harness.h"
#include "git/cache.h"
#include "git/checkout.h"

#include <strings.h>

enum {
    MOST_FAILURES = 6, /* of one commit's would-be references, after which the chain is given up */
    MOST_SOUGHT = 200, /* of the newest records, among which one is looked for */
    BRIDGES = 3,       /* commits that are recorded again with a new reference, which steadies its place in the chain */
};

/* One benchmark. */
struct track {
    struct pg_benchmark_section section;
    const char *name;           /* "" if it has none */
    struct pg_paths references; /* to try first */
    struct pg_paths paired;     /* the commits in its chain, the newest last */
    struct pg_strings known;    /* the commits that need no record */
    struct pg_loan loan;        /* what the reference needs */
};

struct filling {
    struct pg_git *git;
    const struct pg_fill_request *request;
    struct pg_quiet_checker checker;
    const char *scratch;
    struct pg_sources work; /* read when it is first needed */
    struct pg_strings warned;
};

enum outcome { RECORDED, COMMIT_FAILS, REFERENCE_FAILS, BROKEN_OFF };

static void tell(const struct filling *f, const char *line)
{
    f->checker.listener.tell(f->checker.listener.state, line);
}

/* Each warning is given once. */
static void warn(struct filling *f, const char *text)
{
    size_t known = f->warned.list.count;
    if (pg_strings_intern(f->git->arena, &f->warned, pg_str_of(text)) >= known)
        tell(f, pg_git_printf(f->git, "warning: %s", text));
}

static const char *title_of(const struct filling *f, const struct track *t, const char *commit)
{
    return pg_git_printf(f->git, "%.*s%s%s%s", PG_SHORT_COMMIT(commit), *t->name ? " (" : "", t->name,
                         *t->name ? ")" : "");
}

static bool is_among(const struct pg_paths *commits, const char *commit)
{
    for (size_t i = 0; i < commits->count; i++)
        if (strcmp(commits->items[i], commit) == 0)
            return true;
    return false;
}

/* Runs that were only added have no name, so they stand for every benchmark. */
static bool recall(struct pg_arena *arena, const struct pg_suite *suite, struct track *t)
{
    for (size_t e = 0; e < suite->entry_count; e++) {
        const struct pg_entry *entry = &suite->entries[e];
        struct pg_paths references = {0};
        for (const struct pg_run_origin *run = entry->origins; run < entry->origins + entry->run_count; run++) {
            if (run->reference && strcasecmp(run->benchmark, t->name) != 0)
                continue;
            pg_strings_intern(arena, &t->known, pg_str_of(entry->commit));
            if (run->reference && !is_among(&references, run->reference))
                (void)PG_PUSH(arena, &references, run->reference);
        }
        if (references.count > 0 && PG_PUSH(arena, &t->paired, entry->commit))
            t->references = references;
    }
    return !arena->failed;
}

static const char *culprit_of(const struct pg_check_request *request, const struct pg_checked *checked)
{
    return request->commits[checked->fault == PG_CHECK_LACKING ? PG_BASE_SIDE : checked->side];
}

/* After a check that failed by a commit's fault. One that has all the benchmark's files is simply broken. */
static bool check_with_loan(struct filling *f, struct pg_arena *arena, struct track *t,
                            struct pg_check_request *request, struct pg_checked *checked)
{
    const char *reference = request->commits[PG_BASE_SIDE], *commit = request->commits[PG_HEAD_SIDE];
    struct pg_loan lacking;
    if ((f->work.parts.count == 0 && !pg_sources_of_work(f->git, request->repository, f->scratch, &f->work)) ||
        !pg_choose_loan(f->git, request, &f->work, culprit_of(request, checked), PG_LOAN_BENCHMARK, &lacking)) {
        checked->fault = PG_CHECK_OTHER;
        return false;
    }
    if (pg_loan_count(&lacking) == 0)
        return false;
    const char *oldest = pg_git_distance(f->git, reference, commit) != PG_NOT_FOUND ? reference : commit;
    if (!pg_check_with_loan(&f->checker, arena, request, &f->work, oldest, PG_LOAN_BENCHMARK, checked))
        return false;
    if (oldest == reference)
        t->loan = request->loan;
    warn(f, pg_describe_loan(f->git, &request->loan));
    return true;
}

/* The runs get the benchmark's name, by which a gate tells them from those of others. */
static bool store(struct filling *f, struct pg_arena *arena, const struct track *t, const char *const *commits,
                  const struct pg_side *sides)
{
    const struct pg_side *head = &sides[PG_HEAD_SIDE];
    const char *commit = commits[PG_HEAD_SIDE];
    struct pg_stamp stamp = {.commit = commit,
                             .branch = f->request->branch ? f->request->branch : pg_branch_of(f->git, commit),
                             .time = pg_time_of(f->git, commit, commit),
                             .benchmark = t->name,
                             .reference = commits[PG_BASE_SIDE],
                             .reference_runs = sides[PG_BASE_SIDE].runs};
    struct pg_profile *copies = PG_NEW(arena, struct pg_profile, head->run_count);
    const struct pg_profile **runs = PG_NEW(arena, const struct pg_profile *, head->run_count);
    for (size_t i = 0; copies && runs && i < head->run_count; i++) {
        copies[i] = *head->runs[i];
        copies[i].source = pg_arena_printf(arena, "%s-%zu.run", *t->name ? t->name : "benchmark", i + 1);
        runs[i] = &copies[i];
    }
    if (!pg_this_machine(arena, &stamp.machine) || arena->failed)
        return pg_fail_memory(f->git->err);
    struct pg_added added;
    return !f->git->failed && pg_suite_add(arena, f->request->suite, &stamp,
                                           &(struct pg_side){commit, runs, head->run_count}, &added, f->git->err);
}

static void pass_on_warnings(struct filling *f, const struct pg_checked *checked)
{
    const struct pg_profile *run = checked->recorded->gate.sides[PG_HEAD_SIDE].runs[0];
    const struct pg_harness *harness = run->work_known ? NULL : pg_harness_of(run);
    for (size_t i = 0; i < checked->warnings.count; i++)
        warn(f, checked->warnings.items[i]);
    if (harness)
        warn(f, pg_git_printf(f->git, "%s may run for a fixed time, and then a slower commit looks the same; %s",
                              harness->name, harness->remedy));
}

/* With RECORDED, *runs says how many were made. */
static enum outcome record_pair(struct filling *f, struct track *t, const char *reference, const char *commit,
                                size_t *runs)
{
    struct pg_arena scratch = {0};
    struct pg_check_request request = f->request->check;
    struct pg_checked checked;
    request.record.plan.budget /= (double)request.benchmark_count;
    request.record.plan.seed += t->paired.count;
    request.benchmarks = &t->section;
    request.benchmark_count = 1;
    request.commits[PG_BASE_SIDE] = reference;
    request.commits[PG_HEAD_SIDE] = commit;
    request.loan = t->loan;
    enum outcome outcome = BROKEN_OFF;
    if (pg_check_quietly(&f->checker, &scratch, &request, &checked) ||
        (pg_is_commits_fault(&f->checker, &checked) && check_with_loan(f, &scratch, t, &request, &checked))) {
        pass_on_warnings(f, &checked);
        *runs = checked.recorded->gate.sides->run_count;
        outcome = store(f, &scratch, t, request.commits, checked.recorded->gate.sides) ? RECORDED : BROKEN_OFF;
    } else if (pg_is_commits_fault(&f->checker, &checked)) {
        outcome = strcmp(culprit_of(&request, &checked), commit) == 0 ? COMMIT_FAILS : REFERENCE_FAILS;
    }
    pg_arena_release(&scratch);
    return outcome;
}

static bool is_in_clone(const struct filling *f, const char *commit)
{
    return pg_looks_like_hash(commit) && pg_git_commit(f->git, commit);
}

/* The references of the newest record, then the recorded commits from the newest back. NULL past the last. */
static const char *candidate_at(const struct track *t, size_t index)
{
    if (index < t->references.count)
        return t->references.items[index];
    index -= t->references.count;
    return index < t->paired.count && index < MOST_SOUGHT ? t->paired.items[t->paired.count - 1 - index] : NULL;
}

static bool build_bridges(struct filling *f, struct track *t, const char *reference, const struct pg_paths *failed)
{
    const char *commit;
    for (size_t i = t->references.count, tried = 0, runs; tried < BRIDGES && (commit = candidate_at(t, i)); i++) {
        if (strcmp(commit, reference) == 0 || is_among(failed, commit) || !is_in_clone(f, commit))
            continue;
        tried++;
        if (record_pair(f, t, reference, commit, &runs) == BROKEN_OFF)
            return false;
    }
    return true;
}

/* Tries the candidates, and last the commit itself. *why says what is wrong with the first, or is NULL. */
static enum outcome find_reference(struct filling *f, struct track *t, const char *commit, const char **reference,
                                   struct pg_paths *failed, const char **why, size_t *runs)
{
    for (size_t i = 0; failed->count < MOST_FAILURES && (*reference = candidate_at(t, i)); i++) {
        if (is_among(failed, *reference))
            continue;
        if (!is_in_clone(f, *reference)) {
            *why = *why ? *why : pg_git_printf(f->git, "%.*s is not in this clone", PG_SHORT_COMMIT(*reference));
            continue;
        }
        enum outcome outcome = record_pair(f, t, *reference, commit, runs);
        if (outcome != REFERENCE_FAILS)
            return outcome;
        *why = *why ? *why : pg_git_printf(f->git, "%s", f->git->err->cause);
        (void)PG_PUSH(f->git->arena, failed, *reference);
        t->loan = (struct pg_loan){0};
    }
    *reference = commit;
    return record_pair(f, t, commit, commit, runs);
}

static enum outcome record_commit(struct filling *f, struct track *t, const char *commit, const char *place)
{
    const char *reference, *why = NULL, *title = title_of(f, t, commit);
    struct pg_paths failed = {0};
    size_t runs = 0;
    enum outcome outcome = find_reference(f, t, commit, &reference, &failed, &why, &runs);
    if (outcome == COMMIT_FAILS)
        warn(f, pg_git_printf(f->git, "%s is skipped: %s", title, f->git->err->cause));
    if (outcome != RECORDED)
        return outcome;
    tell(f, pg_git_printf(f->git, "%s: recorded %s with the reference %.*s", place, title, PG_SHORT_COMMIT(reference)));
    bool moved = why && !is_among(&t->references, reference);
    if (moved && reference == commit) {
        warn(f,
             pg_git_printf(f->git, "no recorded commit can be the reference (%s), so %s does not line up with them%s",
                           why, title, pg_git_is_shallow(f->git) ? "; " PG_SHALLOW_REMEDY : ""));
    } else if (moved) {
        tell(f, pg_git_printf(f->git, "the reference moves to %s, since %s", title_of(f, t, reference), why));
        if (runs > 1 && !build_bridges(f, t, reference, &failed)) /* an exact link has no error */
            return BROKEN_OFF;
    }
    t->references.count = 0;
    bool ok = PG_PUSH(f->git->arena, &t->references, reference) && PG_PUSH(f->git->arena, &t->paired, commit);
    return ok || pg_fail_memory(f->git->err) ? RECORDED : BROKEN_OFF;
}

/* As in a check, a benchmark with no build of its own runs in the first that there is. */
static struct track *start_tracks(const struct filling *f)
{
    const struct pg_check_request *check = &f->request->check;
    struct track *tracks = PG_NEW(f->git->arena, struct track, check->benchmark_count);
    const char *first_build = NULL;
    for (size_t b = 0; !first_build && b < check->benchmark_count; b++)
        first_build = check->benchmarks[b].build;
    for (size_t b = 0; tracks && b < check->benchmark_count; b++) {
        struct track *t = &tracks[b];
        t->section = check->benchmarks[b];
        t->section.build = t->section.build ? t->section.build : first_build;
        t->name = t->section.name ? t->section.name : "";
        if (!recall(f->git->arena, f->request->suite, t))
            return NULL;
    }
    return tracks;
}

static bool fill(struct filling *f, struct pg_filled *filled)
{
    const struct pg_paths *commits = &f->request->commits;
    struct track *tracks = start_tracks(f);
    if (!tracks)
        return pg_fail_memory(f->git->err);
    struct track *end = tracks + f->request->check.benchmark_count;
    for (size_t i = 0; i < commits->count; i++) {
        bool recorded = false, failed = false;
        for (struct track *t = tracks; t < end; t++) {
            if (pg_strings_find(&t->known, pg_str_of(commits->items[i])) != PG_NONE)
                continue;
            enum outcome outcome =
                record_commit(f, t, commits->items[i], pg_git_printf(f->git, "%zu of %zu", i + 1, commits->count));
            if (outcome == BROKEN_OFF || f->git->failed)
                return false;
            recorded |= outcome == RECORDED;
            failed |= outcome != RECORDED;
        }
        ++*(recorded ? &filled->recorded : failed ? &filled->failed : &filled->known);
    }
    bool any = filled->failed == 0 || filled->recorded > 0;
    for (const struct track *t = tracks; t < end; t++)
        any |= t->known.list.count > 0;
    return any; /* else the error is the last commit's */
}

bool pg_fill_store(struct pg_git *git, const struct pg_fill_request *request, struct pg_filled *filled)
{
    struct filling f = {git, request, .checker = {.git = git, .listener = request->check.record.listener}};
    struct pg_suite *suite = request->suite;
    struct pg_cache cache;
    struct pg_slot scratch = {0};
    *filled = (struct pg_filled){0};
    bool ok = pg_suite_order(git->arena, suite, git->err) &&
              pg_entries_describe(git->arena, suite->entries, suite->entry_count, request->check.record.read->threads,
                                  git->err) &&
              pg_cache_open(git->arena, request->check.repository->top, &cache, git->err) &&
              pg_slot_take(git->arena, &cache, 0, 0, &scratch, git->err);
    f.scratch = scratch.folder;
    ok = ok && fill(&f, filled);
    pg_slot_release(&scratch);
    filled->signal = f.checker.signal;
    if (!ok && filled->signal == 0)
        pg_tell_held(&f.checker);
    return ok;
}
