#include "bisect/bisect.h"

#include "base/hash.h"
#include "bisect/search.h"
#include "check/loan.h"
#include "gate/merge.h"
#include "lines/lines.h"

#include <math.h>

enum { MOST_FOLLOWED = 3 };

static bool warn(struct pg_bisector *b, const char *text)
{
    return !b->git->failed && (PG_PUSH(b->git->arena, &b->out->warnings, text) || pg_fail_memory(b->git->err));
}

static bool compare_ends(struct pg_bisector *b, const struct pg_sources *work, struct pg_checked *ends)
{
    if (pg_check_with_loan(&b->checker, b->git->arena, &b->request, work, b->out->good, PG_LOAN_NOTHING, ends))
        return pg_loan_count(&b->request.loan) == 0 || warn(b, pg_describe_loan(b->git, &b->request.loan));
    if (pg_is_commits_fault(&b->checker, ends))
        b->git->err->remedy = "both GOOD and BAD must build and run the benchmark";
    return false;
}

static bool merge_results(struct pg_bisector *b, const struct pg_checked *checked, struct pg_result *merged)
{
    struct pg_result *results = PG_NEW(b->git->arena, struct pg_result, checked->count);
    if (!results)
        return pg_fail_memory(b->git->err);
    for (size_t i = 0; i < checked->count; i++)
        results[i] = checked->recorded[i].result;
    bool ok = pg_merge_results(b->git->arena, results, checked->count, merged, b->git->err);
    const struct pg_texts *lists[] = {&checked->warnings, &checked->lacking, &merged->warnings};
    for (size_t l = 0; ok && l < PG_COUNT(lists); l++)
        for (size_t i = 0; ok && i < lists[l]->count; i++)
            ok = warn(b, lists[l]->items[i]);
    return ok;
}

static const char *name_of(const struct pg_finding *finding)
{
    return finding->function ? pg_blamed_name(finding) : "the total";
}

static const char *why_no_regression(struct pg_git *git, const struct pg_result *ends)
{
    const struct pg_delta *total = &ends->metrics->comparisons->total;
    if (ends->verdict == PG_VERDICT_INCONCLUSIVE)
        return pg_git_printf(git, "the runs cannot tell whether GOOD is faster than BAD: %s",
                             ends->doubts.count > 0 ? ends->doubts.items[0] : "give more --runs");
    for (size_t i = 0; i < ends->others.count; i++) {
        const struct pg_finding *change = &ends->others.items[i];
        if (change->kind == PG_CHANGE_SLOWER || change->kind == PG_CHANGE_ACCEPTED)
            return pg_git_printf(
                git,
                "GOOD is not faster than BAD by more than the policy allows; %s rose by %.1f%% of the total, "
                "which lower limits would follow",
                name_of(change), 100 * change->share);
    }
    return pg_git_printf(git, "GOOD is not faster than BAD: the total changed by %+.1f%%, and no function is slower",
                         100 * total->ratio);
}

static bool is_explained(const struct pg_bisection *out, const struct pg_finding *finding, const char *benchmark)
{
    for (const struct pg_bisect_step *step = out->steps.items; step && step < out->steps.items + out->steps.count;
         step++)
        for (size_t i = 0; step->result.name == benchmark && i < step->result.findings.count; i++)
            if (pg_is_related(&step->result.findings.items[i], finding))
                return true;
    return false;
}

/* The limits of a step's gate are low, so it may also have found what is not worth a word. */
static void keep_related(struct pg_findings *findings, const struct pg_result *ends)
{
    size_t kept = 0;
    bool any_function = ends->findings.items->function != NULL;
    for (size_t i = 0; i < findings->count; i++) {
        bool related = false;
        for (const struct pg_finding *f = ends->findings.items; f < ends->findings.items + ends->findings.count; f++)
            related = related || ((f->function || !any_function) && pg_is_related(&findings->items[i], f));
        if (related)
            findings->items[kept++] = findings->items[i];
    }
    findings->count = kept > 0 ? kept : findings->count;
}

static bool follow(struct pg_bisector *b, const struct pg_result *ends, const struct pg_finding *finding)
{
    size_t known = b->out->steps.count;
    double found = 0;
    b->followed = finding;
    b->ends = pg_result_of(ends, finding);
    pg_bisect_tell(b, pg_git_printf(b->git, "following %s, which rose by %.1f%% of the total", name_of(finding),
                                    100 * finding->share));
    if (!pg_search_steps(b))
        return false;
    for (size_t i = known; i < b->out->steps.count; i++) {
        keep_related(&b->out->steps.items[i].result.findings, ends);
        found += b->out->steps.items[i].part;
    }
    if (found > 2 * PG_LEAST_STEP)
        return true;
    const char *text = pg_git_printf(b->git,
                                     "%s rose by %.1f%% of the total, %s in steps too small to name; "
                                     "`profgate baseline record` and `history` show a gradual rise",
                                     name_of(finding), 100 * finding->share, found > 0 ? "mostly" : "but");
    if (b->out->steps.count > 0 || b->out->why_none)
        return warn(b, text);
    b->out->why_none = text;
    return true;
}

static bool follow_findings(struct pg_bisector *b, const struct pg_result *ends)
{
    size_t followed = 0;
    for (size_t i = 0; i < ends->findings.count; i++) {
        const struct pg_finding *f = &ends->findings.items[i];
        if (f->kind != PG_CHANGE_OVER_LIMIT || !(f->share > 0) || is_explained(b->out, f, pg_result_of(ends, f)->name))
            continue;
        if (!(followed++ < MOST_FOLLOWED
                  ? follow(b, ends, f)
                  : warn(b, pg_git_printf(b->git, "%s is slower too, and was not followed; --focus picks it",
                                          name_of(f)))))
            return false;
    }
    if (followed == 0)
        b->out->why_none = why_no_regression(b->git, ends);
    else if (b->out->steps.count > 0 && b->out->why_none && !warn(b, b->out->why_none))
        return false;
    return pg_note_tested(b, b->out->bad,
                          followed > 0                               ? PG_COMMIT_SLOW
                          : ends->verdict == PG_VERDICT_INCONCLUSIVE ? PG_COMMIT_UNCLEAR
                                                                     : PG_COMMIT_FAST);
}

/* Of all that decides what a comparison of two commits gives. */
static uint64_t journal_key(const struct pg_bisector *b)
{
    const struct pg_check_request *request = &b->request;
    const char *text =
        pg_git_printf(b->git, "%s %s %s %s %s", request->repository->top, request->prefix, b->out->good, b->out->bad,
                      pg_loan_count(&request->loan) > 0 ? request->loan.work->parts.items->tree : "");
    uint64_t key = pg_hash(text, strlen(text), 0);
    for (const struct pg_benchmark_section *s = request->benchmarks; s < request->benchmarks + request->benchmark_count;
         s++) {
        const char *const parts[] = {s->build, s->run, s->record, s->profiler};
        for (size_t i = 0; i < PG_COUNT(parts); i++)
            key = parts[i] ? pg_hash(parts[i], strlen(parts[i]), key) : key + 1;
    }
    return key;
}

static bool bisect(struct pg_bisector *b, const struct pg_cache *cache, const char *scratch)
{
    struct pg_git *git = b->git;
    struct pg_sources *work = PG_NEW(git->arena, struct pg_sources, 1);
    struct pg_result *ends = PG_NEW(git->arena, struct pg_result, 1);
    struct pg_checked checked;
    if (!work || !ends)
        return pg_fail_memory(git->err);
    pg_bisect_tell(
        b, pg_git_printf(git, "comparing %.*s with %.*s", PG_SHORT_COMMIT(b->out->bad), PG_SHORT_COMMIT(b->out->good)));
    if (!pg_sources_of_work(git, b->request.repository, scratch, work) || !compare_ends(b, work, &checked) ||
        !merge_results(b, &checked, ends) || !pg_journal_open(git->arena, cache, journal_key(b), &b->journal, git->err))
        return false;
    if (b->journal.unused.count > 0)
        pg_bisect_tell(b, "going on from the search that was interrupted");
    if (!follow_findings(b, ends) || git->failed)
        return false;
    pg_journal_remove(&b->journal);
    return true;
}

bool pg_bisect(struct pg_git *git, const struct pg_check_request *request, struct pg_bisection *bisection, int *signal)
{
    struct pg_bisector b = {.git = git,
                            .request = *request,
                            .out = bisection,
                            .checker = {.git = git, .listener = request->record.listener}};
    struct pg_cache cache;
    struct pg_slot scratch = {0};
    *bisection = (struct pg_bisection){.good = request->commits[PG_BASE_SIDE], .bad = request->commits[PG_HEAD_SIDE]};
    bool ok = pg_cache_open(git->arena, request->repository->top, &cache, git->err) &&
              pg_slot_take(git->arena, &cache, 0, 0, &scratch, git->err) && bisect(&b, &cache, scratch.folder);
    pg_slot_release(&scratch);
    if (!ok)
        pg_tell_held(&b.checker);
    *signal = b.checker.signal;
    return ok;
}
