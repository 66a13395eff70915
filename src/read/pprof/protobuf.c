#include "read/pprof/protobuf.h"

#include <endian.h>

/* The low seven bits of each byte, side by side. */
static uint64_t squeeze(uint64_t word)
{
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
}

/* Their lengths are as good as random, so nothing here branches on one. Two are taken at a time for as long as they fit
 * in a word, as the ids of nearly all profiles do. */
bool pg_wire_unpack(struct pg_str packed, uint64_t *values, size_t *count)
{
    uint64_t value = 0, shift = 0, *next = values;
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= packed.len;) {
        memcpy(&word, packed.ptr + i, sizeof word);
        word = le64toh(word);
        uint64_t ends = ~word & 0x8080808080808080, later = ends & (ends - 1);
        if (later == 0)
            break;
        unsigned bits = ((unsigned)__builtin_ctzll(ends) + 1) / 8 * 7;
        uint64_t both = squeeze(word & (later ^ (later - 1)));
        *next++ = both & ((UINT64_C(1) << bits) - 1);
        *next++ = both >> bits;
        i += ((size_t)__builtin_ctzll(later) + 1) / 8;
    }
    for (; i < packed.len && shift < 64; i++) {
        uint64_t byte = (uint8_t)packed.ptr[i], goes_on = -(byte >> 7);
        *next = value |= (byte & 0x7F) << shift;
        next += goes_on + 1;
        value &= goes_on;
        shift = (shift + 7) & goes_on;
    }
    *count = (size_t)(next - values);
    return shift == 0;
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
