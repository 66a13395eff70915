/* Google Benchmark's JSON. A benchmark's repetitions come first, if they were kept, and then its aggregates. */
#include "base/output.h"
#include "read/common/units.h"
#include "read/json/detect.h"
#include "read/json/json.h"
#include "read/results/collector.h"

#include <math.h>

struct figure {
    uint32_t key;
    double value;
};

struct google {
    struct pg_collector results;
    uint32_t name, run_name, run_type, aggregate, time_unit, error, skip, text;
    double repetitions, number;
    PG_VEC(struct figure) figures; /* of the entry */

    struct pg_idmap repeated; /* the benchmarks that have repetitions in the file */
    /* The means of a benchmark that has none, until its deviations come. */
    uint32_t summed_up;
    double summed_up_count;
    PG_VEC(struct figure) means;
    PG_VEC(double) deviations;
};

static bool is_time(struct pg_str key)
{
    return pg_str_is(key, "real_time") || pg_str_is(key, "cpu_time");
}

/* A counter does not say whether it is a rate, unless by its name. */
static struct pg_metric metric_for(struct pg_str key)
{
    struct pg_metric metric = {key.ptr, key.ptr, PG_NOISE_MEASURED, false, 0};
    if (is_time(key))
        return pg_str_is(key, "real_time") ? PG_RESULT_TIME : PG_RESULT_CPU_TIME;
    if (pg_str_is(key, "allocs_per_iter"))
        return PG_RESULT_ALLOCATIONS;
    if (pg_str_ends(key, "_per_second"))
        metric.unit = pg_str_starts(key, "bytes") ? "bytes/s" : "items/s";
    else if (!pg_higher_is_better(&metric))
        metric.unit = pg_str_contains(key, "bytes") ? "bytes" : "count";
    return metric;
}

static bool add_summary(struct pg_json_reader *j, struct google *g)
{
    for (size_t i = 0; i < g->means.count; i++)
        if (!pg_collect_summary(&g->results, g->summed_up, metric_for(pg_json_text(j, g->means.items[i].key)),
                                g->means.items[i].value, g->deviations.items[i], g->summed_up_count))
            return false;
    g->means.count = g->deviations.count = 0;
    return true;
}

static bool add_aggregate(struct pg_json_reader *j, struct google *g, uint32_t benchmark, struct pg_str kind)
{
    if (pg_str_is(kind, "mean")) {
        if (!add_summary(j, g))
            return false;
        g->summed_up = benchmark;
        g->summed_up_count = g->repetitions;
        for (size_t i = 0; i < g->figures.count; i++)
            if (!PG_JSON_PUSH(j, &g->means, g->figures.items[i]) || !PG_JSON_PUSH(j, &g->deviations, NAN))
                return false;
    }
    for (size_t i = 0; pg_str_is(kind, "stddev") && benchmark == g->summed_up && i < g->figures.count; i++)
        if (i < g->means.count && g->means.items[i].key == g->figures.items[i].key)
            g->deviations.items[i] = g->figures.items[i].value;
    return true;
}

/* Returns the kind of aggregate, or "". Before version 1.5 only the end of the name told. */
static struct pg_str split_name(const struct pg_json_reader *j, const struct google *g, struct pg_str *name)
{
    static const char *const suffixes[] = {"_mean", "_median", "_stddev", "_BigO", "_RMS"};
    *name = pg_json_text(j, g->run_name ? g->run_name : g->name);
    for (size_t i = 0; !g->run_type && i < PG_COUNT(suffixes); i++)
        if (pg_str_cut_suffix(name, suffixes[i]))
            return pg_str_of(suffixes[i] + 1);
    return pg_json_text(j, g->aggregate);
}

static bool convert_times(struct pg_json_reader *j, struct google *g)
{
    struct pg_str unit = g->time_unit ? pg_json_text(j, g->time_unit) : PG_STR("ns");
    double per_second = pg_units_per_second(unit);
    if (per_second == 0)
        return pg_json_damaged(j, "\"%.*s\" is no unit of time", PG_QUOTE(unit));
    for (size_t i = 0; i < g->figures.count; i++)
        if (is_time(pg_json_text(j, g->figures.items[i].key)))
            g->figures.items[i].value /= per_second;
    return true;
}

static bool begin_entry(struct pg_json_reader *j, void *base)
{
    struct google *g = base;
    (void)j;
    g->run_name = g->run_type = g->aggregate = g->time_unit = 0;
    g->error = g->skip = PG_NONE;
    g->repetitions = NAN;
    g->figures.count = 0;
    return true;
}

static bool end_figure(struct pg_json_reader *j, void *base)
{
    struct google *g = base;
    return g->number < 0 || PG_JSON_PUSH(j, &g->figures, (struct figure){j->key, g->number});
}

static bool end_entry(struct pg_json_reader *j, void *base)
{
    struct google *g = base;
    struct pg_str name, aggregate = split_name(j, g, &name);
    if (g->skip != PG_NONE)
        return pg_collect_skip(&g->results, name, pg_json_text(j, g->skip));
    if (aggregate.len > 0 && !pg_str_is(aggregate, "mean") && !pg_str_is(aggregate, "stddev"))
        return true;
    uint32_t benchmark = pg_collect_benchmark(&g->results, name, PG_STR(""));
    if (benchmark == PG_NONE || !convert_times(j, g))
        return false;
    if (g->error != PG_NONE)
        return pg_collect_failure(&g->results, benchmark, pg_json_text(j, g->error));
    if (aggregate.len > 0)
        return pg_idmap_get(&g->repeated, benchmark) != PG_NONE || add_aggregate(j, g, benchmark, aggregate);
    for (size_t i = 0; i < g->figures.count; i++)
        if (!pg_collect_repeat(&g->results, benchmark, metric_for(pg_json_text(j, g->figures.items[i].key)),
                               g->figures.items[i].value))
            return false;
    return pg_idmap_put(j->r->scratch, &g->repeated, benchmark, 0) || pg_fail_memory(j->r->err);
}

#define INTO(member) PG_JSON_INTO(struct google, member)
static const struct pg_json_field entry[] = {{"name", INTO(name), .required = true},
                                             {"run_name", INTO(run_name)},
                                             {"run_type", INTO(run_type)},
                                             {"aggregate_name", INTO(aggregate)},
                                             {"time_unit", INTO(time_unit)},
                                             {"error_message", INTO(error)},
                                             {"skip_message", INTO(skip)},
                                             {"repetitions", INTO(repetitions)},
                                             {"label", INTO(text)},
                                             {"family_index", INTO(number)},
                                             {"per_family_instance_index", INTO(number)},
                                             {"repetition_index", INTO(number)},
                                             {"threads", INTO(number)},
                                             {"iterations", INTO(number)},
                                             {NULL, INTO(number), .loose = true, .end = end_figure},
                                             {0}};
static const struct pg_json_field document[] = {
    {PG_JSON_OBJECT_OF(
        {"benchmarks", PG_JSON_LIST_OF(entry, .begin = begin_entry, .end = end_entry), .required = true})},
    {0}};

/* The library writes NaN and Infinity, which JSON lacks: for the variation of any counter that stays 0. */
static bool mend_numbers(struct pg_reading *r, struct pg_str *text)
{
    struct pg_output out;
    size_t done = 0;
    bool quoted = false;
    pg_output_to_memory(&out, r->scratch);
    for (size_t at = 0; at < text->len; at++) {
        struct pg_str rest = pg_str_from(*text, at);
        if (quoted || rest.ptr[0] == '"') {
            quoted ^= rest.ptr[0] == '"';
            at += rest.ptr[0] == '\\';
            continue;
        }
        pg_str_cut_prefix(&rest, "-");
        if (!pg_str_cut_prefix(&rest, "NaN") && !pg_str_cut_prefix(&rest, "Infinity"))
            continue;
        pg_put(&out, pg_str_slice(*text, done, at));
        pg_puts(&out, "null");
        done = text->len - rest.len;
        at = done - 1;
    }
    pg_put(&out, pg_str_from(*text, done));
    return pg_output_text(&out, text) || pg_fail_memory(r->err);
}

static enum pg_match google_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_GOOGLE_BENCHMARK ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool google_read(struct pg_reading *r)
{
    struct google g = {.results.r = r};
    struct pg_json_reader j = {.r = r};
    struct pg_str text;
    if (!pg_reading_all(r, &text) || !mend_numbers(r, &text))
        return false;
    struct pg_input *in = pg_input_open_memory(r->scratch, text, r->in->name, r->err);
    bool ok = in && pg_json_parse(&j, in, document, &g);
    pg_input_close(in);
    return ok && add_summary(&j, &g) && pg_collector_finish(&g.results);
}

const struct pg_reader pg_reader_google_benchmark = {
    .name = "google-benchmark", .probe = google_probe, .read = google_read};
