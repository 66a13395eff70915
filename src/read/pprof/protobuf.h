/* The protocol buffer wire format. Every length is checked against the bytes that are there. */
#ifndef PG_READ_PPROF_PROTOBUF_H
#define PG_READ_PPROF_PROTOBUF_H

#include "base/str.h"

enum pg_wire_type { PG_WIRE_VARINT = 0, PG_WIRE_FIXED64 = 1, PG_WIRE_BYTES = 2, PG_WIRE_FIXED32 = 5 };

enum pg_wire_fault { PG_WIRE_SOUND, PG_WIRE_CUT, PG_WIRE_INVALID };

/* What is left of a message, or of a run of packed integers. */
struct pg_wire {
    struct pg_str rest;
    enum pg_wire_fault fault;
};

struct pg_wire_field {
    uint64_t number;
    enum pg_wire_type type;
    uint64_t value; /* of a varint; otherwise 0 */
    /* The payload. A varint's is a packed run of one, so both ways to repeat an integer read alike. */
    struct pg_str bytes;
};

static inline struct pg_wire pg_wire_of(struct pg_str bytes)
{
    return (struct pg_wire){bytes, PG_WIRE_SOUND};
}

static inline bool pg_wire_varint(struct pg_wire *wire, uint64_t *value)
{
    enum { LONGEST = 10 };
    uint64_t sum = 0;
    for (size_t i = 0; i < wire->rest.len && i < LONGEST; i++) {
        uint8_t byte = (uint8_t)wire->rest.ptr[i];
        sum |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            wire->rest = pg_str_from(wire->rest, i + 1);
            *value = sum;
            return true;
        }
    }
    wire->fault = wire->rest.len < LONGEST ? PG_WIRE_CUT : PG_WIRE_INVALID;
    return false;
}

/* Decodes a run of packed integers into `values`, which has room for one for each byte. False if it is not sound. */
bool pg_wire_unpack(struct pg_str packed, uint64_t *values, size_t *count);

static inline bool pg_wire_bytes(struct pg_wire *wire, uint64_t length, struct pg_str *bytes)
{
    if (length > wire->rest.len) {
        wire->fault = PG_WIRE_CUT;
        return false;
    }
    *bytes = pg_str_slice(wire->rest, 0, (size_t)length);
    wire->rest = pg_str_from(wire->rest, (size_t)length);
    return true;
}

/* Takes the next field. False at the end, and where `fault` says that there is no sound one. */
static inline bool pg_wire_next(struct pg_wire *wire, struct pg_wire_field *field)
{
    uint64_t key, length;
    if (wire->rest.len == 0 || !pg_wire_varint(wire, &key))
        return false;
    *field = (struct pg_wire_field){key >> 3, (enum pg_wire_type)(key & 7), 0, wire->rest};
    if (field->number > 0) {
        switch (field->type) {
        case PG_WIRE_VARINT:
            if (!pg_wire_varint(wire, &field->value))
                return false;
            field->bytes.len -= wire->rest.len;
            return true;
        case PG_WIRE_BYTES:
            return pg_wire_varint(wire, &length) && pg_wire_bytes(wire, length, &field->bytes);
        case PG_WIRE_FIXED64:
            return pg_wire_bytes(wire, 8, &field->bytes);
        case PG_WIRE_FIXED32:
            return pg_wire_bytes(wire, 4, &field->bytes);
        }
    }
    wire->fault = PG_WIRE_INVALID;
    return false;
}

/* Reads the integer fields of a message into `values`, by field number. Absent ones are 0, and numbers from `count`
 * up are skipped. False if the message is not sound. */
bool pg_wire_integers(struct pg_str message, uint64_t *values, size_t count);

#endif
