#include "read/jfr/chunk.h"

#include "base/bounds.h"

enum { HEADER_BYTES = 68, MAGIC_BYTES = 4, VERSION = 2 };

bool pg_jfr_has_magic(struct pg_str head)
{
    return head.len >= MAGIC_BYTES && memcmp(head.ptr, "FLR", MAGIC_BYTES) == 0;
}

bool pg_jfr_fail(const struct pg_jfr_chunk *chunk, const char *what)
{
    if (chunk->arena->failed)
        return pg_fail_memory(chunk->r->err);
    return pg_reading_fail(chunk->r, "record it again, and copy it as a binary file", "chunk %zu is damaged: %s",
                           chunk->number, what);
}

static bool fail_cut(const struct pg_jfr_chunk *chunk)
{
    return pg_reading_fail(chunk->r, "let the JVM end or stop the recording, and copy the whole file",
                           "the recording is cut off in chunk %zu", chunk->number);
}

bool pg_jfr_next_event(struct pg_jfr_wire *events, uint64_t *type_id, struct pg_jfr_wire *body)
{
    size_t left = pg_jfr_left(events);
    if (left == 0)
        return false;
    const uint8_t *start = events->at;
    uint64_t size = pg_jfr_varint(events);
    if (size > left || start + size <= events->at)
        return pg_jfr_break(events);
    *body = (struct pg_jfr_wire){events->at, start + size, false};
    *type_id = pg_jfr_varint(body);
    events->at = body->end;
    return !body->broken || pg_jfr_break(events);
}

static bool take_bytes(struct pg_jfr_chunk *chunk, uint64_t *metadata_offset)
{
    struct pg_reading *r = chunk->r;
    if (!pg_input_fill(r->in, HEADER_BYTES, r->err))
        return false;
    struct pg_str window = pg_input_window(r->in);
    if (window.len >= MAGIC_BYTES && !pg_jfr_has_magic(window))
        return pg_jfr_fail(chunk, "it does not start with FLR");
    if (window.len < HEADER_BYTES)
        return fail_cut(chunk);
    const uint8_t *start = (const uint8_t *)window.ptr;
    struct pg_jfr_wire header = {start + MAGIC_BYTES, start + HEADER_BYTES, false};
    unsigned major = (unsigned)pg_jfr_fixed(&header, 2), minor = (unsigned)pg_jfr_fixed(&header, 2);
    if (major != VERSION)
        return pg_reading_fail(r, "record with OpenJDK 8u262 or later, or async-profiler 2 or later",
                               "this is version %u.%u of JFR's format, and only version %d is read", major, minor,
                               VERSION);
    uint64_t size = pg_jfr_fixed(&header, 8);
    pg_jfr_fixed(&header, 8); /* the last checkpoint */
    *metadata_offset = pg_jfr_fixed(&header, 8);
    pg_jfr_fixed(&header, 8); /* the date */
    pg_jfr_fixed(&header, 8); /* the duration */
    chunk->start_ticks = pg_jfr_fixed(&header, 8);
    chunk->ticks_per_second = (double)pg_jfr_fixed(&header, 8);
    chunk->unfinished = pg_jfr_fixed(&header, 1) != 0;
    if (*metadata_offset == 0)
        return fail_cut(chunk);
    if (*metadata_offset < HEADER_BYTES || *metadata_offset >= size || chunk->ticks_per_second == 0)
        return pg_jfr_fail(chunk, "its header makes no sense");
    if (size > PG_MAX_WHOLE_BYTES)
        return pg_reading_fail(r, "record with a smaller chunk size", "chunk %zu is larger than %zu MiB", chunk->number,
                               PG_MAX_WHOLE_BYTES >> 20);
    if (!pg_input_fill(r->in, (size_t)size, r->err))
        return false;
    window = pg_input_window(r->in);
    if (window.len < size)
        return fail_cut(chunk);
    pg_input_consume(r->in, (size_t)size);
    chunk->start = (const uint8_t *)window.ptr;
    chunk->end = chunk->start + size;
    chunk->events = (struct pg_jfr_wire){chunk->start + HEADER_BYTES, chunk->end, false};
    pg_quota_spend(r->scratch, size * 2 * PG_WORK_PARSED_BYTE); /* it is walked twice */
    return pg_quota_holds(r->scratch, r->err);
}

static bool index_checkpoint(struct pg_jfr_chunk *chunk, struct pg_jfr_wire wire)
{
    for (int i = 0; i < 3; i++) /* its start, its duration and the way to the one before */
        pg_jfr_varint(&wire);
    pg_jfr_fixed(&wire, 1); /* why it was written */
    for (size_t pools = pg_jfr_count(&wire); pools > 0; pools--) {
        struct pg_jfr_type *type = pg_jfr_type_of(&chunk->types, pg_jfr_varint(&wire));
        if (!type)
            return false;
        for (size_t left = pg_jfr_count(&wire); left > 0 && !wire.broken; left--) {
            uint64_t key = pg_jfr_varint(&wire);
            if (!pg_id_table_put(chunk->arena, &type->constants, key, (uint32_t)(wire.at - chunk->start)))
                return false;
            pg_jfr_skip(&wire, type);
        }
    }
    return !wire.broken;
}

bool pg_jfr_read_chunk(struct pg_jfr_chunk *chunk)
{
    uint64_t metadata_offset = 0, type_id;
    if (!take_bytes(chunk, &metadata_offset))
        return false;
    struct pg_jfr_wire events = {chunk->start + metadata_offset, chunk->end, false}, body;
    if (!pg_jfr_next_event(&events, &type_id, &body) || type_id != PG_JFR_METADATA ||
        !pg_jfr_read_types(chunk->arena, body, &chunk->types))
        return pg_jfr_fail(chunk, "its metadata cannot be decoded");
    chunk->strings = pg_jfr_type_named(&chunk->types, "java.lang.String");
    chunk->symbols = pg_jfr_view_of(pg_jfr_type_named(&chunk->types, "jdk.types.Symbol"), "string");
    chunk->classes = pg_jfr_view_of(pg_jfr_type_named(&chunk->types, "java.lang.Class"), "name");
    for (events = chunk->events; pg_jfr_next_event(&events, &type_id, &body);)
        if (type_id == PG_JFR_CHECKPOINT && !index_checkpoint(chunk, body))
            return pg_jfr_fail(chunk, "its constants cannot be decoded");
    return !events.broken || pg_jfr_fail(chunk, "an event's size is wrong");
}

struct pg_jfr_wire pg_jfr_find_constant(const struct pg_jfr_chunk *chunk, const struct pg_jfr_type *type, uint64_t key)
{
    uint32_t offset = type ? pg_id_table_get(&type->constants, key) : PG_NONE;
    return (struct pg_jfr_wire){offset == PG_NONE ? chunk->end : chunk->start + offset, chunk->end, offset == PG_NONE};
}

bool pg_jfr_constant(const struct pg_jfr_chunk *chunk, const struct pg_jfr_view *view, uint64_t key,
                     struct pg_jfr_value values[PG_JFR_MOST_PICKED])
{
    struct pg_jfr_wire wire = pg_jfr_find_constant(chunk, view->type, key);
    const uint8_t *start = wire.at;
    pg_jfr_pick(&wire, view, values);
    pg_quota_spend(chunk->r->scratch, PG_WORK_STEP + (size_t)(wire.at - start) * PG_WORK_PARSED_BYTE);
    return !wire.broken;
}

struct pg_str pg_jfr_text(const struct pg_jfr_chunk *chunk, const struct pg_jfr_view *view,
                          const struct pg_jfr_value *values, size_t field)
{
    const struct pg_jfr_field *holder = view->fields[field];
    struct pg_jfr_value value = values[field], inner[PG_JFR_MOST_PICKED];
    const struct pg_jfr_view *steps[] = {&chunk->classes, &chunk->symbols};
    for (size_t i = 0; i < PG_COUNT(steps); i++) {
        if (holder && holder->pooled && holder->type == steps[i]->type) {
            pg_jfr_constant(chunk, steps[i], value.number, inner);
            holder = steps[i]->fields[0];
            value = inner[0];
        }
    }
    if (!holder || !value.at || holder->array || holder->type->form != PG_JFR_STRING)
        return PG_STR("");
    struct pg_jfr_wire wire = {value.at, chunk->end, false}, peek = wire;
    if (holder->pooled)
        wire = pg_jfr_find_constant(chunk, chunk->strings, value.number);
    else if (pg_jfr_fixed(&peek, 1) == PG_JFR_POOLED)
        wire = pg_jfr_find_constant(chunk, chunk->strings, pg_jfr_varint(&peek));
    struct pg_str text = pg_jfr_string(chunk->arena, &wire);
    pg_reading_spend_on(chunk->r, text);
    return text;
}
