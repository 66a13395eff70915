#include "read/jfr/events.h"

#include "read/common/units.h"
#include "read/jfr/thread_cpu.h"

struct walk;

/* What is done with one type of event. */
struct handler {
    const char *type, *fields;
    bool (*take)(struct walk *w);
    enum pg_jfr_source source; /* PG_JFR_SOURCES for one that costs nothing */
};

struct bound_handler {
    const struct handler *handler;
    struct pg_jfr_view view;
};

struct walk {
    const struct pg_jfr_chunk *chunk;
    struct pg_jfr_settings *settings;
    struct pg_jfr_events *out;
    struct bound_handler *bound; /* per type */
    struct pg_jfr_view states;
    struct pg_idmap first_tally; /* by stack */
    struct pg_jfr_thread_cpu cpu;

    const struct bound_handler *event;
    struct pg_jfr_value values[PG_JFR_MOST_PICKED];
};

static struct pg_str text_at(const struct walk *w, size_t field)
{
    return pg_jfr_text(w->chunk, &w->event->view, w->values, field);
}

/* A JVM whose clock steps back writes negative durations. */
static double amount_at(const struct walk *w, size_t field)
{
    return (int64_t)w->values[field].number > 0 ? (double)w->values[field].number : 0;
}

/* Adds `count` events of one weight to the stack, which is the first field of every event that has a cost. */
static bool tally(struct walk *w, enum pg_jfr_source source, double count, double weight)
{
    struct pg_arena *arena = w->chunk->arena;
    uint64_t stack = w->values[0].number;
    uint32_t at = pg_idmap_get(&w->first_tally, stack), last = PG_NONE;
    for (; at != PG_NONE && w->out->tallies.items[at].source != source; at = w->out->tallies.items[at].next)
        last = at;
    if (at == PG_NONE) {
        at = (uint32_t)w->out->tallies.count;
        struct pg_jfr_tally fresh = {.stack = stack, .source = source, .next = PG_NONE, .first = last == PG_NONE};
        if (!PG_PUSH(arena, &w->out->tallies, fresh) ||
            (fresh.first && !pg_idmap_put(arena, &w->first_tally, stack, at)))
            return false;
        if (!fresh.first)
            w->out->tallies.items[last].next = at;
    }
    struct pg_jfr_sum *sum = &w->out->tallies.items[at].sum;
    sum->count += count;
    sum->weight += count * weight;
    sum->squares += count * weight * weight;
    w->out->counts[source] += count;
    w->settings->active[source] = true;
    return true;
}

/* Where async-profiler 3 samples by both clocks, only the wall clock's samples have a state. */
static bool is_by_wall_clock(const struct walk *w)
{
    struct pg_jfr_value state[PG_JFR_MOST_PICKED];
    return w->settings->only_wall ||
           (w->settings->also_wall && pg_jfr_constant(w->chunk, &w->states, w->values[2].number, state) &&
            !pg_str_is(pg_jfr_text(w->chunk, &w->states, state, 0), "STATE_DEFAULT"));
}

static bool take_sample(struct walk *w)
{
    enum pg_jfr_source source = w->event->handler->source;
    return tally(w, is_by_wall_clock(w) ? PG_JFR_WALL : source, 1, 1) &&
           (source != PG_JFR_EXECUTION || pg_jfr_note_sampled(w->chunk->arena, &w->cpu, w->values[1].number));
}

static bool take_batch(struct walk *w)
{
    return tally(w, w->event->handler->source, amount_at(w, 1), 1);
}

static bool take_duration(struct walk *w)
{
    return tally(w, w->event->handler->source, 1, amount_at(w, 1) / w->chunk->ticks_per_second);
}

/* A new buffer stands for all that will fill it. */
static bool take_bytes(struct walk *w)
{
    return tally(w, w->event->handler->source, 1, amount_at(w, 2) > 0 ? amount_at(w, 2) : amount_at(w, 1));
}

/* Threads also park on conditions and futures, mostly for want of work. */
static bool take_park(struct walk *w)
{
    struct pg_str blocker = text_at(w, 2);
    bool is_lock = pg_str_cut_prefix(&blocker, "java/util/concurrent/") &&
                   (pg_str_starts(blocker, "locks/") || pg_str_starts(blocker, "Semaphore")) &&
                   !pg_str_ends(blocker, "ConditionObject");
    return !is_lock || take_duration(w);
}

/* "20 ms", or async-profiler's bare nanoseconds. 0 for anything else. */
static double seconds_in(struct pg_str text)
{
    size_t digits = 0;
    while (digits < text.len && pg_is_digit(text.ptr[digits]))
        digits++;
    struct pg_str unit = pg_str_trim(pg_str_from(text, digits));
    double per_second = unit.len > 0 ? pg_units_per_second(unit) : 1e9;
    uint64_t count;
    return per_second > 0 && pg_parse_u64(pg_str_slice(text, 0, digits), &count) ? (double)count / per_second : 0;
}

/* An interval of 0 asks for the default. */
static void set_async_profiler(struct pg_jfr_settings *s, struct pg_str name, struct pg_str value)
{
    static const double CPU_DEFAULT = 0.01, WALL_DEFAULT = 0.05;
    if (pg_str_is(name, "event")) {
        s->only_wall = pg_str_is(value, "wall");
        s->counts_events = value.len > 0 && !pg_is_one_of(value, "cpu cpu-clock itimer ctimer wall");
    } else if (pg_str_is(name, "interval") && !s->counts_events) {
        double given = seconds_in(value), usual = s->only_wall ? WALL_DEFAULT : CPU_DEFAULT;
        s->period[s->only_wall ? PG_JFR_WALL : PG_JFR_EXECUTION] = given > 0 ? given : usual;
    } else if (pg_str_is(name, "wall") && pg_str_all_digits(value)) {
        s->also_wall = true;
        if (seconds_in(value) > 0 || s->period[PG_JFR_WALL] == 0)
            s->period[PG_JFR_WALL] = seconds_in(value) > 0 ? seconds_in(value) : WALL_DEFAULT;
    }
}

static bool take_setting(struct walk *w)
{
    struct pg_jfr_settings *s = w->settings;
    const struct pg_jfr_type *type = pg_jfr_type_of(&w->chunk->types, w->values[0].number);
    if (!type)
        return true;
    const struct handler *handler = w->bound[type - w->chunk->types.list.items].handler;
    enum pg_jfr_source source = handler ? handler->source : PG_JFR_SOURCES;
    struct pg_str name = text_at(w, 1), value = text_at(w, 2);
    if (source == PG_JFR_EXECUTION || pg_str_is(type->name, "jdk.ActiveRecording"))
        set_async_profiler(s, name, value);
    if (pg_str_is(type->name, "jdk.ThreadCPULoad") && pg_str_is(name, "period"))
        s->whole_thread_loads = pg_str_is(value, "everyChunk");
    if (source == PG_JFR_SOURCES)
        return true;
    if (pg_str_is(name, "enabled") && pg_str_is(value, "true"))
        s->active[source == PG_JFR_EXECUTION && s->only_wall ? PG_JFR_WALL : source] = true;
    if (pg_str_is(name, "period") && seconds_in(value) > 0)
        s->period[source] = seconds_in(value);
    return true;
}

static bool take_flag(struct walk *w)
{
    if (pg_str_is(text_at(w, 0), "ActiveProcessorCount") && (int32_t)w->values[1].number > 0)
        w->settings->processors = (int32_t)w->values[1].number;
    return true;
}

static double float_at(const struct walk *w, size_t field)
{
    uint32_t bits = (uint32_t)w->values[field].number;
    float value;
    memcpy(&value, &bits, sizeof value);
    return (double)value;
}

static bool take_thread_load(struct walk *w)
{
    struct pg_jfr_thread_note note = {w->values[0].number, (int64_t)(w->values[1].number - w->chunk->start_ticks),
                                      float_at(w, 2) + float_at(w, 3)};
    return pg_jfr_note_thread(w->chunk->arena, &w->cpu, note);
}

static const struct handler handlers[] = {
    {"jdk.ExecutionSample", "stackTrace sampledThread state", take_sample, PG_JFR_EXECUTION},
    {"jdk.NativeMethodSample", "stackTrace sampledThread state", take_sample, PG_JFR_NATIVE},
    {"jdk.CPUTimeSample", "stackTrace samplingPeriod", take_duration, PG_JFR_CPU_TIME},
    {"profiler.WallClockSample", "stackTrace samples", take_batch, PG_JFR_WALL},
    {"jdk.ObjectAllocationInNewTLAB", "stackTrace allocationSize tlabSize", take_bytes, PG_JFR_TLAB},
    {"jdk.ObjectAllocationOutsideTLAB", "stackTrace allocationSize", take_bytes, PG_JFR_TLAB},
    {"jdk.ObjectAllocationSample", "stackTrace weight", take_bytes, PG_JFR_ALLOCATION},
    {"jdk.JavaMonitorEnter", "stackTrace duration", take_duration, PG_JFR_LOCK},
    {"jdk.ThreadPark", "stackTrace duration parkedClass", take_park, PG_JFR_LOCK},
    {"profiler.LiveObject", "stackTrace allocationSize", take_bytes, PG_JFR_LIVE},
    {"profiler.Malloc", "stackTrace size", take_bytes, PG_JFR_MALLOC},
    {"jdk.ActiveSetting", "id name value", take_setting, PG_JFR_SOURCES},
    {"jdk.IntFlag", "name value", take_flag, PG_JFR_SOURCES},
    {"jdk.ThreadCPULoad", "eventThread startTime user system", take_thread_load, PG_JFR_SOURCES},
    {"jdk.ThreadStart", "thread|eventThread startTime", take_thread_load, PG_JFR_SOURCES},
};

bool pg_jfr_read_events(const struct pg_jfr_chunk *chunk, struct pg_jfr_settings *settings,
                        struct pg_jfr_events *events)
{
    const struct pg_jfr_types *types = &chunk->types;
    struct pg_reading *r = chunk->r;
    struct walk w = {.chunk = chunk, .settings = settings, .out = events};
    *events = (struct pg_jfr_events){0};
    if (!(w.bound = PG_NEW(chunk->arena, struct bound_handler, types->list.count)))
        return pg_fail_memory(r->err);
    for (const struct handler *h = handlers; h < handlers + PG_COUNT(handlers); h++) {
        const struct pg_jfr_type *type = pg_jfr_type_named(types, h->type);
        if (type)
            w.bound[type - types->list.items] = (struct bound_handler){h, pg_jfr_view_of(type, h->fields)};
    }
    w.states = pg_jfr_view_of(pg_jfr_type_named(types, "jdk.types.ThreadState"), "name");
    struct pg_jfr_wire rest = chunk->events, body;
    for (uint64_t id; pg_jfr_next_event(&rest, &id, &body);) {
        uint32_t index = id > PG_JFR_CHECKPOINT ? pg_id_table_get(&types->index_of, id) : PG_NONE;
        if (index == PG_NONE || !w.bound[index].handler)
            continue;
        w.event = &w.bound[index];
        pg_jfr_pick(&body, &w.event->view, w.values);
        if (body.broken || !w.event->handler->take(&w))
            return pg_jfr_fail(chunk, "an event cannot be decoded");
        if (!pg_quota_holds(r->scratch, r->err))
            return false;
    }
    if (settings->whole_thread_loads && settings->processors > 0) {
        struct pg_jfr_cpu_sum cpu = pg_jfr_sum_cpu(&w.cpu);
        events->sampled_cpu = cpu.ticks * settings->processors / chunk->ticks_per_second +
                              cpu.other_samples * settings->period[PG_JFR_EXECUTION];
    }
    return true;
}
