/* What `memray stats --json` writes: all that was allocated, and the lines that allocated most, with no callers. */
#include "read/json/detect.h"
#include "read/json/json.h"
#include "read/memory/heap.h"

#include <math.h>

struct place {
    uint32_t location; /* "function:file:line" */
    double values[PG_HEAP_METRICS];
};

struct stats {
    struct pg_json_reader j;
    struct pg_heap heap;
    struct place place;
    double totals[PG_HEAP_METRICS], listed[PG_HEAP_METRICS], least[PG_HEAP_METRICS];
};

/* A C++ name has colons only in pairs. */
static struct pg_str take_name(struct pg_str *location)
{
    size_t at = 0;
    while (at < location->len && (location->ptr[at] != ':' || pg_str_starts(pg_str_from(*location, at), "::")))
        at += location->ptr[at] == ':' ? 2 : 1;
    struct pg_str name = pg_str_slice(*location, 0, at);
    *location = pg_str_from(*location, at + (at < location->len));
    return name;
}

static bool add_place(struct pg_json_reader *j, void *base)
{
    struct stats *s = base;
    struct place place = s->place;
    struct pg_str file = pg_json_text(j, place.location), name = take_name(&file);
    struct pg_heap_frame frame;
    uint64_t line = 0;
    size_t colon = pg_str_find_last(file, ':');
    if (colon != PG_NOT_FOUND && pg_parse_u64(pg_str_from(file, colon + 1), &line))
        file.len = colon;
    for (size_t m = 0; m < PG_HEAP_METRICS; m++) {
        s->listed[m] += place.values[m];
        if (place.values[m] > 0 && (s->least[m] == 0 || place.values[m] < s->least[m]))
            s->least[m] = place.values[m];
    }
    s->place = (struct place){0};
    return pg_heap_frame(&s->heap, name, file, file, line, &frame) && pg_heap_push(&s->heap, frame) &&
           pg_heap_add(&s->heap, place.values);
}

#define INTO(member) PG_JSON_INTO(struct stats, member)

static const struct pg_json_field place_fields[] = {
    {"location", INTO(place.location), .required = true},
    {"size", INTO(place.values[PG_HEAP_ALLOC_BYTES])},
    {"count", INTO(place.values[PG_HEAP_ALLOC_OBJECTS])},
    {0},
};

static const struct pg_json_field file_fields[] = {
    {"total_bytes_allocated", INTO(totals[PG_HEAP_ALLOC_BYTES]), .required = true},
    {"total_num_allocations", INTO(totals[PG_HEAP_ALLOC_OBJECTS]), .required = true},
    {"top_allocations_by_size", PG_JSON_LIST_OF(place_fields, .end = add_place)},
    {"top_allocations_by_count", PG_JSON_LIST_OF(place_fields, .end = add_place)},
    {0},
};

/* A line that is not listed may have had as much as the last that is. */
static bool add_unlisted(struct stats *s)
{
    struct pg_builder *b = s->j.r->out;
    struct pg_heap_frame frame;
    double rest[PG_HEAP_METRICS] = {0};
    for (size_t m = PG_HEAP_ALLOC_BYTES; m <= PG_HEAP_ALLOC_OBJECTS; m++) {
        struct pg_metric *metric = &b->metrics.items[m - PG_HEAP_ALLOC_BYTES];
        rest[m] = s->totals[m] - s->listed[m];
        if (rest[m] < 0)
            return pg_json_damaged(&s->j, "its lines allocated more than its total");
        metric->noise = PG_NOISE_MEASURED; /* the interpreter's own needs vary with its hash seed and caches */
        metric->quantum = fmin(rest[m], s->least[m]);
    }
    return rest[PG_HEAP_ALLOC_BYTES] + rest[PG_HEAP_ALLOC_OBJECTS] == 0 ||
           (pg_heap_frame(&s->heap, PG_STR("[pruned]"), PG_STR(""), PG_STR(""), 0, &frame) &&
            pg_heap_push(&s->heap, frame) && pg_heap_add(&s->heap, rest));
}

static enum pg_match stats_probe(struct pg_str head)
{
    return pg_json_detect(head) == PG_JSON_MEMRAY_STATS ? PG_MATCH_CERTAIN : PG_MATCH_NO;
}

static bool stats_read(struct pg_reading *r)
{
    struct stats s = {.j.r = r, .heap.r = r};
    return pg_heap_declare(&s.heap, PG_HEAP_ALLOC_BYTES, PG_HEAP_INUSE_BYTES, PG_NOISE_MEASURED) &&
           pg_json_parse(&s.j, r->in, PG_JSON_FIELDS({.kind = PG_JSON_OBJECT, .inside = file_fields}), &s) &&
           add_unlisted(&s);
}

const struct pg_reader pg_reader_memray_stats = {.name = "memray-stats", .probe = stats_probe, .read = stats_read};
