#include "gate/calibration/splits.h"

#include "base/parallel.h"
#include "gate/gate.h"
#include "stats/random.h"

#include <math.h>

enum { MOST_SPLITS = 200, LEAST_SPLITS = 20, EXTRAPOLATING_DRAWS = 15 };
static const double MOST_NODES = 2e6; /* to align for one size of split, so that large profiles get fewer splits */
static const double USUAL_ALPHA = 0.01;

enum outcome { VERDICT, DETECTABLE_TOTAL, DETECTABLE_FRAME, TOTAL_FAILED, FRAME_FAILED, TOTAL_DOUBTED, OUTCOMES };

struct draws {
    const struct pg_splitter *splitter;
    const struct pg_policy *policy;
    size_t runs, count;
    bool repeats; /* a run may be drawn more than once */
    double outcomes[OUTCOMES][MOST_SPLITS];
};

double pg_bearable_alarms(const struct pg_policy *policy)
{
    return policy->gate.alpha.on ? policy->gate.alpha.value : USUAL_ALPHA;
}

static struct pg_random random_for(const struct draws *d, size_t index)
{
    struct pg_random random = {d->splitter->seed};
    random.state = pg_random_next(&random) + d->runs * MOST_SPLITS + index;
    return random;
}

/* Both sides' runs, one side after the other. */
static const struct pg_profile **draw_runs(struct pg_arena *arena, const struct draws *d, size_t index)
{
    const struct pg_side *side = d->splitter->side;
    const struct pg_profile **pool = PG_NEW(arena, const struct pg_profile *, side->run_count);
    const struct pg_profile **drawn = PG_NEW(arena, const struct pg_profile *, 2 * d->runs);
    if (!pool || !drawn)
        return NULL;
    memcpy(pool, side->runs, side->run_count * sizeof *pool);
    struct pg_random random = random_for(d, index);
    for (size_t i = 0, left = side->run_count; i < 2 * d->runs; i++) {
        size_t at = pg_random_below(&random, left);
        drawn[i] = pool[at];
        if (!d->repeats)
            pool[at] = pool[--left];
    }
    return drawn;
}

/* Likewise, but whole rounds are drawn, and a coin says which run of each is the base. */
static const struct pg_profile **draw_rounds(struct pg_arena *arena, const struct draws *d, size_t index)
{
    const struct pg_side *sides[] = {d->splitter->side, d->splitter->partners};
    size_t *pool = PG_NEW(arena, size_t, sides[0]->run_count);
    const struct pg_profile **drawn = PG_NEW(arena, const struct pg_profile *, 2 * d->runs);
    if (!pool || !drawn)
        return NULL;
    for (size_t i = 0; i < sides[0]->run_count; i++)
        pool[i] = i;
    struct pg_random random = random_for(d, index);
    for (size_t i = 0, left = sides[0]->run_count; i < d->runs; i++) {
        size_t at = pg_random_below(&random, left), base = pg_random_below(&random, 2);
        drawn[i] = sides[base]->runs[pool[at]];
        drawn[d->runs + i] = sides[1 - base]->runs[pool[at]];
        if (!d->repeats)
            pool[at] = pool[--left];
    }
    return drawn;
}

static void note_outcome(struct draws *d, size_t index, const struct pg_result *result)
{
    const struct pg_comparison *c = &result->metrics[0].comparisons[0];
    d->outcomes[VERDICT][index] = result->verdict;
    d->outcomes[DETECTABLE_TOTAL][index] = isnan(c->detectable_total) ? INFINITY : c->detectable_total;
    d->outcomes[DETECTABLE_FRAME][index] = isnan(c->detectable_frame) ? INFINITY : c->detectable_frame;
    for (size_t i = 0; i < result->findings.count; i++) {
        const struct pg_finding *finding = &result->findings.items[i];
        double *worst = &d->outcomes[finding->function ? FRAME_FAILED : TOTAL_FAILED][index];
        if (finding->kind == PG_CHANGE_OVER_LIMIT && strcmp(finding->rule, finding->function ? "frames" : "total") == 0)
            *worst = fmax(*worst, finding->share);
    }
    for (size_t i = 0; i < result->others.count; i++) {
        const struct pg_finding *finding = &result->others.items[i];
        if (finding->kind == PG_CHANGE_DOUBTFUL && !finding->function)
            d->outcomes[TOTAL_DOUBTED][index] = fmax(d->outcomes[TOTAL_DOUBTED][index], finding->share);
    }
}

static bool gate_split(void *context, size_t index, struct pg_arena *unused, struct pg_error *err)
{
    (void)unused;
    struct draws *d = context;
    struct pg_arena scratch = {0};
    const struct pg_profile **runs = (d->splitter->partners ? draw_rounds : draw_runs)(&scratch, d, index);
    bool ok = runs || pg_fail_memory(err);
    if (ok) {
        struct pg_side sides[] = {{"base", runs, d->runs}, {"head", runs + d->runs, d->runs}};
        struct pg_request request = {.task = PG_TASK_GATE,
                                     .policy = d->policy,
                                     .sides = sides,
                                     .side_count = 2,
                                     .pairing = d->splitter->partners ? PG_PAIRED : PG_INDEPENDENT};
        struct pg_result result;
        ok = pg_evaluate(&scratch, &request, &result, err);
        if (ok)
            note_outcome(d, index, &result);
    }
    pg_arena_release(&scratch);
    return ok;
}

static size_t split_count(const struct pg_side *side, size_t runs)
{
    double nodes = 0;
    for (size_t r = 0; r < side->run_count; r++)
        nodes += (double)side->runs[r]->node_count / (double)side->run_count;
    return (size_t)fmin(fmax(MOST_NODES / (2 * (double)runs * nodes), LEAST_SPLITS), MOST_SPLITS);
}

static double typical(struct draws *d, enum outcome outcome)
{
    double median = pg_quantile(d->outcomes[outcome], d->count, 0.5), pool = (double)d->splitter->side->run_count;
    /* Runs that are drawn with repeats spread a little less than new ones would. */
    return isinf(median) ? NAN : d->repeats ? median * sqrt(pool / (pool - 1)) : median;
}

bool pg_split(const struct pg_splitter *splitter, const struct pg_policy *policy, size_t runs, struct pg_splits *splits,
              struct pg_needed_limits *needed, struct pg_error *err)
{
    struct draws d = {splitter, policy, runs,
                      .repeats = (splitter->partners ? 1 : 2) * runs > splitter->side->run_count};
    d.count = d.repeats ? EXTRAPOLATING_DRAWS : split_count(splitter->side, runs);
    struct pg_arena scratch = {0};
    bool ok = pg_parallel(&scratch, d.count, splitter->threads, gate_split, &d, err);
    pg_arena_release(&scratch);
    if (!ok)
        return false;

    *splits = (struct pg_splits){runs, d.repeats ? 0 : d.count, .detectable_total = typical(&d, DETECTABLE_TOTAL),
                                 .detectable_frame = typical(&d, DETECTABLE_FRAME) / PG_TYPICAL_FRAME};
    for (size_t i = 0; i < splits->count; i++) {
        splits->failed += d.outcomes[VERDICT][i] == PG_VERDICT_FAIL;
        splits->inconclusive += d.outcomes[VERDICT][i] == PG_VERDICT_INCONCLUSIVE;
    }
    double passing = 1 - pg_bearable_alarms(policy) / 2; /* the total and the frames get half each */
    if (needed)
        *needed = (struct pg_needed_limits){pg_quantile(d.outcomes[TOTAL_FAILED], d.count, passing),
                                            pg_quantile(d.outcomes[FRAME_FAILED], d.count, passing),
                                            pg_quantile(d.outcomes[TOTAL_DOUBTED], d.count, 1 - PG_BEARABLE_DOUBT)};
    return true;
}
