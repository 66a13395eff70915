/* JMH's -rf json. The iterations of a fork share a JVM and what its compiler made, so each fork is one run. */
#include "read/common/units.h"
#include "read/json/detect.h"
#include "read/json/json.h"
#include "read/results/collector.h"

#include <math.h>

struct scores {
    double score;
    uint32_t unit;
    struct pg_json_numbers forks; /* their means */
    /* Of the fork that is being read. An item is a score, or in a histogram a score and its count. */
    struct pg_json_numbers items;
    double sum, weight;
};

struct jmh {
    struct pg_collector results;
    uint32_t benchmark, mode, value;
    const char *parameters; /* ":size=10:kind=a" */
    struct scores primary, secondary, allocated;
    struct pg_idmap modes; /* of a benchmark's first entry */
};

static bool end_fork(struct pg_json_reader *j, void *base)
{
    struct scores *s = base;
    double sum = s->sum, weight = s->weight;
    s->sum = s->weight = 0;
    return weight == 0 || PG_JSON_PUSH(j, &s->forks, sum / weight);
}

static struct scores *owner_of(void *items)
{
    return (void *)((char *)items - offsetof(struct scores, items));
}

static bool end_iterations(struct pg_json_reader *j, void *items)
{
    struct scores *s = owner_of(items);
    for (; s->items.count > 0; s->weight++)
        s->sum += s->items.items[--s->items.count];
    return end_fork(j, s);
}

static bool end_bucket(struct pg_json_reader *j, void *items)
{
    struct scores *s = owner_of(items);
    if (s->items.count != 2)
        return pg_json_damaged(j, "a histogram's entry is not a time and a count");
    s->sum += s->items.items[0] * s->items.items[1];
    s->weight += s->items.items[1];
    s->items.count = 0;
    return true;
}

static bool begin_scores(struct pg_json_reader *j, void *base)
{
    struct scores *s = base;
    (void)j;
    s->score = NAN;
    s->unit = 0;
    s->forks.count = 0;
    return true;
}

/* Without the raw data, the score is all there is. */
static bool end_scores(struct pg_json_reader *j, void *base)
{
    struct scores *s = base;
    return s->forks.count > 0 || PG_JSON_PUSH(j, &s->forks, s->score);
}

static bool end_secondary(struct pg_json_reader *j, void *base)
{
    struct jmh *m = (void *)((char *)base - offsetof(struct jmh, secondary));
    if (!pg_str_ends(pg_json_text(j, j->key), "gc.alloc.rate.norm"))
        return true;
    struct scores spare = m->allocated;
    m->allocated = m->secondary;
    m->secondary = spare;
    return end_scores(j, &m->allocated);
}

static bool end_parameter(struct pg_json_reader *j, void *base)
{
    struct jmh *m = base;
    m->parameters = pg_arena_printf(j->r->scratch, "%s:%s=%s", m->parameters, pg_json_text(j, j->key).ptr,
                                    pg_json_text(j, m->value).ptr);
    return m->parameters || pg_fail_memory(j->r->err);
}

static bool begin_entry(struct pg_json_reader *j, void *base)
{
    struct jmh *m = base;
    (void)j;
    m->parameters = "";
    m->mode = 0;
    m->allocated.forks.count = 0;
    return true;
}

/* A benchmark that was run in several modes has the mode in its name, from the second on. */
static uint32_t find_benchmark(struct pg_json_reader *j, struct jmh *m)
{
    const char *name = pg_arena_printf(j->r->scratch, "%s%s", pg_json_text(j, m->benchmark).ptr, m->parameters);
    uint32_t id = name ? pg_collect_benchmark(&m->results, pg_str_of(name), PG_STR("")) : PG_NONE;
    uint32_t first = pg_idmap_get(&m->modes, id);
    if (id != PG_NONE && first != PG_NONE && first != m->mode) {
        name = pg_arena_printf(j->r->scratch, "%s:%s", name, pg_json_text(j, m->mode).ptr);
        id = name ? pg_collect_benchmark(&m->results, pg_str_of(name), PG_STR("")) : PG_NONE;
    }
    if (name && (id == PG_NONE || pg_idmap_put(j->r->scratch, &m->modes, id, m->mode)))
        return id;
    (void)pg_fail_memory(j->r->err);
    return PG_NONE;
}

static double per_second(struct pg_str unit)
{
    static const struct {
        const char *name;
        double seconds;
    } longer[] = {{"min", 60}, {"hr", 3600}, {"day", 86400}};
    for (size_t i = 0; i < PG_COUNT(longer); i++)
        if (pg_str_is(unit, longer[i].name))
            return 1 / longer[i].seconds;
    return pg_units_per_second(unit);
}

/* Throughput is also given as the time for one operation, so that all modes have a metric in common. */
static bool add_fork(struct jmh *m, uint32_t benchmark, double score, bool is_rate, double units)
{
    static const struct pg_metric throughput = {"ops/s", "ops/s", PG_NOISE_MEASURED, false, 0};
    if (!(score > 0))
        return pg_collect_failure(&m->results, benchmark, PG_STR("it has no score"));
    return pg_collect_repeat(&m->results, benchmark, PG_RESULT_TIME, (is_rate ? 1 / score : score) / units) &&
           (!is_rate || pg_collect_repeat(&m->results, benchmark, throughput, score * units));
}

static bool end_entry(struct pg_json_reader *j, void *base)
{
    struct jmh *m = base;
    struct pg_str unit = pg_json_text(j, m->primary.unit);
    bool is_rate = pg_str_cut_prefix(&unit, "ops/");
    double units = is_rate || pg_str_cut_suffix(&unit, "/op") ? per_second(unit) : 0;
    if (units == 0)
        return pg_json_damaged(j, "\"%s\" is no unit of a score", pg_json_text(j, m->primary.unit).ptr);
    uint32_t benchmark = find_benchmark(j, m);
    for (size_t i = 0; i < m->primary.forks.count; i++)
        if (!add_fork(m, benchmark, m->primary.forks.items[i], is_rate, units))
            return false;
    for (size_t i = 0; i < m->allocated.forks.count; i++)
        if (m->allocated.forks.items[i] >= 0 &&
            !pg_collect_repeat(&m->results, benchmark, PG_METRIC_ALLOC(PG_NOISE_EXACT, 1), m->allocated.forks.items[i]))
            return false;
    return true;
}

#define INTO(member) PG_JSON_INTO(struct scores, member)
static const struct pg_json_field scores[] = {
    {"score", INTO(score), .loose = true},
    {"scoreUnit", INTO(unit)},
    {"rawData", PG_JSON_ARRAY_OF({NULL, INTO(items), .loose = true, .end = end_iterations})},
    {"rawDataHistogram",
     PG_JSON_ARRAY_OF({PG_JSON_ARRAY_OF({PG_JSON_ARRAY_OF({NULL, INTO(items), .end = end_bucket})}), .end = end_fork})},
    {0}};
#undef INTO

#define INTO(member) PG_JSON_INTO(struct jmh, member)
#define SCORES(member) \
    .kind = PG_JSON_OBJECT, .at = offsetof(struct jmh, member), .inside = scores, .begin = begin_scores
static const struct pg_json_field entry[] = {
    {"benchmark", INTO(benchmark), .required = true},
    {"mode", INTO(mode)},
    {"params", PG_JSON_OBJECT_OF({NULL, INTO(value), .end = end_parameter})},
    {"primaryMetric", SCORES(primary), .end = end_scores, .required = true},
    {"secondaryMetrics", PG_JSON_OBJECT_OF({NULL, SCORES(secondary), .end = end_secondary})},
    {0}};
static const struct pg_json_field document[] = {{PG_JSON_LIST_OF(entry, .begin = begin_entry, .end = end_entry)}, {0}};

static enum pg_match jmh_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_JMH ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool jmh_read(struct pg_reading *r)
{
    struct jmh m = {.results.r = r};
    struct pg_json_reader j = {.r = r};
    return pg_json_parse(&j, r->in, document, &m) && pg_collector_finish(&m.results);
}

const struct pg_reader pg_reader_jmh = {.name = "jmh", .probe = jmh_probe, .read = jmh_read};
