#include "record/record.h"

#include "base/instant.h"
#include "record/turn.h"
#include "stats/random.h"

struct series {
    struct pg_recorder recorder;
    const struct pg_plan *plan;
    struct pg_random random;
    struct pg_side *sides;
    double started;
    size_t rounds, first_side;
    const char *why_last; /* NULL while more rounds may come */
};

static double elapsed(const struct series *s)
{
    return pg_seconds_now() - s->started;
}

/* A coin decides each odd round, and the next is its mirror: if going first is an advantage, both sides get it
 * equally often, where luck alone could give it to one side every time. */
static bool play_round(struct series *s, size_t round, bool warm_up)
{
    s->first_side = round % 2 == 1 ? pg_random_below(&s->random, 2) : 1 - s->first_side;
    return pg_take_turn(&s->recorder, s->first_side, round, warm_up) &&
           pg_take_turn(&s->recorder, 1 - s->first_side, round, warm_up);
}

static bool warm_up(struct series *s)
{
    for (size_t round = 1; round <= s->plan->warm_ups && elapsed(s) <= s->plan->warm_up_budget; round++) {
        if (!play_round(s, round, true))
            return false;
        pg_tell_step(&s->recorder, "warm-up %zu of %zu done after %.1f s", round, s->plan->warm_ups, elapsed(s));
    }
    return true;
}

static const char *why_last(const struct series *s, double round_seconds)
{
    if (!s->recorder.noisy && s->rounds >= s->plan->if_exact)
        return "exact metrics need no more";
    if (s->rounds >= s->plan->schedule.most)
        return "that is the most allowed (--runs)";
    if (s->rounds >= s->plan->despite_time && elapsed(s) + round_seconds > s->plan->budget)
        return "another round would overrun the time budget (--budget)";
    return NULL;
}

static bool add_note(const struct series *s, enum pg_stop stop, struct pg_result *result)
{
    const struct pg_recorder *recorder = &s->recorder;
    const char *why = stop == PG_STOP_FAILED    ? "the regression was clear"
                      : stop == PG_STOP_CLEARED ? "they rule out any increase beyond the limits"
                                                : s->why_last;
    const char *note = pg_arena_printf(
        recorder->arena, "made %zu run%s a side in %.1f s (seed %zu), and stopped%s because %s; the runs are in %s",
        s->rounds, s->rounds == 1 ? "" : "s", elapsed(s), s->plan->seed, stop == PG_STOP_LAST ? "" : " early", why,
        recorder->folder.shown_root);
    return (note && PG_PUSH(recorder->arena, &result->notes, note)) || pg_fail_memory(recorder->err);
}

static bool play_rounds(struct series *s, struct pg_recorded *recording)
{
    struct pg_recorder *recorder = &s->recorder;
    double warm = elapsed(s);
    enum pg_stop stop = PG_GO_ON;
    while (stop == PG_GO_ON) {
        if (!play_round(s, ++s->rounds, false))
            return false;
        pg_tell_step(recorder, "round %zu of at most %zu done after %.1f s", s->rounds, s->plan->schedule.most,
                     elapsed(s));
        for (size_t i = 0; i < PG_RECORDED_SIDES; i++)
            s->sides[i] = (struct pg_side){recorder->folder.shown_sides[i], recorder->runs[i].items, s->rounds};
        s->why_last = why_last(s, (elapsed(s) - warm) / (double)s->rounds);
        if (!pg_series_look(recorder->arena, &recording->gate, s->plan->schedule, s->why_last != NULL, &stop,
                            &recording->result, recorder->err))
            return false;
    }
    return add_note(s, stop, &recording->result);
}

static bool record_one(struct pg_recorder recorder, struct pg_recorded *recorded)
{
    const struct pg_record_request *request = recorder.request;
    struct pg_plan plan = request->plan;
    plan.budget /= (double)request->benchmark_count;
    struct series s = {.recorder = recorder,
                       .plan = &plan,
                       .random = {plan.seed},
                       .sides = PG_NEW(recorder.arena, struct pg_side, PG_RECORDED_SIDES),
                       .started = pg_seconds_now()};
    *recorded = (struct pg_recorded){.gate = request->gate};
    recorded->gate.sides = s.sides;
    recorded->gate.side_count = PG_RECORDED_SIDES;
    recorded->gate.pairing = PG_INTERLEAVED;
    recorded->gate.alpha_share =
        (request->gate.alpha_share > 0 ? request->gate.alpha_share : 1) / (double)request->benchmark_count;
    pg_tell_step(&s.recorder, "recording into %s", recorder.folder.root);
    return (s.sides || pg_fail_memory(recorder.err)) && warm_up(&s) && play_rounds(&s, recorded);
}

bool pg_record(struct pg_arena *arena, const struct pg_record_request *request, struct pg_recording *recording,
               struct pg_error *err)
{
    *recording = (struct pg_recording){.benchmarks = PG_NEW(arena, struct pg_recorded, request->benchmark_count)};
    if (!recording->benchmarks)
        return pg_fail_memory(err);
    for (size_t b = 0; b < request->benchmark_count; b++) {
        struct pg_recorder recorder = {arena,     request,   &request->benchmarks[b], *request->folder,
                                       recording, .err = err};
        if (request->benchmark_count > 1 &&
            !pg_run_folder_divide(arena, request->folder, recorder.benchmark->name, &recorder.folder, err))
            return false;
        if (!record_one(recorder, &recording->benchmarks[b]))
            return false;
    }
    return true;
}
