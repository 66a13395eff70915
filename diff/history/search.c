/* From rows to shifts: machine speed is taken out, and alpha is shared among the distinct series. */
#include "diff/history/study.h"

#include <math.h>

static bool estimate_speed(struct pg_study *s)
{
    const struct pg_history_request *request = s->request;
    struct pg_setup setup = pg_setup_of(&s->figures, 0, PG_INDEPENDENT, request->total_spread, request->frame_spread);
    struct pg_speed speed;
    if (!pg_speed_over(s->arena, &s->figures, &setup, s->timeline.starts, s->timeline.commits, &speed))
        return false;
    s->speed_corrected = speed.corrected;
    s->factors = speed.factors;
    return true;
}

static bool correct_rows(struct pg_study *s)
{
    bool ok = true;
    for (struct pg_study_row *row = s->rows.items; ok && row < s->rows.items + s->rows.count; row++) {
        row->corrected = PG_NEW(s->arena, double, s->run_count);
        ok = row->corrected != NULL;
        for (size_t r = 0; ok && r < s->run_count; r++)
            row->corrected[r] = row->raw[r] / s->factors[r];
    }
    return ok;
}

static struct pg_series series_of(const struct pg_study *s, const struct pg_study_row *row)
{
    const struct pg_history_request *request = s->request;
    double own = request->frame_spread / 2; /* part of a frame's spread is there between runs already */
    if (row->function == PG_NONE)
        return (struct pg_series){row->raw, pg_follows_machine(&s->figures) ? request->total_spread : own,
                                  .least_ratio = request->total.ratio};
    const struct pg_study_function *function = &s->functions[row->function];
    return (struct pg_series){row->corrected,
                              pg_follows_machine(&s->figures) && !s->speed_corrected ? request->frame_spread : own,
                              .least_ratio = function->limit->ratio,
                              .least_share = function->selected ? 0 : function->limit->share, .has_peers = true};
}

/* No shift can be larger than the largest value. */
static bool could_shift(const struct pg_study *s, const struct pg_study_row *row, const struct pg_series *series)
{
    const struct pg_timeline *t = &s->timeline;
    for (size_t i = 0; isfinite(series->least_ratio) && row->size > 0 && i < t->commits; i++) {
        double sum = 0, total = fmin(t->totals[i], t->totals[i - (i > 0)]);
        for (size_t r = t->starts[i]; r < t->starts[i + 1]; r++)
            sum += series->runs[r];
        if (sum >= series->least_share * total * (double)(t->starts[i + 1] - t->starts[i]))
            return true;
    }
    return false;
}

/* A chain of single calls, or a leaf's two values, are one test. */
static bool list_series(struct pg_study *s)
{
    struct pg_idmap known = {0};
    for (struct pg_study_row *row = s->rows.items; row < s->rows.items + s->rows.count; row++) {
        struct pg_series series = series_of(s, row);
        row->series = PG_NONE;
        if (!could_shift(s, row, &series))
            continue;
        const double traits[] = {series.least_ratio, series.least_share, series.has_peers};
        uint64_t key = pg_hash(series.runs, s->run_count * sizeof *series.runs, pg_hash(traits, sizeof traits, 0));
        row->series = pg_idmap_get(&known, key);
        if (row->series != PG_NONE)
            continue;
        row->series = (uint32_t)s->series.count;
        if (!pg_idmap_put(s->arena, &known, key, row->series) || !PG_PUSH(s->arena, &s->series, series))
            return false;
    }
    return true;
}

static void share_alpha(struct pg_study *s)
{
    size_t totals = s->rows.items[0].series != PG_NONE, functions = s->series.count - totals;
    double alpha = s->timeline.untested ? 1 : s->request->alpha * s->request->alpha_share;
    double for_total = totals == 0 ? 0 : functions == 0 ? alpha : alpha * PG_TOTAL_ALPHA;
    for (size_t i = 0; i < s->series.count; i++)
        s->series.items[i].level = i < totals ? for_total : (alpha - for_total) / (double)functions;
}

static int strongest_first(const void *left, const void *right)
{
    const struct pg_shift *a = left, *b = right;
    if (a->strength != b->strength)
        return a->strength > b->strength ? -1 : 1;
    return a->series != b->series ? (a->series < b->series ? -1 : 1) : (a->to > b->to) - (a->to < b->to);
}

bool pg_study_search(struct pg_study *study)
{
    if (!estimate_speed(study) || !correct_rows(study) || !list_series(study))
        return pg_fail_memory(study->err);
    share_alpha(study);
    if (!pg_find_shifts(study->arena, &study->timeline, study->series.items, study->series.count, &study->shifts))
        return pg_fail_memory(study->err);
    pg_sort(study->shifts.items, study->shifts.count, sizeof *study->shifts.items, strongest_first);
    return true;
}

bool pg_history_last_step(const struct pg_history_request *request, size_t *side, struct pg_error *err)
{
    struct pg_arena scratch = {0};
    struct pg_study study = {.arena = &scratch, .request = request, .err = err};
    bool ok = pg_study_measure(&study) && pg_study_search(&study);
    *side = 0;
    for (size_t i = 0; ok && i < study.shifts.count; i++)
        if (!study.shifts.items[i].gradual && study.shifts.items[i].to > *side)
            *side = study.shifts.items[i].to;
    pg_arena_release(&scratch);
    return ok;
}
