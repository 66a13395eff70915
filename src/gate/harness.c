/* A harness that runs for a fixed time does less work when the code is slower, so its profile looks unchanged. And
 * where one function gets faster, all others get more calls. */
#include "gate/harness.h"

#include "gate/notes.h"
#include "gate/verdict.h"

#define OR_WORK ", and say so with --work 1,1; or give --work the two counts"

static const struct pg_harness harnesses[] = {
    {"testing.(*B).runN", "go test -bench", "use `profgate check`; or fix the count with -benchtime=1000x" OR_WORK},
    {"jmh_generated", "JMH", "use its single-shot mode with a batch size" OR_WORK},
    {"criterion::routine::", "criterion", "call the code a fixed number of times instead"},
    {"test::bench::", "cargo bench", "call the code a fixed number of times instead"},
    {"benchmark::internal::BenchmarkInstance::Run", "Google Benchmark",
     "fix the count with --benchmark_min_time=1000x" OR_WORK},
};

static const struct pg_harness *harness_with(const char *frame)
{
    struct pg_str name = pg_str_of(frame);
    for (const struct pg_harness *h = harnesses; h < harnesses + PG_COUNT(harnesses); h++)
        if (pg_str_contains(name, h->frame))
            return h;
    return NULL;
}

/* `functions` is NULL, or the run's in an alignment; those that `cleared` flags are then not looked at again. */
static const struct pg_harness *search(const struct pg_profile *run, const uint32_t *functions, bool *cleared)
{
    const struct pg_harness *harness = NULL;
    for (size_t s = 0; !harness && !run->work_known && !run->results && s < run->symbol_count; s++) {
        bool aligned = functions && functions[s] != PG_NONE;
        harness = aligned && cleared[functions[s]] ? NULL : harness_with(run->symbols[s].name);
        if (aligned)
            cleared[functions[s]] = true;
    }
    return harness;
}

const struct pg_harness *pg_harness_of(const struct pg_profile *run)
{
    return search(run, NULL, NULL);
}

bool pg_doubt_fixed_time(struct pg_arena *arena, struct pg_result *result, const char *what, const char *remedy,
                         struct pg_error *err)
{
    for (size_t i = 0; i < result->findings.count; i++) {
        struct pg_finding finding = result->findings.items[i];
        finding.kind = PG_CHANGE_DOUBTFUL;
        if (!PG_PUSH(arena, &result->others, finding))
            return pg_fail_memory(err);
    }
    result->findings.count = result->doubts.count = 0;
    return pg_say(arena, &result->doubts, err,
                  "%s runs for a fixed time, so slower code only makes fewer calls, and the profiles do not say how "
                  "many; %s",
                  what, remedy) &&
           (pg_conclude(arena, result) || pg_fail_memory(err));
}

const struct pg_harness *pg_find_harness(struct pg_arena *arena, const struct pg_request *request,
                                         const struct pg_result *result)
{
    bool grows_with_calls = false;
    for (size_t m = 0; m < result->judged_count; m++)
        grows_with_calls |= !pg_is_level(&result->metrics[m].figures.metric);
    if (!grows_with_calls || request->work || request->stand_in || result->policy->normalize.scale != PG_SCALE_BY_NONE)
        return NULL;
    const struct pg_aligned_side *sides = result->alignment.sides;
    const struct pg_harness *harness = NULL;
    bool *cleared = PG_NEW(arena, bool, result->alignment.function_count);
    for (size_t s = 0; cleared && s < request->side_count; s++)
        for (size_t r = 0; !harness && r < sides[s].run_count; r++)
            harness = search(sides[s].runs[r].profile, sides[s].runs[r].functions, cleared);
    return harness;
}
