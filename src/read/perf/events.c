#include "read/perf/events.h"

#include "model/metric_names.h"
#include "read/common/units.h"

enum { LONGEST_EVENT = 1024 };

static bool is_clock(struct pg_str name)
{
    return pg_is_one_of(name, "cpu-clock task-clock");
}

static bool is_clocked(struct pg_str name)
{
    return name.len == 0 || is_clock(name) || pg_str_contains(name, "cycles") || pg_str_contains(name, "clk_unhalted");
}

/* The metric goes by the event's full spelling until the end. */
static bool declare(struct pg_perf_events *events, struct pg_perf_event *event, struct pg_str spelling, bool has_period)
{
    *event = (struct pg_perf_event){.name = pg_perf_event_name(spelling), .metric = PG_NONE, .has_period = has_period};
    event->is_time = has_period && is_clock(event->name);
    if (spelling.len == 0)
        return true;
    struct pg_metric metric = {spelling.ptr, event->is_time ? "seconds" : "count", PG_NOISE_SAMPLED,
                               is_clocked(event->name), 0};
    event->metric = pg_builder_metric(events->r->out, metric);
    return event->metric != PG_NONE;
}

struct pg_perf_event *pg_perf_event_for(struct pg_perf_events *events, const struct pg_perf_header *header)
{
    struct pg_reading *r = events->r;
    struct pg_str spelling = header->event;
    pg_cut_kind_of_core(&spelling);
    size_t known = events->spellings.list.count;
    uint32_t id = pg_strings_intern(r->scratch, &events->spellings, spelling);
    if (id < known)
        return &events->items[id];
    if (id == PG_NONE)
        (void)pg_fail_memory(r->err);
    else if (id + 1 == PG_MAX_METRICS)
        (void)pg_reading_fail(r, "record fewer events", "more than %zu events", PG_MAX_METRICS - 1);
    else if (spelling.len > LONGEST_EVENT || memchr(spelling.ptr, '\0', spelling.len))
        (void)pg_reading_fail(r, "run `perf script` again", "\"%.*s\" is no event", PG_QUOTE(spelling));
    else if (declare(events, &events->items[id], events->spellings.list.items[id], header->has_period))
        return &events->items[id];
    return NULL;
}

/* Counts the sample in the event's total, and gives what it is worth. */
static double weigh(struct pg_perf_event *event, uint64_t period)
{
    double weight = !event->has_period ? 1 : event->is_time ? (double)period / 1e9 : (double)period;
    event->total.samples++;
    event->total.weight += weight;
    return weight;
}

bool pg_perf_add_stack(struct pg_perf_events *events, struct pg_perf_event *event, uint32_t node, uint64_t period)
{
    if (node == PG_NONE)
        return false;
    if (!PG_RESERVE(events->r->scratch, &event->counts, (size_t)node + 1))
        return pg_fail_memory(events->r->err);
    while (event->counts.count <= node)
        event->counts.items[event->counts.count++] = 0;
    event->counts.items[node]++;
    double weight = weigh(event, period);
    return event->metric == PG_NONE || (pg_builder_add(events->r->out, node, event->metric, weight) &&
                                        pg_builder_add_to_sites(events->r->out, event->metric, weight));
}

bool pg_perf_add_flat(struct pg_perf_events *events, struct pg_perf_event *event, uint32_t symbol, uint64_t period)
{
    if (symbol == PG_NONE)
        return false;
    while (event->flat.count <= symbol)
        if (!PG_PUSH(events->r->scratch, &event->flat, (struct pg_perf_tally){0}))
            return pg_fail_memory(events->r->err);
    event->flat.items[symbol].samples++;
    double weight = weigh(event, period);
    event->flat.items[symbol].weight += weight;
    return event->metric == PG_NONE || pg_builder_add_to_sites(events->r->out, event->metric, weight);
}

/* Does not depend on which event was seen first, since that changes from run to run. */
static const struct pg_perf_event *main_event(const struct pg_perf_events *events)
{
    size_t best = 0;
    for (size_t i = 1; i < events->spellings.list.count; i++) {
        const struct pg_perf_event *a = &events->items[i], *b = &events->items[best];
        int lead = 2 * (a->is_time - b->is_time) + is_clocked(a->name) - is_clocked(b->name);
        const struct pg_str *spellings = events->spellings.list.items;
        int order = strcmp(spellings[i].ptr, spellings[best].ptr);
        if (lead == 0 && pg_str_same(a->name, b->name)) /* cycles:u before cycles:k */
            order = -order;
        if (lead > 0 || (lead == 0 && order < 0))
            best = i;
    }
    return &events->items[best];
}

static bool name_metric(struct pg_perf_events *events, const struct pg_perf_event *event, bool is_main)
{
    struct pg_builder *b = events->r->out;
    struct pg_metric *metric = &b->metrics.items[event->metric];
    metric->quantum = event->total.samples > 0 ? event->total.weight / event->total.samples : 0;
    if (is_main)
        b->default_metric = event->metric;
    if (is_main && event->is_time) {
        metric->name = "time";
        return true;
    }
    for (size_t i = 0; i < events->spellings.list.count; i++)
        if (&events->items[i] != event && pg_str_same(events->items[i].name, event->name))
            return true;
    if (event->name.len > 0 && !pg_is_one_of(event->name, "time samples"))
        metric->name = pg_arena_strndup(b->arena, event->name.ptr, event->name.len);
    return metric->name || pg_fail_memory(b->err);
}

/* Among stacks, a sample that has none stands directly below the root. */
static bool add_figure(struct pg_builder *b, bool stacks, uint32_t symbol, uint32_t metric, double value)
{
    if (metric == PG_NONE || value == 0)
        return true;
    return stacks ? pg_builder_add(b, pg_builder_child(b, PG_ROOT, symbol), metric, value)
                  : pg_builder_add_self(b, symbol, metric, value);
}

/* `samples` is PG_NONE for all but the main event. */
static bool flush(struct pg_builder *b, const struct pg_perf_event *event, bool stacks, uint32_t samples)
{
    for (uint32_t s = 0; s < event->flat.count; s++)
        if (!add_figure(b, stacks, s, event->metric, event->flat.items[s].weight) ||
            !add_figure(b, stacks, s, samples, event->flat.items[s].samples))
            return false;
    for (uint32_t n = 0; samples != PG_NONE && n < event->counts.count; n++)
        if (!pg_builder_add(b, n, samples, event->counts.items[n]))
            return false;
    return true;
}

bool pg_perf_events_finish(struct pg_perf_events *events)
{
    struct pg_builder *b = events->r->out;
    size_t count = events->spellings.list.count;
    const struct pg_perf_event *main = main_event(events);
    bool stacks = false;
    for (size_t i = 0; i < count; i++) {
        const struct pg_perf_event *event = &events->items[i];
        stacks |= event->counts.count > 0;
        if (event->metric != PG_NONE && !name_metric(events, event, event == main))
            return false;
    }
    struct pg_metric counted = PG_METRIC_SAMPLES(1);
    counted.clocked = count == 0 || is_clocked(main->name);
    uint32_t samples = pg_builder_metric(b, counted);
    if (samples == PG_NONE)
        return false;
    if (count > 0 && main->metric != PG_NONE)
        pg_builder_borrow_sites(b, samples, main->metric);
    for (size_t i = 0; i < count; i++)
        if (!flush(b, &events->items[i], stacks, &events->items[i] == main ? samples : PG_NONE))
            return false;
    return true;
}
