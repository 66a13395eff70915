#include "record/alone.h"

#include "model/builder.h"
#include "record/watch.h"

#include <math.h>

/* A program takes a fixed time if its wall time stays within the first of these while its CPU time changes by the
 * second, and it is idle for no more than the third. */
static const double SAME_WALL = 0.1, OTHER_CPU = 0.25, MOSTLY_BUSY = 0.25;

static const double LEAST_WALL = 0.1; /* seconds; below it, starting the shell blurs all three */

static const struct pg_usage *usage_of(struct pg_alone_study study, const struct pg_round *round, size_t side)
{
    return &round->sides[side ^ study.swapped];
}

bool pg_gates_waiting(const struct pg_policy *policy)
{
    bool of_time = policy->gate.metrics.count == 0;
    for (size_t i = 0; i < policy->gate.metrics.count; i++)
        of_time |= pg_str_is_nocase(pg_str_of(policy->gate.metrics.items[i]), "time");
    return of_time && policy->total.max_increase.on && policy->normalize.scale == PG_SCALE_BY_NONE;
}

/* Each side's CPU time, from the rounds that measure it best. The head gets no more than the base: that increase is
 * for the profiles to judge. */
static void measure_cpu(struct pg_alone_study study, double cpu[PG_RECORDED_SIDES])
{
    const struct pg_rounds *rounds = study.rounds;
    enum pg_round_kind kind = PG_ROUND_ALONE;
    double count = 0, sums[] = {0, 0};
    for (size_t i = 0; i < rounds->count; i++)
        kind = rounds->items[i].kind == PG_ROUND_TOGETHER ? PG_ROUND_TOGETHER : kind;
    cpu[0] = 0;
    for (const struct pg_round *round = rounds->items; round < rounds->items + rounds->count; round++) {
        for (size_t s = 0; round->kind == kind && s < PG_RECORDED_SIDES; s++)
            sums[s] += usage_of(study, round, s)->cpu / usage_of(study, round, s)->work;
        if (round->kind == PG_ROUND_ALONE) {
            cpu[0] += usage_of(study, round, 0)->cpu / usage_of(study, round, 0)->work;
            count++;
        }
    }
    cpu[0] /= count;
    cpu[1] = cpu[0] * fmin(sums[1] / sums[0], 1);
}

/* What the run would have taken on a machine of steady speed with nothing else to do. */
static double wall_time(const struct pg_usage *usage, double cpu)
{
    return usage->idle / usage->work + cpu / usage->threads;
}

/* The next round to judge after `round`, which starts as NULL. The warm-up counts only while there is no other. */
static const struct pg_round *next_round(const struct pg_rounds *rounds, const struct pg_round *round)
{
    for (const struct pg_round *next = (round ? round : rounds->items) + 1; next < rounds->items + rounds->count;
         next++)
        if (next->kind == PG_ROUND_ALONE)
            return next;
    return round ? NULL : rounds->items;
}

bool pg_waiting_is_settled(struct pg_alone_study study)
{
    double cpu[PG_RECORDED_SIDES], limit = study.request->policy->total.max_increase.value, sum = 0, count = 0;
    const struct pg_round *first = next_round(study.rounds, NULL);
    measure_cpu(study, cpu);
    for (const struct pg_round *round = first; round; round = next_round(study.rounds, round)) {
        struct pg_usage base = *usage_of(study, round, 0);
        if (!next_round(study.rounds, first))
            base.idle = 0; /* in a lone round it may have waited by chance, or for a cold cache */
        const struct pg_usage *head = usage_of(study, round, 1);
        double excess = (wall_time(head, cpu[1]) - PG_IDLE_RESOLUTION / head->work) / wall_time(&base, cpu[0]) - 1;
        if (excess > limit)
            return false;
        sum += excess;
        count++;
    }
    return sum <= count * limit / 2;
}

const struct pg_profile *pg_run_of_total(struct pg_arena *arena, struct pg_metric metric, double total,
                                         struct pg_error *err)
{
    struct pg_builder b;
    if (!pg_builder_init(&b, arena, err))
        return NULL;
    uint32_t index = pg_builder_metric(&b, metric);
    return pg_builder_add(&b, PG_ROOT, index, total) ? pg_builder_finish(&b, PG_ROUNDS_FILE, "csv") : NULL;
}

struct pg_policy *pg_policy_for_total(struct pg_arena *arena, const struct pg_policy *main)
{
    struct pg_policy *policy = PG_NEW(arena, struct pg_policy, 1);
    if (!policy)
        return NULL;
    *policy = (struct pg_policy){.path = main->path,
                                 .file = main->file,
                                 .gate.alpha = main->gate.alpha,
                                 .total = main->total,
                                 .frames = main->frames,
                                 .noise = main->noise};
    policy->total.max_value.on = false;
    if (policy->total.max_unconfirmed.by_default)
        policy->total.max_unconfirmed.value = PG_PAIRED_MAX_UNCONFIRMED;
    for (size_t i = 0; i < main->accepts.count; i++)
        if (main->accepts.items[i].total && !PG_PUSH(arena, &policy->accepts, main->accepts.items[i]))
            return NULL;
    return policy;
}

bool pg_waiting_request(struct pg_arena *arena, struct pg_alone_study study, struct pg_request *request,
                        struct pg_error *err)
{
    const struct pg_metric metric = {"wall_time", "seconds", PG_NOISE_MEASURED, true, 0};
    double cpu[PG_RECORDED_SIDES];
    struct pg_side *sides = PG_NEW(arena, struct pg_side, PG_RECORDED_SIDES);
    *request = (struct pg_request){.task = study.request->task,
                                   .policy = pg_policy_for_total(arena, study.request->policy),
                                   .sides = sides,
                                   .side_count = PG_RECORDED_SIDES,
                                   .work = study.request->work,
                                   .pairing = PG_INTERLEAVED};
    measure_cpu(study, cpu);
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        const struct pg_profile **runs = PG_NEW(arena, const struct pg_profile *, study.rounds->count);
        if (!runs || !sides || !request->policy)
            return pg_fail_memory(err);
        sides[s] = (struct pg_side){study.request->sides[s].label, runs, 0};
        for (const struct pg_round *round = NULL; (round = next_round(study.rounds, round)) != NULL;) {
            runs[sides[s].run_count] =
                pg_run_of_total(arena, metric, wall_time(usage_of(study, round, s), cpu[s]), err);
            if (!runs[sides[s].run_count++])
                return false;
        }
    }
    return true;
}

/* On a shared core, a fixed amount of work takes twice as long. Such a program does half the work instead. */
bool pg_takes_fixed_time(const struct pg_rounds *rounds)
{
    size_t together = 0, starved = 0;
    for (const struct pg_round *round = rounds->items; round < rounds->items + rounds->count; round++) {
        for (size_t s = 0; round->kind == PG_ROUND_TOGETHER && s < PG_RECORDED_SIDES; s++) {
            const struct pg_usage *alone = &rounds->items[0].sides[s], *shared = &round->sides[s];
            if (round->counted || alone->wall < LEAST_WALL || alone->idle > MOSTLY_BUSY * alone->wall ||
                fabs(shared->wall / shared->work / alone->wall - 1) > SAME_WALL)
                return false;
            together++;
            starved += shared->cpu / shared->work < (1 - OTHER_CPU) * alone->cpu;
        }
    }
    return together > PG_RECORDED_SIDES && 2 * starved > together;
}

static bool explain_waiting(struct pg_arena *arena, struct pg_alone_study study, struct pg_result *result,
                            struct pg_error *err)
{
    double idle[] = {0, 0}, threads[] = {0, 0}, count = 0;
    for (const struct pg_round *round = NULL; (round = next_round(study.rounds, round)) != NULL; count++) {
        for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
            idle[s] += usage_of(study, round, s)->idle / usage_of(study, round, s)->work;
            threads[s] += usage_of(study, round, s)->threads;
        }
    }
    const char *note = pg_arena_printf(
        arena,
        "wall_time is from %.0f round%s with each side alone: the head waited %.3g s where the base waited %.3g s, and "
        "kept %.1f cores busy where the base kept %.1f",
        count, count == 1 ? "" : "s", idle[1] / count, idle[0] / count, threads[1] / count, threads[0] / count);
    return (note && PG_PUSH(arena, &result->notes, note)) || pg_fail_memory(err);
}

/* The limits for pairs, and for benchmarks, are far below the spread that is assumed of one or two rounds. */
static bool doubt_few_rounds(struct pg_arena *arena, struct pg_alone_study study, struct pg_result *result,
                             struct pg_error *err)
{
    if ((study.request->pairing != PG_PAIRED && !pg_results_in(&result->alignment)) ||
        result->verdict != PG_VERDICT_PASS || !result->metrics[0].comparisons[0].spread_assumed)
        return true;
    result->verdict = PG_VERDICT_INCONCLUSIVE;
    return PG_PUSH(arena, &result->doubts,
                   "there are too few rounds to show how much they vary; raise --budget or --runs, or give the command "
                   "less to do") ||
           pg_fail_memory(err);
}

bool pg_review_alone(struct pg_arena *arena, struct pg_alone_study study, struct pg_result *result,
                     struct pg_error *err)
{
    const struct pg_rounds *rounds = study.rounds;
    if (pg_results_in(&result->alignment))
        return doubt_few_rounds(arena, study, result, err);
    if (rounds->count == 0 || rounds->items[0].kind != PG_ROUND_ALONE)
        return true;
    if (!study.request->work && result->policy->normalize.scale == PG_SCALE_BY_NONE && pg_takes_fixed_time(rounds))
        return pg_doubt_fixed_time(arena, result, "the program", "let it do a fixed amount of work", err);
    if (!doubt_few_rounds(arena, study, result, err))
        return false;
    if (!pg_gates_waiting(study.request->policy) || pg_waiting_is_settled(study))
        return true;
    struct pg_request request;
    struct pg_result *waiting = PG_NEW(arena, struct pg_result, 1);
    if (!(waiting || pg_fail_memory(err)) || !pg_waiting_request(arena, study, &request, err))
        return false;
    request.alpha_share = PG_WAITING_ALPHA;
    for (const struct pg_round *round = rounds->items; round < rounds->items + rounds->count; round++)
        if (round->kind == PG_ROUND_ALONE && round->alpha_share > 0)
            request.alpha_share = round->alpha_share;
    size_t before = result->findings.count + result->others.count;
    return pg_evaluate(arena, &request, waiting, err) && pg_adopt_total(arena, result, waiting, err) &&
           (result->findings.count + result->others.count == before || explain_waiting(arena, study, result, err));
}
