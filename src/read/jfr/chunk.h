/* A recording is a row of chunks. Each stands alone: a header, and events, among which are its metadata and the
 * checkpoints that hold its constants. An event may use a constant that comes later, so a chunk is held whole. */
#ifndef PG_READ_JFR_CHUNK_H
#define PG_READ_JFR_CHUNK_H

#include "read/jfr/types.h"
#include "read/reader.h"

/* The two types of event that the metadata does not declare. */
enum { PG_JFR_METADATA, PG_JFR_CHECKPOINT };

struct pg_jfr_chunk {
    struct pg_reading *r;
    struct pg_arena *arena; /* lasts as long as the chunk */
    size_t number;          /* from 1 */

    const uint8_t *start, *end;
    struct pg_jfr_wire events;
    struct pg_jfr_types types;
    uint64_t start_ticks;
    double ticks_per_second;
    bool unfinished; /* the JVM was still writing it */

    /* Private. */
    const struct pg_jfr_type *strings;
    struct pg_jfr_view symbols, classes;
};

bool pg_jfr_has_magic(struct pg_str head);

/* Takes the next chunk from r->in and finds its constants. Set the first three fields, and zero the rest. */
bool pg_jfr_read_chunk(struct pg_jfr_chunk *chunk);

/* Takes the next event, whose fields are in *body. False at the end, and if `events` is broken. */
bool pg_jfr_next_event(struct pg_jfr_wire *events, uint64_t *type_id, struct pg_jfr_wire *body);

/* Broken if there is no such constant. `type` may be NULL. */
struct pg_jfr_wire pg_jfr_find_constant(const struct pg_jfr_chunk *chunk, const struct pg_jfr_type *type, uint64_t key);

/* False if the view's type has no such constant, as for the key of null; all values are then absent. */
bool pg_jfr_constant(const struct pg_jfr_chunk *chunk, const struct pg_jfr_view *view, uint64_t key,
                     struct pg_jfr_value values[PG_JFR_MOST_PICKED]);

/* The text in a view's field, be it a string, a symbol or a class; else empty. If memory runs out, the arena says so.
 */
struct pg_str pg_jfr_text(const struct pg_jfr_chunk *chunk, const struct pg_jfr_view *view,
                          const struct pg_jfr_value *values, size_t field);

/* Reports damage, unless it was memory that ran out. Always false. */
bool pg_jfr_fail(const struct pg_jfr_chunk *chunk, const char *what);

#endif
