/* pytest-benchmark's --benchmark-json, and what --benchmark-save keeps, which by default lacks the single rounds.
 * Times are in seconds for one call. A test that failed or was skipped is not in the file. */
#include "read/json/detect.h"
#include "read/json/json.h"
#include "read/results/collector.h"

#include <math.h>

struct pytest {
    struct pg_collector results;
    uint32_t name, full_name;
    double mean, stddev, rounds;
    struct pg_json_numbers data;
};

static bool begin_entry(struct pg_json_reader *j, void *base)
{
    struct pytest *p = base;
    (void)j;
    p->full_name = 0;
    p->mean = p->stddev = p->rounds = NAN;
    p->data.count = 0;
    return true;
}

/* "tests/test_cart.py::TestCart::test_sum[10]" */
static bool end_entry(struct pg_json_reader *j, void *base)
{
    struct pytest *p = base;
    struct pg_str name = pg_json_text(j, p->full_name ? p->full_name : p->name), file = PG_STR("");
    size_t end = pg_str_find(name, "::");
    if (end != PG_NOT_FOUND) {
        file = pg_str_slice(name, 0, end);
        name = pg_str_from(name, end + strlen("::"));
    }
    uint32_t benchmark = pg_collect_benchmark(&p->results, name, file);
    for (size_t i = 0; i < p->data.count; i++)
        if (!pg_collect_repeat(&p->results, benchmark, PG_RESULT_TIME, p->data.items[i]))
            return false;
    return p->data.count > 0 ||
           pg_collect_summary(&p->results, benchmark, PG_RESULT_TIME, p->mean, p->stddev, p->rounds);
}

#define INTO(member) PG_JSON_INTO(struct pytest, member)
static const struct pg_json_field entry[] = {
    {"name", INTO(name), .required = true},
    {"fullname", INTO(full_name)},
    {"stats",
     PG_JSON_OBJECT_OF({"mean", INTO(mean)}, {"stddev", INTO(stddev)}, {"rounds", INTO(rounds)}, {"data", INTO(data)}),
     .required = true},
    {0}};
static const struct pg_json_field document[] = {
    {PG_JSON_OBJECT_OF(
        {"benchmarks", PG_JSON_LIST_OF(entry, .begin = begin_entry, .end = end_entry), .required = true})},
    {0}};

static enum pg_match pytest_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_PYTEST_BENCHMARK ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool pytest_read(struct pg_reading *r)
{
    struct pytest p = {.results.r = r};
    struct pg_json_reader j = {.r = r};
    return pg_json_parse(&j, r->in, document, &p) && pg_collector_finish(&p.results);
}

const struct pg_reader pg_reader_pytest_benchmark = {
    .name = "pytest-benchmark", .probe = pytest_probe, .read = pytest_read};
