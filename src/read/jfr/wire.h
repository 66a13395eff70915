/* JFR's integers and strings. Every length is checked against the bytes that are there. */
#ifndef PG_READ_JFR_WIRE_H
#define PG_READ_JFR_WIRE_H

#include "base/arena.h"
#include "base/str.h"

/* Reading past the end gives zeros and sets `broken`, so a run of reads needs only one check. */
struct pg_jfr_wire {
    const uint8_t *at, *end;
    bool broken;
};

enum pg_jfr_encoding { PG_JFR_NULL, PG_JFR_EMPTY, PG_JFR_POOLED, PG_JFR_UTF8, PG_JFR_UTF16, PG_JFR_LATIN1 };

static inline size_t pg_jfr_left(const struct pg_jfr_wire *wire)
{
    return (size_t)(wire->end - wire->at);
}

static inline uint64_t pg_jfr_break(struct pg_jfr_wire *wire)
{
    wire->at = wire->end;
    wire->broken = true;
    return 0;
}

/* Big-endian, of at most eight bytes. */
static inline uint64_t pg_jfr_fixed(struct pg_jfr_wire *wire, size_t bytes)
{
    if (pg_jfr_left(wire) < bytes)
        return pg_jfr_break(wire);
    uint64_t value = 0;
    while (bytes-- > 0)
        value = value << 8 | *wire->at++;
    return value;
}

/* LEB128, except that a ninth byte gives all its eight bits. */
static inline uint64_t pg_jfr_varint(struct pg_jfr_wire *wire)
{
    uint64_t value = 0;
    for (unsigned shift = 0; wire->at < wire->end; shift += 7) {
        uint64_t byte = *wire->at++;
        if (byte < 0x80 || shift == 56)
            return value | byte << shift;
        value |= (byte & 0x7F) << shift;
    }
    return pg_jfr_break(wire);
}

/* The number of items that follow, each of a byte or more. */
static inline size_t pg_jfr_count(struct pg_jfr_wire *wire)
{
    uint64_t count = pg_jfr_varint(wire);
    return (size_t)(count <= pg_jfr_left(wire) ? count : pg_jfr_break(wire));
}

void pg_jfr_skip_varints(struct pg_jfr_wire *wire, uint64_t count);
void pg_jfr_skip_string(struct pg_jfr_wire *wire);

/* As UTF-8, in the wire's bytes or in the arena. Empty if it is null or pooled, or if memory runs out. */
struct pg_str pg_jfr_string(struct pg_arena *arena, struct pg_jfr_wire *wire);

#endif
