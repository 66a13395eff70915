#include "read/json/detect.h"

#include "base/input.h"
#include "base/minmax.h"

#include <setjmp.h>
#include <stdalign.h>
#include <yajl/yajl_parse.h>

#define ITSELF ""

/* A top-level key, with keys of which one must lie somewhere below it. Writers order keys as they like, so every
 * value that can fill the head by itself is listed. A mark without inner keys counts only if its value does, or
 * is malformed: GHC does not escape the name of the program. */
static const struct mark {
    enum pg_json_format format;
    const char *outer;
    const char *inner[7];
} marks[] = {
    {PG_JSON_CHROME_TRACE, "[", {"ph"}},
    {PG_JSON_CHROME_TRACE, "traceEvents", {ITSELF}},
    {PG_JSON_CHROME_TRACE, "stackFrames", {ITSELF}},
    {PG_JSON_CHROME_TRACE, "samples", {"sf"}},
    {PG_JSON_CPUPROFILE, "nodes", {"callFrame"}},
    {PG_JSON_CPUPROFILE, "head", {"callFrame", "functionName", "children"}},
    {PG_JSON_CPUPROFILE, "profile", {"callFrame", "timeDeltas", "samples"}},
    {PG_JSON_CPUPROFILE, "timeDeltas", {ITSELF}},
    {PG_JSON_CPUPROFILE, "timestamps", {NULL}},
    {PG_JSON_CPUPROFILE, "samples", {NULL}},
    {PG_JSON_HEAP_SNAPSHOT, "snapshot", {"node_fields"}},
    {PG_JSON_DHAT, "dhatFileVersion", {ITSELF}},
    {PG_JSON_DHAT, "ftbl", {ITSELF}},
    {PG_JSON_FIREFOX, "meta", {"preprocessedProfileVersion", "markerSchema", "stackwalk"}},
    {PG_JSON_FIREFOX, "libs", {"breakpadId"}},
    {PG_JSON_FIREFOX, "threads", {"stackTable", "frameTable", "funcTable", "stringArray", "markers", "samples"}},
    {PG_JSON_FIREFOX, "shared", {"stackTable", "frameTable", "funcTable", "stringArray", "nativeSymbols", "sources"}},
    {PG_JSON_FIREFOX, "shared", {"resourceTable", "sourceLocationTable"}},
    {PG_JSON_FIREFOX, "counters", {NULL}},
    {PG_JSON_FIREFOX, "pages", {NULL}},
    {PG_JSON_FIREFOX, "profilerOverhead", {ITSELF}},
    {PG_JSON_FIREFOX, "profilingLog", {ITSELF}},
    {PG_JSON_FIREFOX, "profileGatheringLog", {ITSELF}},
    {PG_JSON_SAMPLY_SYMBOLS, "string_table", {ITSELF}},
    {PG_JSON_SAMPLY_SYMBOLS, "data", {"debug_id", "known_addresses", "symbol_table"}},
    {PG_JSON_GHC, "program", {NULL}},
    {PG_JSON_GHC, "rts_arguments", {ITSELF}},
    {PG_JSON_GHC, "cost_centres", {ITSELF}},
    {PG_JSON_GHC, "profile", {"entries", "ticks", "alloc"}},
    {PG_JSON_MEMRAY_STATS, "total_bytes_allocated", {ITSELF}},
    {PG_JSON_MEMRAY_STATS, "top_allocations_by_size", {"location"}},
    {PG_JSON_MEMRAY_STATS, "top_allocations_by_count", {"location"}},
    {PG_JSON_SPEEDSCOPE, "shared", {"frames"}},
    {PG_JSON_SPEEDSCOPE, "profiles", {"events", "samples", "weights", "startValue", "endValue"}},
    {PG_JSON_CRITERION, "iters", {ITSELF}},
    {PG_JSON_GOOGLE_BENCHMARK, "context", {"num_cpus", "mhz_per_cpu"}},
    {PG_JSON_GOOGLE_BENCHMARK, "benchmarks", {"run_type", "real_time", "cpu_time"}},
    {PG_JSON_HYPERFINE, "results", {"command", "exit_codes"}},
    {PG_JSON_JMH, "[", {"jmhVersion", "primaryMetric"}},
    {PG_JSON_PYTEST_BENCHMARK, "machine_info", {ITSELF}},
    {PG_JSON_PYTEST_BENCHMARK, "benchmarks", {"fullname", "stats"}},
};

/* A NULL `inner` asks for the marks without inner keys. */
static enum pg_json_format find_mark(struct pg_str outer, const struct pg_str *inner)
{
    for (const struct mark *mark = marks; mark < marks + PG_COUNT(marks); mark++) {
        if (!pg_str_is(outer, mark->outer))
            continue;
        if (!inner && !mark->inner[0])
            return mark->format;
        for (size_t i = 0; inner && mark->inner[i]; i++)
            if (pg_str_is(*inner, mark->inner[i]))
                return mark->format;
    }
    return PG_JSON_UNRECOGNISED;
}

struct search {
    enum pg_json_format format;
    size_t depth;
    bool has_keys;
    char outer[32]; /* longer than any mark's */
    size_t outer_length;

    /* A probe allocates nothing, so yajl gets this room, and the search ends where it runs out. */
    alignas(max_align_t) char room[PG_HEAD_BYTES / 4];
    size_t used;
    jmp_buf full;
};

static void *take_room(void *context, size_t size)
{
    struct search *s = context;
    if (size > sizeof s->room - s->used)
        longjmp(s->full, 1);
    void *memory = s->room + s->used;
    s->used += (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    return memory;
}

/* The old block lies before the new, so that `size` bytes from its start are all within the room. */
static void *take_more_room(void *context, void *memory, size_t size)
{
    void *more = take_room(context, size);
    return memory ? memmove(more, memory, size) : more;
}

static void keep_room(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static int on_open(void *context)
{
    ((struct search *)context)->depth++;
    return true;
}

static int on_close(void *context)
{
    ((struct search *)context)->depth--;
    return true;
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    struct search *s = context;
    struct pg_str key = {(const char *)bytes, length};
    if (s->depth == 1) {
        s->outer_length = pg_min(length, sizeof s->outer);
        memcpy(s->outer, bytes, s->outer_length);
        key = PG_STR(ITSELF);
    }
    s->has_keys = true;
    s->format = find_mark((struct pg_str){s->outer, s->outer_length}, &key);
    return s->format == PG_JSON_UNRECOGNISED;
}

/* True if all of `text` was sound and held no mark. */
static bool search(struct search *s, struct pg_str text)
{
    static const yajl_callbacks callbacks = {.yajl_start_map = on_open,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open,
                                             .yajl_end_array = on_close};
    if (setjmp(s->full))
        return false;
    yajl_handle parser = yajl_alloc(&callbacks, &(yajl_alloc_funcs){take_room, take_more_room, keep_room, s}, s);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    return yajl_parse(parser, (const unsigned char *)text.ptr, text.len) == yajl_status_ok;
}

enum pg_json_format pg_json_detect(struct pg_str head)
{
    struct pg_str text = pg_str_trim_left(head);
    if (!pg_str_starts(text, "{") && !pg_str_starts(text, "["))
        return PG_JSON_NOT_JSON;
    struct search s = {.format = PG_JSON_UNRECOGNISED, .outer = "[", .outer_length = 1};
    bool sound = search(&s, text);
    if (!sound && !s.has_keys) /* folded stacks that start with `{main}` or `[unknown]` */
        return PG_JSON_NOT_JSON;
    if (s.format != PG_JSON_UNRECOGNISED || (sound && head.len < PG_HEAD_BYTES))
        return s.format;
    return find_mark((struct pg_str){s.outer, s.outer_length}, NULL);
}
