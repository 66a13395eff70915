#include "record/record.h"

#include "base/instant.h"
#include "record/series.h"

#include <math.h>

struct recording {
    const struct pg_record_request *request;
    struct pg_series *series;
    double started;
};

static double budget_left(const struct recording *r)
{
    return r->request->plan.budget - (pg_seconds_now() - r->started);
}

static double seconds_left(const struct recording *r)
{
    double most = 0;
    for (size_t b = 0; b < r->request->benchmark_count; b++)
        most += pg_series_most_cost(&r->series[b]);
    return isinf(most) ? most : fmax(fmin(most, budget_left(r)), 0);
}

/* A benchmark drops out when its verdict is clear, and those still in doubt get equal time. NULL if no step fits. */
static struct pg_series *choose_next(const struct recording *r)
{
    struct pg_series *next = NULL;
    for (struct pg_series *s = r->series; s < r->series + r->request->benchmark_count; s++) {
        bool due = pg_series_rounds(s) < r->request->plan.despite_time || pg_series_next_cost(s) <= budget_left(r);
        if (!s->ended && due && (!next || pg_series_spent(s) < pg_series_spent(next)))
            next = s;
    }
    return next;
}

static bool prepare(const struct recording *r, size_t b, struct pg_recorder recorder)
{
    const struct pg_record_request *request = r->request;
    struct pg_series *s = &r->series[b];
    recorder.benchmark = &request->benchmarks[b];
    if (request->benchmark_count > 1 && !pg_run_folder_divide(recorder.arena, request->folder, recorder.benchmark->name,
                                                              &recorder.folder, recorder.err))
        return false;
    *s = (struct pg_series){.maker = {.recorder = recorder, .random = {request->plan.seed + b}},
                            .out = &recorder.recording->benchmarks[b]};
    s->out->gate = request->gate;
    s->out->gate.edited = &recorder.benchmark->edited;
    s->out->gate.alpha_share =
        (request->gate.alpha_share > 0 ? request->gate.alpha_share : 1) / (double)request->benchmark_count;
    pg_tell_step(&recorder, "recording into %s", recorder.folder.root);
    return pg_write_edited(recorder.arena, recorder.folder.rounds, s->out->gate.edited, recorder.err) &&
           pg_prepare_rounds(&s->maker);
}

bool pg_record(struct pg_arena *arena, const struct pg_record_request *request, struct pg_recording *recording,
               struct pg_error *err)
{
    size_t count = request->benchmark_count;
    struct recording r = {request, PG_NEW(arena, struct pg_series, count), 0};
    struct pg_recorder recorder = {
        arena, err, request, recording, .folder = *request->folder, .seconds_left = INFINITY};
    *recording = (struct pg_recording){.benchmarks = PG_NEW(arena, struct pg_recorded, count)};
    if (!recording->benchmarks || !r.series)
        return pg_fail_memory(err);
    if (count > 1)
        pg_run_folder_give_up(request->folder); /* each benchmark has its own base and head */
    for (size_t b = 0; b < count; b++)
        if (!prepare(&r, b, recorder))
            return false;
    r.started = pg_seconds_now(); /* builds are not in the budget */
    for (size_t b = 0; b < count; b++) {
        r.series[b].started = r.started;
        if (!pg_series_start(&r.series[b]))
            return false;
    }
    for (struct pg_series *next; (next = choose_next(&r)) != NULL;) {
        next->maker.recorder.seconds_left = seconds_left(&r);
        if (!pg_series_step(next))
            return false;
    }
    for (size_t b = 0; b < count; b++)
        if (!r.series[b].ended &&
            !pg_series_end(&r.series[b], "another round would overrun the time budget (--budget)"))
            return false;
    return true;
}
