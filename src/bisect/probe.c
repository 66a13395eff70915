#include "bisect/probe.h"

#include "base/hash.h"

#include <math.h>

enum { MOST_DOUBLINGS = 2, MOST_GATES = 3 };
static const double CLEAR = 2; /* standard errors; a wrong turn only costs time, since the outcome is confirmed */

void pg_bisect_tell(const struct pg_bisector *b, const char *line)
{
    const struct pg_record_listener *listener = &b->request.record.listener;
    listener->tell(listener->state, line);
}

static bool check_commits(struct pg_bisector *b, struct pg_arena *arena, struct pg_check_request request,
                          const char *const commits[PG_RECORDED_SIDES], struct pg_checked *checked)
{
    memcpy(request.commits, commits, sizeof request.commits);
    request.record.plan.seed += b->out->tested.count;
    return pg_check_quietly(&b->checker, arena, &request, checked);
}

bool pg_note_tested(struct pg_bisector *b, const char *commit, enum pg_commit_state state)
{
    for (size_t i = 0; i < b->out->tested.count; i++) {
        struct pg_tested_commit *tested = &b->out->tested.items[i];
        if (strcmp(tested->hash, commit) != 0)
            continue;
        if (state == PG_COMMIT_SKIPPED || tested->state == PG_COMMIT_UNCLEAR)
            tested->state = state;
        return true;
    }
    return PG_PUSH(b->git->arena, &b->out->tested, (struct pg_tested_commit){commit, state}) ||
           pg_fail_memory(b->git->err);
}

/* After a check that failed: false unless a commit is at fault. */
static bool skip(struct pg_bisector *b, const char *const *commits, const struct pg_checked *checked,
                 const char **broken)
{
    if (!pg_is_commits_fault(&b->checker, checked))
        return false;
    *broken = commits[checked->fault == PG_CHECK_LACKING ? PG_BASE_SIDE : checked->side];
    pg_bisect_tell(b, pg_git_printf(b->git, "%.*s is skipped: %s", PG_SHORT_COMMIT(*broken),
                                    checked->fault == PG_CHECK_BUILD ? "it does not build" : "the benchmark fails"));
    return pg_note_tested(b, *broken, PG_COMMIT_SKIPPED);
}

static struct pg_limit at_most(struct pg_limit limit, double value)
{
    return value > 0 && !(limit.on && limit.value < value) ? (struct pg_limit){.on = true, .value = value} : limit;
}

/* For the followed benchmark alone. Without a limit on the total, no rounds are spent on waiting either. */
static bool narrow_request(const struct pg_bisector *b, struct pg_arena *arena, struct pg_check_request *request)
{
    const struct pg_finding *followed = b->followed;
    struct pg_policy *policy = PG_NEW(arena, struct pg_policy, 1);
    if (!policy)
        return pg_fail_memory(b->git->err);
    *policy = *b->ends->policy;
    policy->rules.count = 0;
    policy->total.max_value.on = false;
    policy->total.max_rss_increase = (struct pg_limit){0};
    if (strcmp(followed->metric->name, PG_PEAK_RSS) == 0) {
        policy->total.max_rss_increase =
            at_most(b->ends->policy->total.max_rss_increase, PG_LEAST_STEP * followed->share);
    } else if (followed->function) {
        policy->total.max_increase = (struct pg_limit){0};
        policy->frames.max_increase = at_most(policy->frames.max_increase, PG_LEAST_STEP * followed->amount.ratio);
        policy->frames.min_share = at_most(policy->frames.min_share, PG_LEAST_STEP * followed->share);
    } else {
        policy->total.max_increase = at_most(policy->total.max_increase, PG_LEAST_STEP * followed->share);
    }
    *request = b->request;
    request->record.gate.policy = policy;
    request->benchmark_count = 1;
    while (request->benchmarks->name != b->ends->name)
        request->benchmarks++;
    return true;
}

/* As many rounds as would have made the rise between the two ends twice as clear as it need be. */
static void fix_rounds(const struct pg_bisector *b, struct pg_schedule *schedule)
{
    struct pg_rise rise = pg_rise_of(b->followed);
    double rounds = (double)b->ends->alignment.sides[0].run_count * pow(2 * CLEAR * rise.error / rise.size, 2);
    schedule->least = schedule->most =
        (size_t)fmax(fmin(ceil(rounds), (double)schedule->most), (double)schedule->least);
}

static uint64_t key_of(const struct pg_bisector *b, const char *const *commits)
{
    const struct pg_finding *f = b->followed;
    const char *text =
        pg_git_printf(b->git, "%s %s %s %s %d %s", commits[0], commits[1], b->ends->name ? b->ends->name : "",
                      f->metric->name, f->self_only, f->function ? f->function->name : "");
    return pg_hash(text, strlen(text), 0);
}

static bool measure(struct pg_bisector *b, const char *const *commits, struct pg_rise *rise, const char **broken)
{
    uint64_t key = key_of(b, commits);
    if (pg_journal_take(&b->journal, key, rise)) {
        *broken = isnan(rise->size) ? commits[PG_HEAD_SIDE] : NULL;
        return !*broken || pg_note_tested(b, *broken, PG_COMMIT_SKIPPED);
    }
    struct pg_arena scratch = {0};
    struct pg_check_request request;
    struct pg_checked checked;
    bool ok = narrow_request(b, &scratch, &request);
    if (ok && pg_is_profiled(b->ends, b->followed)) {
        fix_rounds(b, &request.record.plan.schedule);
        fix_rounds(b, &request.record.plan.together);
    }
    if (ok && check_commits(b, &scratch, request, commits, &checked)) {
        *rise = pg_rise_in(&checked.recorded->result, b->followed);
    } else {
        *rise = (struct pg_rise){NAN, NAN};
        ok = ok && skip(b, commits, &checked, broken);
    }
    if (ok && *broken != commits[PG_BASE_SIDE])
        pg_journal_add(&b->journal, key, *rise);
    pg_arena_release(&scratch);
    return ok;
}

/* The mean of two to the power of `doublings` measurements. */
static bool measure_more(struct pg_bisector *b, const char *const *commits, size_t doublings, struct pg_rise *rise,
                         const char **broken)
{
    double count = exp2((double)doublings), sum = 0, squares = 0;
    for (size_t i = 0; !*broken && i < (size_t)count; i++) {
        if (!measure(b, commits, rise, broken))
            return false;
        sum += rise->size;
        squares += rise->error * rise->error;
    }
    *rise = (struct pg_rise){sum / count, sqrt(squares) / count};
    return true;
}

static bool is_clear(struct pg_rise rise, double threshold)
{
    return fabs(rise.size - threshold) >= CLEAR * rise.error;
}

bool pg_probe(struct pg_bisector *b, const char *const commits[PG_RECORDED_SIDES], double threshold,
              struct pg_rise *rise, const char **broken)
{
    *broken = NULL;
    if (!measure(b, commits, rise, broken))
        return false;
    for (size_t i = 0; !*broken && !is_clear(*rise, threshold) && i < MOST_DOUBLINGS; i++) {
        struct pg_rise more;
        if (!measure_more(b, commits, i, &more, broken))
            return false;
        *rise = pg_pool_rises(*rise, more);
    }
    enum pg_commit_state state = !is_clear(*rise, threshold) ? PG_COMMIT_UNCLEAR
                                 : rise->size > threshold    ? PG_COMMIT_SLOW
                                                             : PG_COMMIT_FAST;
    return *broken || pg_note_tested(b, commits[PG_HEAD_SIDE], state);
}

static bool shows_step(const struct pg_bisector *b, const struct pg_result *result, struct pg_rise rise)
{
    bool related = false;
    for (size_t i = 0; i < result->findings.count; i++)
        related = related || pg_is_related(&result->findings.items[i], b->followed);
    return related && rise.size >= PG_LEAST_STEP * b->followed->share;
}

/* A gate can end early over some other function, before it knows enough of this one. */
bool pg_confirm(struct pg_bisector *b, const char *const commits[PG_RECORDED_SIDES], struct pg_rise *rise,
                struct pg_result *result, const char **broken)
{
    bool ok = true, settled = false;
    *broken = NULL;
    *result = (struct pg_result){0};
    for (size_t i = 0; ok && !settled && i < MOST_GATES; i++) {
        struct pg_arena scratch = {0};
        struct pg_check_request request;
        struct pg_checked checked;
        ok = narrow_request(b, &scratch, &request);
        if (ok && check_commits(b, &scratch, request, commits, &checked)) {
            *rise = pg_rise_in(&checked.recorded->result, b->followed);
            if (shows_step(b, &checked.recorded->result, *rise)) {
                *result = checked.recorded->result;
                pg_arena_absorb(b->git->arena, &scratch);
            }
            settled =
                result->findings.count > 0 || rise->size + CLEAR * rise->error < 2 * PG_LEAST_STEP * b->followed->share;
        } else {
            ok = ok && skip(b, commits, &checked, broken);
            settled = true;
        }
        pg_arena_release(&scratch);
    }
    return ok;
}
