#include "read/pprof/protobuf.h"

static bool take_bytes(struct pg_wire *wire, uint64_t length, struct pg_str *bytes)
{
    if (length > wire->rest.len) {
        wire->fault = PG_WIRE_CUT;
        return false;
    }
    *bytes = pg_str_slice(wire->rest, 0, (size_t)length);
    wire->rest = pg_str_from(wire->rest, (size_t)length);
    return true;
}

/* Their lengths are as good as random, so nothing here branches on one. */
bool pg_wire_unpack(struct pg_str packed, uint64_t *values, size_t *count)
{
    uint64_t value = 0, shift = 0, *next = values;
    for (size_t i = 0; i < packed.len && shift < 64; i++) {
        uint64_t byte = (uint8_t)packed.ptr[i], goes_on = -(byte >> 7);
        *next = value |= (byte & 0x7F) << shift;
        next += goes_on + 1;
        value &= goes_on;
        shift = (shift + 7) & goes_on;
    }
    *count = (size_t)(next - values);
    return shift == 0;
}

bool pg_wire_next(struct pg_wire *wire, struct pg_wire_field *field)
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
            return pg_wire_varint(wire, &length) && take_bytes(wire, length, &field->bytes);
        case PG_WIRE_FIXED64:
            return take_bytes(wire, 8, &field->bytes);
        case PG_WIRE_FIXED32:
            return take_bytes(wire, 4, &field->bytes);
        }
    }
    wire->fault = PG_WIRE_INVALID;
    return false;
}

bool pg_wire_integers(struct pg_str message, uint64_t *values, size_t count)
{
    memset(values, 0, count * sizeof *values);
    struct pg_wire wire = pg_wire_of(message);
    for (struct pg_wire_field field; pg_wire_next(&wire, &field);)
        if (field.number < count)
            values[field.number] = field.value;
    return wire.fault == PG_WIRE_SOUND;
}
