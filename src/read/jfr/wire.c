#include "read/jfr/wire.h"

#include <endian.h>
#include <unistr.h>

/* Each varint ends in a byte whose top bit is clear, unless it has nine, so eight bytes can be counted at once. */
void pg_jfr_skip_varints(struct pg_jfr_wire *wire, uint64_t count)
{
    while (count > 0 && !wire->broken) {
        uint64_t ends = 0;
        if (count >= sizeof ends && pg_jfr_left(wire) >= sizeof ends) {
            memcpy(&ends, wire->at, sizeof ends);
            ends = ~le64toh(ends) & UINT64_C(0x8080808080808080);
        }
        if (ends == 0) {
            pg_jfr_varint(wire);
            count--;
        } else {
            wire->at += sizeof ends - (size_t)__builtin_clzll(ends) / 8;
            count -= (ends >> 7) * UINT64_C(0x0101010101010101) >> 56;
        }
    }
}

void pg_jfr_skip_string(struct pg_jfr_wire *wire)
{
    uint64_t encoding = pg_jfr_fixed(wire, 1);
    size_t count = encoding >= PG_JFR_UTF8 ? pg_jfr_count(wire) : encoding == PG_JFR_POOLED;
    if (encoding > PG_JFR_LATIN1)
        pg_jfr_break(wire);
    else if (encoding == PG_JFR_UTF8 || encoding == PG_JFR_LATIN1)
        wire->at += count;
    else
        while (count-- > 0)
            pg_jfr_varint(wire);
}

struct pg_str pg_jfr_string(struct pg_arena *arena, struct pg_jfr_wire *wire)
{
    enum { MOST_BYTES = 3, REPLACEMENT = 0xFFFD };
    struct pg_jfr_wire text = *wire;
    pg_jfr_skip_string(wire);
    uint64_t encoding = pg_jfr_fixed(&text, 1);
    if (wire->broken || encoding < PG_JFR_UTF8)
        return PG_STR("");
    size_t count = pg_jfr_count(&text), length = 0;
    if (encoding == PG_JFR_UTF8)
        return (struct pg_str){(const char *)text.at, count};
    uint8_t *bytes = pg_arena_alloc(arena, count, MOST_BYTES);
    if (!bytes)
        return PG_STR("");
    while (count-- > 0) { /* only settings and the names of types come this way, so surrogates need not be joined */
        uint16_t unit = (uint16_t)(encoding == PG_JFR_LATIN1 ? pg_jfr_fixed(&text, 1) : pg_jfr_varint(&text));
        length += (size_t)u8_uctomb(bytes + length, (unit & 0xF800) == 0xD800 ? REPLACEMENT : unit, MOST_BYTES);
    }
    return (struct pg_str){(const char *)bytes, length};
}
