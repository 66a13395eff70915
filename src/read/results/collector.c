#include "read/results/collector.h"

#include "base/bounds.h"

#include <math.h>

struct pg_collected_benchmark {
    size_t process;       /* that it was last seen in */
    uint32_t invocations; /* in how many it was */
    bool failed;
};

/* The repeats of one benchmark, in one metric and one invocation. */
struct pg_collected_series {
    uint32_t benchmark, metric, invocation;
    PG_VEC(double) values;
};

static bool fail_too_many_runs(struct pg_collector *c)
{
    return pg_fail(c->r->err, NULL, 0, "keep fewer results in one file", "more than %zu runs", PG_MAX_RESULT_RUNS);
}

uint32_t pg_collect_benchmark(struct pg_collector *c, struct pg_str name, struct pg_str module)
{
    uint32_t id = pg_builder_symbol(c->r->out, name, module);
    if (id != c->benchmarks.count || PG_PUSH(c->r->scratch, &c->benchmarks, (struct pg_collected_benchmark){0}))
        return id;
    (void)pg_fail_memory(c->r->err);
    return PG_NONE;
}

bool pg_collect_repeat(struct pg_collector *c, uint32_t benchmark, struct pg_metric metric, double value)
{
    struct pg_arena *scratch = c->r->scratch;
    uint32_t column = benchmark == PG_NONE ? PG_NONE : pg_builder_metric(c->r->out, metric);
    if (column == PG_NONE)
        return false;
    if (!(value >= 0 && value <= PG_MAX_VALUE))
        return pg_fail(c->r->err, NULL, 0, "the file is damaged; record it again",
                       "a figure of %s is missing or out of range", c->r->out->symbols.items[benchmark].name);
    struct pg_collected_benchmark *b = &c->benchmarks.items[benchmark];
    b->invocations += b->invocations == 0 || b->process != c->process;
    b->process = c->process;
    if (b->invocations > PG_MAX_RESULT_RUNS)
        return fail_too_many_runs(c);
    uint64_t key = pg_pair_key(benchmark, b->invocations * (uint32_t)PG_MAX_METRICS + column);
    uint32_t id = pg_idmap_get(&c->series_ids, key);
    if (id == PG_NONE) {
        id = (uint32_t)c->series.count;
        if (!PG_PUSH(scratch, &c->series, (struct pg_collected_series){benchmark, column, b->invocations - 1, {0}}) ||
            !pg_idmap_put(scratch, &c->series_ids, key, id))
            return pg_fail_memory(c->r->err);
    }
    return PG_PUSH(scratch, &c->series.items[id].values, value) || pg_fail_memory(c->r->err);
}

/* One high value and the rest equally low have any mean and deviation that figures above zero can have. */
bool pg_collect_summary(struct pg_collector *c, uint32_t benchmark, struct pg_metric metric, double mean,
                        double deviation, double count)
{
    size_t runs = deviation >= 0 && count > 1 ? (size_t)fmin(count, (double)PG_MAX_REPEATS) : 1;
    double step = runs > 1 ? fmin(deviation / sqrt(count), mean) : 0;
    c->summed_up |= runs > 1;
    for (size_t i = 1; i < runs; i++)
        if (!pg_collect_repeat(c, benchmark, metric, mean - step))
            return false;
    return pg_collect_repeat(c, benchmark, metric, mean + step * (double)(runs - 1));
}

bool pg_collect_failure(struct pg_collector *c, uint32_t benchmark, struct pg_str why)
{
    if (benchmark == PG_NONE || c->benchmarks.items[benchmark].failed)
        return benchmark != PG_NONE;
    c->benchmarks.items[benchmark].failed = true;
    return pg_builder_warn(c->r->out, "%s failed%s%.*s", c->r->out->symbols.items[benchmark].name,
                           why.len > 0 ? ": " : "", PG_QUOTE(why));
}

bool pg_collect_skip(struct pg_collector *c, struct pg_str name, struct pg_str why)
{
    return pg_builder_warn(c->r->out, "%.*s was skipped%s%.*s", PG_QUOTE(name), why.len > 0 ? ": " : "", PG_QUOTE(why));
}

/* The mean of the `part`th of PG_MAX_REPEATS equal stretches. A value at a border is shared, so their mean is kept. */
static double batch_mean(const double *values, size_t count, size_t part)
{
    size_t from = part * count, to = from + count; /* in steps of which each value has PG_MAX_REPEATS */
    double sum = 0;
    for (size_t at = from, next; at < to; at = next) {
        next = (at / PG_MAX_REPEATS + 1) * PG_MAX_REPEATS;
        sum += values[at / PG_MAX_REPEATS] * (double)((next < to ? next : to) - at);
    }
    return sum / (double)count;
}

static bool add_run(struct pg_collector *c, uint32_t invocation)
{
    const struct pg_builder *first = c->r->out;
    if (c->r->runs.count == PG_MAX_RESULT_RUNS)
        return fail_too_many_runs(c);
    struct pg_builder *run = pg_reading_add_run(c->r);
    if (!run)
        return false;
    run->invocation = invocation;
    for (size_t m = 0; m < first->metrics.count; m++)
        if (pg_builder_metric(run, first->metrics.items[m]) == PG_NONE)
            return false;
    return true;
}

static bool put_figure(struct pg_builder *run, struct pg_symbol benchmark, uint32_t metric, double value)
{
    uint32_t symbol = pg_builder_symbol(run, pg_str_of(benchmark.name), pg_str_of(benchmark.module));
    return pg_builder_add_self(run, symbol, metric, value) && pg_builder_add_inclusive(run, symbol, metric, value);
}

static int by_invocation(const void *left, const void *right)
{
    const struct pg_collected_series *a = left, *b = right;
    if (a->invocation != b->invocation)
        return a->invocation < b->invocation ? -1 : 1;
    return (a->benchmark > b->benchmark) - (a->benchmark < b->benchmark);
}

/* The first run has every benchmark already, since each one's first invocation is the file's. */
static bool lay_out(struct pg_collector *c)
{
    struct pg_reading *r = c->r;
    size_t first_run = 0;
    pg_sort(c->series.items, c->series.count, sizeof *c->series.items, by_invocation);
    for (size_t s = 0, invocation = 0; s < c->series.count; s++) {
        const struct pg_collected_series *series = &c->series.items[s];
        if (c->benchmarks.items[series->benchmark].failed)
            continue;
        if (series->invocation != invocation)
            first_run = r->runs.count;
        invocation = series->invocation;
        size_t count = series->values.count;
        for (size_t i = 0; i < count && i < PG_MAX_REPEATS; i++) {
            double value =
                count > PG_MAX_REPEATS ? batch_mean(series->values.items, count, i) : series->values.items[i];
            if ((first_run + i == r->runs.count && !add_run(c, series->invocation)) ||
                !put_figure(r->runs.items[first_run + i], r->out->symbols.items[series->benchmark], series->metric,
                            value))
                return false;
        }
    }
    return true;
}

bool pg_collector_finish(struct pg_collector *c)
{
    struct pg_builder *out = c->r->out;
    c->r->in->line = 0;
    if (c->benchmarks.count == 0)
        return pg_fail(c->r->err, NULL, 0, "check the harness's filter, and that nothing was skipped",
                       "the file holds the results of no benchmark");
    out->per_function = true;
    return (out->metrics.count > 0 || pg_builder_metric(out, PG_RESULT_TIME) != PG_NONE) &&
           (!c->summed_up ||
            pg_builder_warn(out, "the file has no single repeats, so runs with their mean and variance stand in")) &&
           lay_out(c);
}
