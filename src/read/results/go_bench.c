/* The text of `go test -bench`, as in https://go.dev/design/14313-benchmark-format. */
#include "read/common/units.h"
#include "read/results/collector.h"
#include "read/results/go_line.h"

#include <math.h>

enum { HIGHER = 1, LOWER = 2, EXACT = 4 };

struct go_bench {
    struct pg_reading *r;
    struct pg_collector results;
    struct pg_strings texts; /* names, packages and units */
    struct pg_idmap marks;   /* what "Unit" lines say of a unit */
    struct pg_str package;
    struct pg_str name; /* of the benchmark whose figures are due, or empty */
    size_t broken_line; /* 0, or the line on which that name had what looked like the start of them */
    bool open, failed;  /* the process has not printed its last line; it has named something that failed */
};

static enum pg_match go_bench_probe(struct pg_str head)
{
    bool named = false, header = false;
    for (struct pg_str text; pg_str_take_line(&head, &text);) {
        struct pg_go_line line = pg_go_parse_line(text);
        named |= line.name.len > 0;
        if ((named && line.calls > 0) || (header && pg_str_starts(text, "goarch: ")) ||
            pg_str_starts(text, "--- FAIL: Benchmark"))
            return PG_MATCH_CERTAIN;
        header = pg_str_starts(text, "goos: ");
    }
    return PG_MATCH_NO;
}

/* Makes *text last, and end in a zero. */
static uint32_t keep(struct go_bench *g, struct pg_str *text)
{
    uint32_t id = pg_strings_intern(g->r->scratch, &g->texts, *text);
    if (id == PG_NONE)
        (void)pg_fail_memory(g->r->err);
    else
        *text = g->texts.list.items[id];
    return id;
}

static bool read_unit_line(struct go_bench *g, struct pg_str rest)
{
    struct pg_str unit = pg_str_take_word(&rest);
    uint32_t id = keep(g, &unit), marks = pg_idmap_get(&g->marks, id);
    marks = marks == PG_NONE ? 0 : marks;
    for (struct pg_str word; (word = pg_str_take_word(&rest)).len > 0;)
        marks |= pg_str_is(word, "better=higher")  ? HIGHER
                 : pg_str_is(word, "better=lower") ? LOWER
                 : pg_str_is(word, "assume=exact") ? EXACT
                                                   : 0U;
    return id != PG_NONE && (pg_idmap_put(g->r->scratch, &g->marks, id, marks) || pg_fail_memory(g->r->err));
}

static struct pg_metric custom_metric(const char *unit, uint32_t marks)
{
    struct pg_metric metric = {unit, unit, PG_NOISE_MEASURED, false, 0};
    if (marks == PG_NONE)
        return metric;
    if (marks & (pg_higher_is_better(&metric) ? LOWER : HIGHER))
        metric.unit = marks & HIGHER ? PG_SCORE_UNIT : "count";
    if (marks & EXACT)
        metric.noise = PG_NOISE_EXACT;
    return metric;
}

static bool add_figure(struct go_bench *g, uint32_t benchmark, double value, struct pg_str unit)
{
    struct pg_str per_call = unit;
    if (pg_str_cut_suffix(&per_call, "/op")) {
        if (pg_units_per_second(per_call) > 0)
            return pg_collect_repeat(&g->results, benchmark, PG_RESULT_TIME, value / pg_units_per_second(per_call));
        if (pg_str_is(per_call, "B"))
            return pg_collect_repeat(&g->results, benchmark, PG_METRIC_ALLOC(PG_NOISE_EXACT, 1), value);
        if (pg_str_is(per_call, "allocs"))
            return pg_collect_repeat(&g->results, benchmark, PG_RESULT_ALLOCATIONS, value);
    }
    if (!(value >= 0)) /* a benchmark may report anything, but only amounts have ratios */
        return true;
    uint32_t id = keep(g, &unit);
    return id != PG_NONE &&
           pg_collect_repeat(&g->results, benchmark, custom_metric(unit.ptr, pg_idmap_get(&g->marks, id)), value);
}

static bool add_figures(struct go_bench *g, struct pg_str figures)
{
    uint32_t benchmark = pg_collect_benchmark(&g->results, g->name, g->package);
    struct pg_str unit;
    g->name.len = g->broken_line = 0;
    for (double value; pg_go_take_figure(&figures, &value, &unit);)
        if (!add_figure(g, benchmark, value, unit))
            return false;
    return benchmark != PG_NONE;
}

static bool add_failure(struct go_bench *g, struct pg_str name)
{
    g->failed = true;
    g->name.len = g->broken_line = 0;
    return pg_collect_failure(&g->results, pg_collect_benchmark(&g->results, name, g->package), PG_STR(""));
}

/* A name alone is a heading, as with -v. */
static bool give_up_on_figures(struct go_bench *g)
{
    size_t line = g->r->in->line;
    if (g->broken_line > 0) {
        g->r->in->line = g->broken_line;
        if (!pg_reading_malformed(g->r, "the file may be cut off; record it again, or use --lenient",
                                  "%.*s has no count of calls followed by values with their units", PG_QUOTE(g->name)))
            return false;
    }
    g->r->in->line = line;
    g->name.len = g->broken_line = 0;
    return true;
}

/* A test binary ends with PASS or FAIL, and `go test` adds "ok PACKAGE" or "FAIL PACKAGE". */
static bool end_process(struct go_bench *g, bool failed, struct pg_str package)
{
    bool ok = !failed || g->failed ? give_up_on_figures(g)
                                   : add_failure(g, g->name.len > 0   ? g->name
                                                    : package.len > 0 ? package
                                                                      : PG_STR("go test"));
    g->results.process++;
    g->open = false;
    g->failed &= failed;
    return ok;
}

static bool read_other_line(struct go_bench *g, struct pg_str text)
{
    size_t report = pg_str_find(text, "--- ");
    if (report != PG_NOT_FOUND) {
        text = pg_str_from(text, report + strlen("--- "));
        struct pg_str outcome = pg_str_take_word(&text), name = pg_str_take_word(&text);
        if (pg_str_is(outcome, "FAIL:"))
            return add_failure(g, name);
        return !pg_str_is(outcome, "SKIP:") || !pg_str_starts(name, "Benchmark") ||
               pg_collect_skip(&g->results, name, PG_STR(""));
    }
    struct pg_str word = pg_str_take_word(&text), second = text;
    second = pg_str_take_word(&second);
    if (pg_str_is(word, "FAIL") || (pg_str_is(word, "PASS") && second.len == 0))
        return end_process(g, word.ptr[0] == 'F', second);
    if (pg_str_is(word, "ok") && second.len > 0 && (g->name.len == 0 || pg_str_same(second, g->package)))
        return end_process(g, false, second);
    if (pg_str_is(word, "goos:")) {
        g->results.process++;
        g->open = true;
    } else if (pg_str_is(word, "pkg:")) {
        g->package = second;
        return keep(g, &g->package) != PG_NONE;
    }
    return !pg_str_is(word, "Unit") || read_unit_line(g, text);
}

static bool read_line(struct go_bench *g, struct pg_str text)
{
    struct pg_go_line line = pg_go_parse_line(text);
    if (line.name.len > 0) {
        struct pg_str rest = line.rest;
        if (!give_up_on_figures(g) || keep(g, &line.name) == PG_NONE)
            return false;
        g->name = line.name;
        g->broken_line = pg_str_all_digits(pg_str_take_word(&rest)) ? g->r->in->line : 0;
    }
    if (line.calls == 0)
        return read_other_line(g, line.rest);
    return g->name.len == 0 || add_figures(g, line.figures);
}

static bool go_bench_read(struct pg_reading *r)
{
    struct go_bench g = {.r = r, .results.r = r, .package = PG_STR(""), .name = PG_STR("")};
    bool ends_in_figures = false;
    for (struct pg_str text; pg_reading_line(r, &text);) {
        if (!read_line(&g, text))
            return false;
        ends_in_figures = pg_str_starts(text, "Benchmark");
    }
    if (g.open && !pg_builder_warn(r->out, "the last line is not PASS or ok, so the file may be cut off"))
        return false;
    return give_up_on_figures(&g) && (g.open || !ends_in_figures || pg_reading_warn_if_unended(r)) &&
           pg_collector_finish(&g.results);
}

const struct pg_reader pg_reader_go_bench = {.name = "go-bench", .probe = go_bench_probe, .read = go_bench_read};
