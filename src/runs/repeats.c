#include "runs/repeats.h"

#include "base/bounds.h"
#include "model/builder.h"
#include "model/results.h"

#include <math.h>

/* The repeats of one benchmark in one metric. */
struct series {
    uint32_t symbol, metric;
    PG_VEC(double) values;
};

struct joining {
    struct pg_builder out;
    struct pg_arena scratch;
    PG_VEC(struct series) series;
    struct pg_idmap series_ids, failed;
};

static bool add_figure(struct joining *j, uint32_t symbol, uint32_t metric, double value)
{
    uint32_t id = pg_idmap_get(&j->series_ids, pg_pair_key(symbol, metric));
    if (id == PG_NONE) {
        id = (uint32_t)j->series.count;
        if (!PG_PUSH(&j->scratch, &j->series, (struct series){symbol, metric, {0}}) ||
            !pg_idmap_put(&j->scratch, &j->series_ids, pg_pair_key(symbol, metric), id))
            return false;
    }
    return PG_PUSH(&j->scratch, &j->series.items[id].values, value);
}

static bool add_run(struct joining *j, const struct pg_profile *run)
{
    uint32_t metrics[PG_MAX_METRICS];
    for (size_t m = 0; m < run->metric_count; m++)
        if ((metrics[m] = pg_builder_metric(&j->out, run->metrics[m])) == PG_NONE)
            return false;
    for (size_t s = 0; s < run->symbol_count; s++) {
        uint32_t symbol =
            pg_builder_symbol(&j->out, pg_str_of(run->symbols[s].name), pg_str_of(run->symbols[s].module));
        if (symbol == PG_NONE)
            return false;
        bool ok = !pg_has_failed(run, s) || pg_idmap_put(&j->scratch, &j->failed, symbol, 0);
        for (size_t m = 0; ok && m < run->metric_count; m++)
            ok = isnan(pg_result_at(run, m, s)) || add_figure(j, symbol, metrics[m], pg_result_at(run, m, s));
        if (!ok)
            return pg_fail_memory(j->out.err);
    }
    for (size_t w = 0; w < run->warning_count; w++)
        if (!pg_builder_warn(&j->out, "%s", run->warnings[w]))
            return false;
    return true;
}

static const struct pg_profile *join(struct joining *j, const struct pg_profile *const *runs, size_t count)
{
    j->out.per_function = true;
    for (size_t r = 0; r < count; r++)
        if (!add_run(j, runs[r]))
            return NULL;
    for (size_t i = 0; i < j->series.count; i++) {
        struct series *s = &j->series.items[i];
        double value = pg_sum_up_repeats(runs[0]->results, s->values.items, s->values.count);
        if (pg_idmap_get(&j->failed, s->symbol) == PG_NONE &&
            !(pg_builder_add_self(&j->out, s->symbol, s->metric, value) &&
              pg_builder_add_inclusive(&j->out, s->symbol, s->metric, value)))
            return NULL;
    }
    const struct pg_profile *joined = pg_builder_finish(&j->out, runs[0]->source, runs[0]->format);
    struct pg_profile *placed = joined ? PG_NEW(j->out.arena, struct pg_profile, 1) : NULL;
    if (placed) {
        *placed = *joined;
        placed->recorded = runs[0]->recorded;
    } else if (joined) {
        (void)pg_fail_memory(j->out.err);
    }
    return placed;
}

const struct pg_profile *pg_join_repeats(struct pg_arena *arena, const struct pg_profile *const *runs, size_t count,
                                         struct pg_error *err)
{
    struct joining j = {0};
    const struct pg_profile *run = pg_builder_init(&j.out, arena, err) ? join(&j, runs, count) : NULL;
    pg_arena_release(&j.scratch);
    return run;
}

bool pg_join_invocations(struct pg_arena *arena, struct pg_side *side, struct pg_error *err)
{
    const struct pg_profile **runs = PG_NEW(arena, const struct pg_profile *, side->run_count);
    size_t count = 0;
    if (!runs)
        return pg_fail_memory(err);
    for (size_t r = 0, end; r < side->run_count; r = end) {
        for (end = r + 1; end < side->run_count && pg_is_one_invocation(side->runs[r], side->runs[end]);)
            end++;
        runs[count] = end == r + 1 ? side->runs[r] : pg_join_repeats(arena, side->runs + r, end - r, err);
        if (!runs[count++])
            return false;
    }
    side->runs = runs;
    side->run_count = count;
    return true;
}

static bool have_same_benchmarks(const struct pg_profile *a, const struct pg_profile *b)
{
    for (size_t s = 0; s < a->symbol_count && a->symbol_count == b->symbol_count; s++)
        if (strcmp(a->symbols[s].name, b->symbols[s].name) != 0 ||
            strcmp(a->symbols[s].module, b->symbols[s].module) != 0)
            return false;
    return a->symbol_count == b->symbol_count;
}

bool pg_join_to_whole_runs(struct pg_arena *arena, struct pg_side *side, struct pg_error *err)
{
    if (!pg_join_invocations(arena, side, err))
        return false;
    bool alike = true;
    for (size_t r = 1; alike && side->runs[0]->results && r < side->run_count; r++)
        alike = have_same_benchmarks(side->runs[0], side->runs[r]);
    if (alike)
        return true;
    const struct pg_profile **whole = PG_NEW(arena, const struct pg_profile *, 1);
    if (!whole)
        return pg_fail_memory(err);
    *whole = pg_join_repeats(arena, side->runs, side->run_count, err);
    *side = (struct pg_side){side->label, whole, 1};
    return *whole != NULL;
}
