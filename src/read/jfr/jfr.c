/* Java Flight Recorder's files, from the JDK and from async-profiler: which events make which metric. */
#include "read/jfr/events.h"
#include "read/jfr/stacks.h"

/* In the order in which they serve as the default. */
enum metric {
    TIME,
    SAMPLES,
    CPU_TIME,
    WALL_TIME,
    ALLOC_BYTES,
    IN_USE,
    MALLOC_BYTES,
    DELAY,
    CONTENTIONS,
    NATIVE_SAMPLES,
    METRICS,
};

/* One way in which a source's events count. */
struct flow {
    enum pg_jfr_source source;
    enum metric metric;
    double factor; /* for their weight; 0 to count them instead */
};

struct flows {
    struct flow items[2 * PG_JFR_SOURCES];
    size_t count;
};

struct jfr {
    struct pg_reading *r;
    struct pg_jfr_settings settings;
    uint32_t ids[METRICS]; /* the builder's, plus 1; 0 until it is declared */
    struct {
        double total, squares, truncated;
    } sums[METRICS];
};

static struct pg_metric describe(enum metric metric)
{
    const struct pg_metric metrics[METRICS] = {
        [TIME] = PG_METRIC_TIME(PG_NOISE_SAMPLED, 0),
        [SAMPLES] = PG_METRIC_SAMPLES(1),
        [CPU_TIME] = {"cpu_time", "seconds", PG_NOISE_SAMPLED, true, 0},
        [WALL_TIME] = {"wall_time", "seconds", PG_NOISE_SAMPLED, true, 0},
        [ALLOC_BYTES] = PG_METRIC_ALLOC(PG_NOISE_SAMPLED, 0),
        [IN_USE] = PG_METRIC_IN_USE,
        [MALLOC_BYTES] = {"malloc_bytes", "bytes", PG_NOISE_SAMPLED, false, 0},
        [DELAY] = {"delay", "seconds", PG_NOISE_SAMPLED, true, 0},
        [CONTENTIONS] = {"contentions", "count", PG_NOISE_SAMPLED, false, 1},
        [NATIVE_SAMPLES] = {"native_samples", "samples", PG_NOISE_SAMPLED, true, 1},
    };
    return metrics[metric];
}

/* The JDK samples a thread in a native method even while it blocks, and does not say which it did. Such samples are
 * time only outside the JDK's own I/O and methods that are named for waiting. */
static bool waits(const char *method)
{
    static const char *const packages[] = {"sun.nio.", "java.net.", "java.io.", "sun.awt.", "jdk.internal.", "["};
    static const char *const verbs[] = {"wait", "Wait", "poll", "Poll", "accept", "select", "sleep", "park"};
    struct pg_str name = pg_str_of(method), last = pg_str_from(name, pg_str_find_last(name, '.') + 1);
    bool found = false;
    for (size_t i = 0; i < PG_COUNT(packages); i++)
        found |= pg_str_starts(name, packages[i]);
    for (size_t i = 0; i < PG_COUNT(verbs); i++)
        found |= pg_str_contains(last, verbs[i]);
    return found;
}

static void add_flow(struct flows *flows, const struct pg_jfr_settings *s, struct flow flow)
{
    if (s->active[flow.source])
        flows->items[flows->count++] = flow;
}

/* Several sources may measure the same thing, and must not be added up. */
static struct flows choose_flows(const struct pg_jfr_settings *s, const struct pg_jfr_events *events)
{
    struct flows flows = {0};
    enum pg_jfr_source clock = s->active[PG_JFR_EXECUTION]  ? PG_JFR_EXECUTION
                               : s->active[PG_JFR_CPU_TIME] ? PG_JFR_CPU_TIME
                                                            : PG_JFR_WALL;
    if (s->period[PG_JFR_EXECUTION] > 0) {
        add_flow(&flows, s, (struct flow){PG_JFR_EXECUTION, TIME, s->period[PG_JFR_EXECUTION]});
        if (clock == PG_JFR_EXECUTION && s->period[PG_JFR_NATIVE] > 0)
            add_flow(&flows, s, (struct flow){PG_JFR_NATIVE, TIME, s->period[PG_JFR_NATIVE]});
    }
    add_flow(&flows, s, (struct flow){PG_JFR_CPU_TIME, clock == PG_JFR_CPU_TIME ? TIME : CPU_TIME, 1});
    if (s->period[PG_JFR_WALL] > 0)
        add_flow(&flows, s,
                 (struct flow){PG_JFR_WALL, clock == PG_JFR_WALL ? TIME : WALL_TIME, s->period[PG_JFR_WALL]});
    add_flow(&flows, s, (struct flow){clock, SAMPLES, 0});
    add_flow(&flows, s, (struct flow){PG_JFR_NATIVE, NATIVE_SAMPLES, 0});
    bool by_buffers = events->counts[PG_JFR_TLAB] > 0 || !s->active[PG_JFR_ALLOCATION];
    add_flow(&flows, s, (struct flow){by_buffers ? PG_JFR_TLAB : PG_JFR_ALLOCATION, ALLOC_BYTES, 1});
    add_flow(&flows, s, (struct flow){PG_JFR_LIVE, IN_USE, 1});
    add_flow(&flows, s, (struct flow){PG_JFR_MALLOC, MALLOC_BYTES, 1});
    add_flow(&flows, s, (struct flow){PG_JFR_LOCK, DELAY, 1});
    add_flow(&flows, s, (struct flow){PG_JFR_LOCK, CONTENTIONS, 0});
    return flows;
}

static bool counts(const struct jfr *j, struct flow flow, const struct pg_jfr_tally *tally, struct pg_jfr_stack stack)
{
    return flow.source == tally->source &&
           !(flow.source == PG_JFR_NATIVE && flow.metric == TIME && waits(j->r->out->symbols.items[stack.leaf].name));
}

/* Where the CPU time of the sampled threads is known, their samples share it. */
static bool fit_to_cpu(const struct jfr *j, struct pg_jfr_stacks *stacks, const struct pg_jfr_events *events,
                       struct flows *flows)
{
    double seconds = 0;
    for (const struct flow *flow = flows->items; flow < flows->items + flows->count; flow++) {
        for (size_t t = 0; flow->metric == TIME && t < events->tallies.count; t++) {
            const struct pg_jfr_tally *tally = &events->tallies.items[t];
            struct pg_jfr_stack stack = {0};
            if (tally->source == PG_JFR_NATIVE && !pg_jfr_enter_stack(stacks, tally->stack, &stack))
                return false;
            seconds += counts(j, *flow, tally, stack) ? tally->sum.weight * flow->factor : 0;
        }
    }
    for (size_t f = 0; seconds > 0 && f < flows->count; f++)
        if (flows->items[f].metric == TIME)
            flows->items[f].factor *= events->sampled_cpu / seconds;
    return true;
}

static bool add_cost(struct jfr *j, struct flow flow, struct pg_jfr_sum sum, struct pg_jfr_stack stack)
{
    double value = flow.factor > 0 ? sum.weight * flow.factor : sum.count;
    j->sums[flow.metric].total += value;
    j->sums[flow.metric].squares += flow.factor > 0 ? sum.squares * flow.factor * flow.factor : sum.count;
    j->sums[flow.metric].truncated += stack.truncated ? value : 0;
    uint32_t id = j->ids[flow.metric] - 1;
    return pg_builder_add(j->r->out, stack.node, id, value) && pg_builder_add_to_sites(j->r->out, id, value);
}

static bool add_chunk(struct jfr *j, struct pg_jfr_chunk *chunk)
{
    struct pg_jfr_events events;
    if (!pg_jfr_read_chunk(chunk) || !pg_jfr_read_events(chunk, &j->settings, &events))
        return false;
    struct flows flows = choose_flows(&j->settings, &events);
    for (const struct flow *flow = flows.items; flow < flows.items + flows.count; flow++)
        if ((j->ids[flow->metric] = pg_builder_metric(j->r->out, describe(flow->metric)) + 1) == 0)
            return false;
    struct pg_jfr_stacks stacks = pg_jfr_stacks_of(chunk);
    if (events.sampled_cpu > 0 && !fit_to_cpu(j, &stacks, &events, &flows))
        return false;
    const struct pg_jfr_tally *tallies = events.tallies.items;
    for (uint32_t first = 0; first < events.tallies.count; first++) {
        struct pg_jfr_stack stack;
        if (!tallies[first].first)
            continue;
        if (!pg_jfr_enter_stack(&stacks, tallies[first].stack, &stack))
            return false;
        for (uint32_t t = first; t != PG_NONE; t = tallies[t].next)
            for (const struct flow *flow = flows.items; flow < flows.items + flows.count; flow++)
                if (counts(j, *flow, &tallies[t], stack) && !add_cost(j, *flow, tallies[t].sum, stack))
                    return false;
    }
    return !chunk->arena->failed || pg_fail_memory(j->r->err);
}

static bool finish(struct jfr *j)
{
    static const double NOTABLE_SHARE = 0.01;
    struct pg_builder *b = j->r->out;
    enum metric chosen = METRICS;
    for (enum metric m = 0; m < METRICS; m++) {
        if (j->ids[m] == 0)
            continue;
        /* Weights differ widely, and the heavy ones make the noise, so their mean is taken by weight. */
        if (j->sums[m].total > 0)
            b->metrics.items[j->ids[m] - 1].quantum = j->sums[m].squares / j->sums[m].total;
        if (chosen == METRICS || (chosen > SAMPLES && j->sums[chosen].total == 0 && j->sums[m].total > 0))
            chosen = m;
    }
    if (chosen == METRICS)
        return pg_reading_fail(j->r, "record with settings=profile",
                               "the recording has no samples of execution, allocation or locks");
    b->default_metric = j->ids[chosen] - 1;
    return j->sums[chosen].truncated <= NOTABLE_SHARE * j->sums[chosen].total ||
           pg_builder_warn(b,
                           "%.0f%% of the cost has stacks that were too deep, and stands under [truncated]; record "
                           "with -XX:FlightRecorderOptions=stackdepth=2048",
                           100 * j->sums[chosen].truncated / j->sums[chosen].total);
}

static bool jfr_read(struct pg_reading *r)
{
    struct jfr j = {.r = r};
    for (size_t number = 1; pg_input_window(r->in).len > 0; number++) {
        struct pg_arena arena = {.quota = r->scratch->quota};
        struct pg_jfr_chunk chunk = {.r = r, .arena = &arena, .number = number};
        bool ok = add_chunk(&j, &chunk);
        pg_arena_release(&arena);
        if (!ok || !pg_input_fill(r->in, 1, r->err))
            return false;
        if (chunk.unfinished) { /* what follows was written after the last flush, and lacks its constants */
            r->out->incomplete = true;
            return pg_builder_warn(r->out, "the JVM had not finished this recording") && finish(&j);
        }
    }
    return finish(&j);
}

static enum pg_match jfr_probe(struct pg_str head)
{
    return pg_jfr_has_magic(head) ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

const struct pg_reader pg_reader_jfr = {.name = "jfr", .binary = true, .probe = jfr_probe, .read = jfr_read};
