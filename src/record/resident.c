#include "record/resident.h"

#include <math.h>

static const double MIB = 1 << 20;

/* The layout of the address space and the kernel's batched counting move the peak by some hundred KiB, and one huge
 * page moves it by this much. */
static const double RESOLUTION = 2 << 20;

static double memory_of(struct pg_alone_study study, const struct pg_round *round, size_t side)
{
    return round->sides[side ^ study.swapped].memory;
}

/* The rounds with clean memory come first. The very first counts only while there is no other, since it may have filled
 * a cache. */
static struct pg_rounds judged_rounds(const struct pg_rounds *all)
{
    size_t clean = 0;
    while (clean < all->count && all->items[clean].clean_memory)
        clean++;
    return (struct pg_rounds){.items = all->items + (clean > 1), .count = clean > 1 ? clean - 1 : 1};
}

static double mean_memory(struct pg_alone_study study, size_t side)
{
    struct pg_rounds rounds = judged_rounds(study.rounds);
    double sum = 0;
    for (size_t i = 0; i < rounds.count; i++)
        sum += memory_of(study, &rounds.items[i], side);
    return sum / (double)rounds.count;
}

static double limit_of(struct pg_alone_study study)
{
    double least_percent = ceil(100 * RESOLUTION / fmax(mean_memory(study, 0), 1));
    return fmax(study.request->policy->total.max_rss_increase.value, least_percent / 100);
}

bool pg_resident_is_settled(struct pg_alone_study study)
{
    struct pg_rounds rounds = judged_rounds(study.rounds);
    double least_base = INFINITY, most_head = 0;
    for (size_t i = 0; i < rounds.count; i++) {
        least_base = fmin(least_base, memory_of(study, &rounds.items[i], 0));
        most_head = fmax(most_head, memory_of(study, &rounds.items[i], 1));
    }
    return most_head <= least_base * (1 + limit_of(study));
}

static void keep_accepts_of_bytes(struct pg_policy *policy)
{
    size_t kept = 0;
    for (size_t i = 0; i < policy->accepts.count; i++) {
        struct pg_budget amount = policy->accepts.items[i].up_to_value;
        if (!amount.on || !amount.unit || strcmp(amount.unit, "bytes") == 0)
            policy->accepts.items[kept++] = policy->accepts.items[i];
    }
    policy->accepts.count = kept;
}

bool pg_resident_request(struct pg_arena *arena, struct pg_alone_study study, struct pg_request *request,
                         struct pg_error *err)
{
    const struct pg_metric metric = {PG_PEAK_RSS, "bytes", PG_NOISE_MEASURED, false, 0};
    struct pg_rounds rounds = judged_rounds(study.rounds);
    struct pg_side *sides = PG_NEW(arena, struct pg_side, PG_RECORDED_SIDES);
    struct pg_policy *policy = pg_policy_for_total(arena, study.request->policy);
    if (!sides || !policy)
        return pg_fail_memory(err);
    policy->total.max_increase = policy->total.max_unconfirmed = (struct pg_limit){true, limit_of(study), false};
    keep_accepts_of_bytes(policy);
    *request = (struct pg_request){.task = study.request->task,
                                   .policy = policy,
                                   .sides = sides,
                                   .side_count = PG_RECORDED_SIDES,
                                   .pairing = PG_INTERLEAVED};
    for (size_t s = 0; s < PG_RECORDED_SIDES; s++) {
        const struct pg_profile **runs = PG_NEW(arena, const struct pg_profile *, rounds.count);
        if (!runs)
            return pg_fail_memory(err);
        sides[s] = (struct pg_side){study.request->sides[s].label, runs, rounds.count};
        for (size_t i = 0; i < rounds.count; i++) {
            runs[i] = pg_run_of_total(arena, metric, memory_of(study, &rounds.items[i], s), err);
            if (!runs[i])
                return false;
        }
    }
    return true;
}

static bool gate(struct pg_arena *arena, struct pg_alone_study study, struct pg_result *result, struct pg_error *err)
{
    struct pg_rounds rounds = judged_rounds(study.rounds);
    struct pg_request request;
    struct pg_result *resident = PG_NEW(arena, struct pg_result, 1);
    if (!(resident || pg_fail_memory(err)) || !pg_resident_request(arena, study, &request, err))
        return false;
    double spent = rounds.items[rounds.count - 1].memory_alpha_share;
    request.alpha_share = spent > 0 ? spent : PG_RESIDENT_ALPHA;
    return pg_evaluate(arena, &request, resident, err) && pg_adopt_total(arena, result, resident, err);
}

bool pg_review_resident(struct pg_arena *arena, struct pg_alone_study study, struct pg_result *result,
                        struct pg_error *err)
{
    bool known = study.rounds->count > 0 && memory_of(study, study.rounds->items, 0) > 0,
         clean = known && study.rounds->items[0].clean_memory,
         wanted = study.request->policy->total.max_rss_increase.on;
    if (wanted && !clean &&
        !PG_PUSH(arena, &result->warnings,
                 "max_rss_increase is not applied, since the command always ran with its own profiler or harness"))
        return pg_fail_memory(err);
    if (!known)
        return true;
    double base = mean_memory(study, 0), head = mean_memory(study, 1);
    result->peak_rss = (struct pg_peak_rss){base, head, wanted && clean, !clean};
    const char *note =
        pg_arena_printf(arena, "peak resident memory: base %.1f MiB, head %.1f MiB (%s)", base / MIB, head / MIB,
                        !clean   ? "with the profiler or harness"
                        : wanted ? "gated as " PG_PEAK_RSS
                                 : "[total] max_rss_increase would gate it");
    return ((note && PG_PUSH(arena, &result->notes, note)) || pg_fail_memory(err)) &&
           (!result->peak_rss.gated || pg_resident_is_settled(study) || gate(arena, study, result, err));
}
