#include "record/series.h"

#include "base/instant.h"
#include "record/resident.h"

#include <math.h>

static const struct pg_schedule ALONE_SCHEDULE = {4, 12};
static const double MEMORY_BUDGET_SHARE = 0.5;
enum { LEAST_MEMORY_ROUNDS = 2 };

size_t pg_series_rounds(const struct pg_series *s)
{
    return s->maker.runs[0].count;
}

static struct pg_alone_study study_of(const struct pg_series *s)
{
    return (struct pg_alone_study){&s->out->gate, &s->maker.rounds, false};
}

static void follow_schedule(struct pg_series *s)
{
    const struct pg_plan *plan = &s->maker.recorder.request->plan;
    s->schedule = s->maker.together ? plan->together : plan->schedule;
    s->out->gate.pairing = s->maker.together ? PG_PAIRED : PG_INTERLEAVED;
}

static double share_spent(struct pg_schedule schedule, size_t rounds, enum pg_stop stop)
{
    return stop == PG_STOP_LAST ? pg_last_share(schedule, rounds) : pg_early_share(schedule, rounds);
}

static bool look_at_memory(struct pg_series *s, double share, bool last, enum pg_stop *stop)
{
    struct pg_error *err = s->maker.recorder.err;
    struct pg_arena scratch = {0};
    struct pg_request request;
    struct pg_result result;
    bool ok = pg_resident_request(&scratch, study_of(s), &request, err);
    request.alpha_share = share;
    ok = ok && pg_series_look(&scratch, &request, ALONE_SCHEDULE, last, stop, &result, err);
    pg_arena_release(&scratch);
    return ok;
}

/* These rounds come before any profile is read, and serve for waiting as well. */
static bool measure_memory(struct pg_series *s, double share)
{
    const struct pg_record_request *request = s->maker.recorder.request;
    double started = pg_seconds_now(),
           budget = MEMORY_BUDGET_SHARE * request->plan.budget / (double)request->benchmark_count;
    enum pg_stop stop = PG_GO_ON;
    while (stop == PG_GO_ON) {
        size_t rounds = ++s->alone.steps;
        if (!pg_add_alone_round(&s->maker))
            return false;
        s->alone.seconds = pg_seconds_now() - started;
        pg_tell_step(&s->maker.recorder, "round %zu for peak memory done after %.1f s", rounds,
                     pg_seconds_now() - s->started);
        bool last = s->alone.seconds > budget;
        if ((last || rounds >= LEAST_MEMORY_ROUNDS) && pg_resident_is_settled(study_of(s)))
            return true;
        if (!look_at_memory(s, share, last, &stop))
            return false;
    }
    s->maker.rounds.items[s->maker.rounds.count - 1].memory_alpha_share =
        share * share_spent(ALONE_SCHEDULE, s->alone.steps, stop);
    return true;
}

bool pg_series_start(struct pg_series *s)
{
    struct pg_recorder *recorder = &s->maker.recorder;
    struct pg_request *gate = &s->out->gate;
    s->sides = PG_NEW(recorder->arena, struct pg_side, PG_RECORDED_SIDES);
    if (!(s->sides || pg_fail_memory(recorder->err)) || !pg_warm_up(&s->maker, s->started))
        return false;
    gate->sides = s->sides;
    gate->side_count = PG_RECORDED_SIDES;
    follow_schedule(s);
    bool watched = s->maker.managed && pg_gates_waiting(gate->policy);
    s->waiting_share = watched ? PG_WAITING_ALPHA * gate->alpha_share : 0;
    bool weighed =
        gate->policy->total.max_rss_increase.on && s->maker.rounds.count > 0 && s->maker.rounds.items[0].clean_memory;
    double memory_share = weighed ? PG_RESIDENT_ALPHA * gate->alpha_share : 0;
    s->alpha_share = gate->alpha_share - s->waiting_share - memory_share;
    s->alone.stop = watched ? PG_GO_ON : PG_STOP_CLEARED;
    return !weighed || measure_memory(s, memory_share);
}

static struct pg_round *last_round(const struct pg_series *s, bool alone)
{
    struct pg_round *round = &s->maker.rounds.items[s->maker.rounds.count - 1];
    while ((round->kind == PG_ROUND_ALONE) != alone)
        round--;
    return round;
}

static bool look_at_runs(struct pg_series *s, size_t rounds)
{
    struct pg_recorder *recorder = &s->maker.recorder;
    for (size_t i = 0; i < PG_RECORDED_SIDES; i++)
        s->sides[i] = (struct pg_side){recorder->folder.shown_sides[i], s->maker.runs[i].items, rounds};
    struct pg_request look = s->out->gate;
    look.alpha_share = s->alpha_share;
    if (!pg_series_look(recorder->arena, &look, s->schedule, s->why_last != NULL, &s->runs.stop, &s->out->result,
                        recorder->err))
        return false;
    s->looked = rounds;
    if (s->runs.stop != PG_GO_ON) {
        pg_cut_rounds(&s->maker, rounds);
        last_round(s, false)->alpha_share = s->alpha_share * share_spent(s->schedule, rounds, s->runs.stop);
    }
    return true;
}

static bool look_at_waiting(struct pg_series *s, bool last)
{
    struct pg_recorder *recorder = &s->maker.recorder;
    s->looked_alone = s->alone.steps > 0;
    /* The warm-up of a command that has to be repeated was too short to watch. */
    if ((s->alone.steps > 0 || s->maker.method.repeats == 1) && pg_waiting_is_settled(study_of(s))) {
        s->alone.stop = PG_STOP_CLEARED;
        last_round(s, true)->alpha_share = s->waiting_share * pg_last_share(ALONE_SCHEDULE, s->alone.steps);
        return true;
    }
    struct pg_arena scratch = {0};
    struct pg_request request;
    struct pg_result result;
    bool ok = pg_waiting_request(&scratch, study_of(s), &request, recorder->err);
    request.alpha_share = s->waiting_share;
    ok = ok && pg_series_look(&scratch, &request, ALONE_SCHEDULE, last, &s->alone.stop, &result, recorder->err);
    pg_arena_release(&scratch);
    if (ok && s->alone.stop != PG_GO_ON)
        last_round(s, true)->alpha_share =
            s->waiting_share * share_spent(ALONE_SCHEDULE, s->alone.steps, s->alone.stop);
    return ok;
}

static bool add_notes(const struct pg_series *s)
{
    const struct pg_recorder *recorder = &s->maker.recorder;
    struct pg_arena *arena = recorder->arena;
    struct pg_texts *notes = &s->out->result.notes;
    const struct pg_method *method = &s->maker.method;
    size_t rounds = pg_series_rounds(s);
    bool failed = s->runs.stop == PG_STOP_FAILED || s->alone.stop == PG_STOP_FAILED,
         early = failed || s->runs.stop == PG_STOP_CLEARED;
    const char *why = failed  ? "the regression was clear"
                      : early ? "they rule out any increase beyond the limits"
                              : s->why_last;
    const char *how = method->tools[0] ? pg_arena_printf(arena, " by %s", method->tools[0]->name) : "";
    const char *note =
        how ? pg_arena_printf(
                  arena, "made %zu run%s a side%s%s in %.1f s (seed %zu), and stopped%s because %s; the runs are in %s",
                  rounds, rounds == 1 ? "" : "s", how, s->maker.together ? ", together on one core," : "",
                  pg_seconds_now() - s->started, recorder->request->plan.seed, early ? " early" : "", why,
                  recorder->folder.shown_root)
            : NULL;
    bool ok = note && PG_PUSH(arena, notes, note);
    for (size_t i = 0; ok && i < recorder->notes.count; i++)
        ok = PG_PUSH(arena, notes, recorder->notes.items[i]);
    return ok || pg_fail_memory(recorder->err);
}

bool pg_series_end(struct pg_series *s, const char *why)
{
    struct pg_recorder *recorder = &s->maker.recorder;
    s->ended = true;
    s->why_last = s->why_last ? s->why_last : why;
    return (s->runs.stop != PG_GO_ON || look_at_runs(s, pg_series_rounds(s))) &&
           (s->alone.stop != PG_GO_ON || look_at_waiting(s, true)) &&
           pg_write_rounds(recorder->arena, &s->maker.rounds, recorder->err) &&
           pg_review_alone(recorder->arena, study_of(s), &s->out->result, recorder->err) &&
           pg_attach_call_figures(recorder, &s->maker.method.calls, &s->out->result) && add_notes(s) &&
           pg_review_resident(recorder->arena, study_of(s), &s->out->result, recorder->err);
}

static const char *why_last(const struct pg_series *s)
{
    const struct pg_round_maker *m = &s->maker;
    const struct pg_request *gate = &s->out->gate;
    size_t rounds = pg_series_rounds(s);
    if (!m->noisy && rounds >= m->recorder.request->plan.if_exact)
        return "exact metrics need no more";
    if (rounds >= s->schedule.most)
        return "that is the most allowed (--runs)";
    bool unscaled = !gate->work && gate->policy->normalize.scale == PG_SCALE_BY_NONE;
    if (unscaled && rounds >= s->schedule.least &&
        (pg_harness_of(m->runs[1].items[rounds - 1]) || pg_takes_fixed_time(&m->rounds)))
        return "more runs for a fixed time would not help";
    return NULL;
}

static bool step_runs(struct pg_series *s)
{
    bool was_together = s->maker.together;
    if (!pg_add_rounds(&s->maker, s->schedule.most - pg_series_rounds(s)))
        return false;
    if (was_together && !s->maker.together) { /* the looks at the rounds that were dropped stay spent */
        s->alpha_share *= pg_last_share(s->schedule, s->looked + 1);
        s->looked = 0;
        follow_schedule(s);
    }
    size_t rounds = pg_series_rounds(s);
    pg_tell_step(&s->maker.recorder, "round %zu of at most %zu done after %.1f s", rounds, s->schedule.most,
                 pg_seconds_now() - s->started);
    s->why_last = why_last(s);
    while (s->runs.stop == PG_GO_ON && s->looked < rounds)
        if (!look_at_runs(s, s->why_last ? rounds : s->looked + 1))
            return false;
    return s->alone.stop != PG_GO_ON || s->looked_alone || look_at_waiting(s, false);
}

static bool step_alone(struct pg_series *s)
{
    if (!pg_add_alone_round(&s->maker))
        return false;
    pg_tell_step(&s->maker.recorder, "round %zu with each side alone done after %.1f s", s->alone.steps,
                 pg_seconds_now() - s->started);
    return look_at_waiting(s, false);
}

/* While both tracks are open, they get equal time. */
static bool is_alone_next(const struct pg_series *s)
{
    return s->alone.stop == PG_GO_ON && (s->runs.stop != PG_GO_ON || s->alone.seconds < s->runs.seconds);
}

bool pg_series_step(struct pg_series *s)
{
    struct pg_track *track = is_alone_next(s) ? &s->alone : &s->runs;
    double before = pg_seconds_now();
    track->steps++;
    if (!(track == &s->alone ? step_alone(s) : step_runs(s)))
        return false;
    track->seconds += pg_seconds_now() - before;
    bool failed = s->runs.stop == PG_STOP_FAILED || s->alone.stop == PG_STOP_FAILED;
    return (!failed && (s->runs.stop == PG_GO_ON || s->alone.stop == PG_GO_ON)) ||
           pg_series_end(s, "the regression was clear");
}

double pg_series_spent(const struct pg_series *s)
{
    return s->runs.seconds + s->alone.seconds;
}

double pg_series_next_cost(const struct pg_series *s)
{
    const struct pg_track *track = is_alone_next(s) && s->alone.steps > 0 ? &s->alone : &s->runs;
    return track->steps > 0 ? track->seconds / (double)track->steps : 0;
}

double pg_series_most_cost(const struct pg_series *s)
{
    if (s->ended || s->runs.steps == 0)
        return s->ended ? 0 : INFINITY;
    double steps =
        s->runs.stop == PG_GO_ON ? ceil((double)(s->schedule.most - pg_series_rounds(s)) / (double)s->maker.lanes) : 0;
    double alone_steps = s->alone.stop == PG_GO_ON ? (double)(ALONE_SCHEDULE.most - s->alone.steps) : 0;
    return (steps + alone_steps) * s->runs.seconds / (double)s->runs.steps;
}
