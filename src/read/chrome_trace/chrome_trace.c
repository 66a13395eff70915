/* Trace Event JSON, as Chrome, Node, clang -ftime-trace, py-spy and many others write it.
 *
 * Slices give `time` and `calls`. Where the trace also holds a sampling profile, that names the user's functions,
 * so it takes `time` and the slices become `trace_time`. */
#include "read/chrome_trace/samples.h"
#include "read/chrome_trace/slices.h"
#include "read/cpuprofile/cpuprofile.h"
#include "read/json/detect.h"

#include <math.h>

struct event {
    struct pg_json_frame frame;
    uint32_t phase, category, pid, tid, id, detail;
    double time, duration, thread_duration, average;
};

/* A V8 profile, with what the events that carry it say. */
struct recording {
    struct pg_v8_profile profile;
    uint64_t thread;
    double first, last;
};

struct trace {
    struct pg_json_reader j;
    struct pg_slices slices, includes;
    struct pg_trace_samples sampled;
    PG_VEC(struct recording) recordings;
    struct pg_idmap threads, recording_rows;
    size_t events, phased_events;
    double end;
    bool has_event_list, from_llvm, from_sampler;

    struct event event;
    struct pg_v8_profile chunk;
};

static bool text_is(const struct trace *t, uint32_t text, const char *wanted)
{
    return pg_str_is(pg_json_text(&t->j, text), wanted);
}

/* A slice that had not ended when the trace was written has no duration, or a negative one. */
static double duration_of(const struct event *e)
{
    return fmax(isnan(e->duration) ? e->thread_duration : e->duration, 0);
}

static bool add_slice(struct trace *t, struct pg_slices *slices, bool whole, uint32_t symbol)
{
    const struct event *e = &t->event;
    struct pg_slice slice = {e->time, e->time + (whole ? duration_of(e) : 0), .symbol = symbol, .order = t->events};
    t->end = fmax(t->end, slice.end);
    return pg_json_number_key(&t->j, &t->threads, pg_pair_key(e->pid, e->tid), &slice.thread) &&
           PG_JSON_PUSH(&t->j, whole ? &slices->whole : &slices->edges, slice);
}

/* clang's time in each header. From clang 19 these are asynchronous events, since they do not nest with the other
 * slices; they do nest with each other, so they make a metric of their own that every version can give. */
static bool add_include(struct trace *t, char phase)
{
    const struct event *e = &t->event;
    struct pg_slice_list *whole = &t->includes.whole;
    if (phase == 'e' && whole->count > 0) { /* written straight after its begin */
        struct pg_slice *begun = &whole->items[whole->count - 1];
        if (begun->order + 1 == t->events)
            begun->end = fmax(e->time, begun->start);
    }
    if ((phase != 'X' && phase != 'b') || e->detail == 0)
        return true;
    struct pg_str path = pg_json_text(&t->j, e->detail);
    uint32_t symbol = pg_builder_symbol(t->j.r->out, pg_str_base_name(path), path);
    return pg_builder_locate(t->j.r->out, symbol, path, 0) && add_slice(t, &t->includes, true, symbol);
}

/* LLVM ends a trace with the sum of each kind of slice, dressed as one more slice. */
static bool is_summary(const struct trace *t)
{
    const struct event *e = &t->event;
    return e->time == 0 && !isnan(e->average) && pg_str_starts(pg_json_text(&t->j, e->frame.name), "Total ");
}

static bool add_chunk(struct trace *t)
{
    const struct event *e = &t->event;
    if (isnan(e->time))
        return pg_json_malformed(&t->j, "a piece of a CPU profile has no \"ts\"");
    uint32_t row = (uint32_t)t->recordings.count;
    uint64_t key = e->id != 0 ? pg_pair_key(e->pid, e->id) : pg_pair_key(PG_NONE, row);
    if (!pg_json_number_key(&t->j, &t->recording_rows, key, &row))
        return false;
    if (row == t->recordings.count &&
        !PG_JSON_PUSH(&t->j, &t->recordings, (struct recording){.first = e->time, .last = e->time}))
        return false;
    struct recording *recording = &t->recordings.items[row];
    if (e->time <= recording->first) { /* later events come from the profiler's own thread */
        recording->thread = pg_pair_key(e->pid, e->tid);
        recording->first = e->time;
    }
    recording->last = fmax(recording->last, e->time);
    return pg_v8_join(&t->j, &recording->profile, &t->chunk);
}

static bool begin_event(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct trace *t = base;
    t->event = (struct event){.time = NAN, .duration = NAN, .thread_duration = NAN, .average = NAN};
    t->events++;
    pg_v8_clear(&t->chunk);
    return true;
}

static bool end_event(struct pg_json_reader *j, void *base)
{
    struct trace *t = base;
    const struct event *e = &t->event;
    uint32_t name = e->frame.name, symbol = PG_NONE;
    char phase = pg_json_text(j, e->phase).ptr[0];
    t->phased_events += phase != '\0';
    if (phase != 'M')
        t->end = fmax(t->end, e->time);
    if (phase == 'P' ? text_is(t, name, "Profile") || text_is(t, name, "ProfileChunk") : text_is(t, name, "CpuProfile"))
        return add_chunk(t);
    if (text_is(t, name, "Source") && !isnan(e->time) && !add_include(t, phase))
        return false;
    if (phase != 'X' && phase != 'B' && phase != 'E')
        return true;
    if (isnan(e->time))
        return pg_json_malformed(j, "a slice has no \"ts\"");
    if (is_summary(t)) {
        t->from_llvm = true;
        return true;
    }
    if (text_is(t, e->category, "py-spy"))
        t->from_sampler = true;
    else /* to other writers a file name is data, not the place of the code */
        t->event.frame.file = 0;
    if (phase != 'E' && (symbol = pg_json_symbol(j, e->frame, 0)) == PG_NONE)
        return false;
    return add_slice(t, &t->slices, phase == 'X', symbol);
}

static bool note_event_list(struct pg_json_reader *j, void *base)
{
    (void)j;
    struct trace *t = base;
    t->has_event_list = true;
    return true;
}

#define INTO(member) PG_JSON_INTO(struct trace, member)

static const struct pg_json_field data_fields[] = {
    {"cpuProfile", PG_JSON_OBJECT, .inside = pg_v8_fields, .at = offsetof(struct trace, chunk)},
    {"timeDeltas", INTO(chunk.deltas)},
    {"startTime", INTO(chunk.start)},
    {"endTime", INTO(chunk.end)},
    {0},
};

static const struct pg_json_field argument_fields[] = {
    {"data", PG_JSON_OBJECT, .inside = data_fields},
    {"detail", INTO(event.detail)},
    {"avg ms", INTO(event.average)},
    {"filename", INTO(event.frame.file)},
    {"line", INTO(event.frame.line)},
    {0},
};

static const struct pg_json_field event_fields[] = {
    {"ph", INTO(event.phase)},
    {"name", INTO(event.frame.name)},
    {"ts", INTO(event.time)},
    {"dur", INTO(event.duration)},
    {"pid", INTO(event.pid)},
    {"tid", INTO(event.tid)},
    {"cat", INTO(event.category), .loose = true},
    {"args", PG_JSON_OBJECT, .inside = argument_fields, .loose = true},
    {"tdur", INTO(event.thread_duration)},
    {"id", INTO(event.id), .loose = true},
    {0},
};

static const struct pg_json_field event_list[] = {
    {.kind = PG_JSON_OBJECT, .inside = event_fields, .begin = begin_event, .end = end_event},
    {0},
};

static const struct pg_json_field trace_fields[] = {
    {"traceEvents", PG_JSON_ARRAY, .inside = event_list, .begin = note_event_list},
    {"stackFrames", PG_JSON_OBJECT, .inside = pg_trace_stack_frames, .at = offsetof(struct trace, sampled)},
    {"samples", PG_JSON_ARRAY, .inside = pg_trace_sample_list, .at = offsetof(struct trace, sampled)},
    {0},
};

static const struct pg_json_field document[] = {
    {.kind = PG_JSON_OBJECT, .inside = trace_fields},
    {.kind = PG_JSON_ARRAY, .inside = event_list, .begin = note_event_list},
    {0},
};

static int compare_recordings(const void *left, const void *right)
{
    const struct recording *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* With tracing and the inspector both on, two profilers sample one thread. Only the earlier one counts. */
static bool add_samples(struct trace *t)
{
    struct pg_json_samples samples = {0};
    const struct recording *counted = NULL;
    size_t doubles = 0;
    pg_sort(t->recordings.items, t->recordings.count, sizeof *t->recordings.items, compare_recordings);
    for (size_t i = 0; i < t->recordings.count; i++) {
        struct recording *recording = &t->recordings.items[i];
        if (recording->profile.samples.count == 0)
            continue;
        if (counted && counted->thread == recording->thread && recording->first < counted->last) {
            doubles++;
            continue;
        }
        if (!pg_v8_add(&t->j, &recording->profile, &samples))
            return false;
        counted = recording;
    }
    if (doubles > 0 &&
        !pg_builder_warn(t->j.r->out, "CPU profiles that overlap another of their thread, left out: %zu", doubles))
        return false;
    return pg_trace_samples_add(&t->j, &t->sampled, &samples);
}

static uint32_t measured_time(struct pg_builder *b, const char *name)
{
    struct pg_metric metric = PG_METRIC_TIME(PG_NOISE_MEASURED, 0);
    metric.name = name;
    return pg_builder_metric(b, metric);
}

static bool add_slices(struct trace *t)
{
    struct pg_builder *b = t->j.r->out;
    bool sampled = b->metrics.count > 0;
    if (sampled && t->slices.whole.count + t->slices.edges.count == 0)
        return true;
    uint32_t time = measured_time(b, sampled ? "trace_time" : "time"), calls = PG_NONE;
    /* A sampler's slice is not a call, and LLVM drops short slices. Elsewhere timers and collections make slices
     * too, so their number is not exact. */
    if (!t->from_sampler && !t->from_llvm) {
        struct pg_metric metric = PG_METRIC_CALLS;
        metric.noise = PG_NOISE_MEASURED;
        if ((calls = pg_builder_metric(b, metric)) == PG_NONE)
            return false;
    }
    for (size_t i = 0; t->from_llvm && i < t->slices.whole.count; i++) /* LLVM writes a slice after its children */
        t->slices.whole.items[i].order = t->events - t->slices.whole.items[i].order;
    return pg_slices_add(&t->j, &t->slices, t->end, time, calls) &&
           (t->includes.whole.count == 0 ||
            pg_slices_add(&t->j, &t->includes, t->end, measured_time(b, "include_time"), PG_NONE));
}

/* A trace may start with any keys of its writer's own, so JSON that no other reader knows comes here. */
static enum pg_match chrome_trace_probe(struct pg_str head)
{
    enum pg_json_format format = pg_json_detect(head);
    if (format == PG_JSON_UNRECOGNISED)
        return PG_MATCH_PLAUSIBLE;
    return format == PG_JSON_CHROME_TRACE ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool chrome_trace_read(struct pg_reading *r)
{
    struct trace t = {.j = {.r = r, .open_ended = true}, .end = -INFINITY};
    if (!pg_json_parse(&t.j, r->in, document, &t))
        return false;
    if (t.sampled.frames.count == 0 && (!t.has_event_list || (t.events > 0 && t.phased_events == 0)))
        return pg_reading_fail(
            r, "give a V8, speedscope, trace event, Firefox or GHC profile, or name its format with --input-format",
            "this JSON is not a profile that profgate knows");
    return add_samples(&t) && add_slices(&t);
}

const struct pg_reader pg_reader_chrome_trace = {
    .name = "chrome-trace", .probe = chrome_trace_probe, .read = chrome_trace_read};
