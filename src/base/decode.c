#include "base/decode.h"

#include <unistr.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* One call of a library's streaming decompressor. */
struct step {
    struct pg_str packed;
    char *into;
    size_t size;
    size_t used, made; /* results: bytes taken from `packed`, and written to `into` */
};

struct unpacker {
    const char *kind;
    bool (*step)(struct unpacker *u, struct step *step, struct pg_error *err);
    z_stream gzip;
    ZSTD_DStream *zstd;
    bool at_boundary; /* between two members or frames, where the stream may end */
};

static bool fail_damaged(const struct unpacker *u, const char *why, struct pg_error *err)
{
    return pg_fail(err, NULL, 0, "copy or record it again", "the %s data is damaged (%s)", u->kind, why);
}

static bool unpack_read(struct pg_input *in, char *into, size_t size, size_t *got, struct pg_error *err)
{
    struct unpacker *u = in->source.state;
    struct step step = {.size = size};
    step.into = into;
    while (step.made == 0) {
        if (!pg_input_fill(in->below, 1, err))
            return false;
        step.packed = pg_input_window(in->below);
        if (step.packed.len == 0 && u->at_boundary)
            break;
        if (!u->step(u, &step, err)) {
            pg_error_locate(err, in->name, 0);
            return false;
        }
        if (step.packed.len == 0 && step.made == 0 && !u->at_boundary)
            return pg_fail(err, in->name, 0, "copy or record it again", "the %s data is cut off", u->kind);
        pg_input_consume(in->below, step.used);
    }
    *got = step.made;
    return true;
}

static bool gzip_step(struct unpacker *u, struct step *step, struct pg_error *err)
{
    z_stream *z = &u->gzip;
    if (u->at_boundary)
        inflateReset(z);
    z->next_in = (const Bytef *)step->packed.ptr;
    z->avail_in = (uInt)step->packed.len;
    z->next_out = (Bytef *)step->into;
    z->avail_out = (uInt)step->size;
    int status = inflate(z, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
        return pg_fail_memory(err);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return fail_damaged(u, z->msg ? z->msg : "no reason given", err);
    u->at_boundary = status == Z_STREAM_END;
    step->used = step->packed.len - z->avail_in;
    step->made = step->size - z->avail_out;
    return true;
}

static void gzip_close(struct pg_input *in)
{
    struct unpacker *u = in->source.state;
    inflateEnd(&u->gzip);
}

static bool gzip_open(struct pg_input *in)
{
    enum { EXPECT_GZIP_HEADER = 16 };
    struct unpacker *u = PG_NEW(in->arena, struct unpacker, 1);
    if (!u || inflateInit2(&u->gzip, MAX_WBITS + EXPECT_GZIP_HEADER) != Z_OK)
        return false;
    u->kind = "gzip";
    u->step = gzip_step;
    in->source = (struct pg_source){unpack_read, gzip_close, u};
    return true;
}

static bool zstd_step(struct unpacker *u, struct step *step, struct pg_error *err)
{
    ZSTD_inBuffer from = {step->packed.ptr, step->packed.len, 0};
    ZSTD_outBuffer to = {step->into, step->size, 0};
    size_t status = ZSTD_decompressStream(u->zstd, &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return pg_fail_memory(err);
    if (ZSTD_isError(status))
        return fail_damaged(u, ZSTD_getErrorName(status), err);
    u->at_boundary = status == 0;
    step->used = from.pos;
    step->made = to.pos;
    return true;
}

static void zstd_close(struct pg_input *in)
{
    struct unpacker *u = in->source.state;
    ZSTD_freeDStream(u->zstd);
}

static bool zstd_open(struct pg_input *in)
{
    struct unpacker *u = PG_NEW(in->arena, struct unpacker, 1);
    if (!u)
        return false;
    u->kind = "zstd";
    u->step = zstd_step;
    u->zstd = ZSTD_createDStream();
    if (u->zstd)
        in->source = (struct pg_source){unpack_read, zstd_close, u};
    return u->zstd != NULL;
}

const struct pg_decoder *pg_decoder_for_packed(struct pg_str head)
{
    static const struct pg_decoder gzip = {gzip_open}, zstd = {zstd_open};
    bool skippable_frame =
        head.len >= 4 && (head.ptr[0] & 0xF0) == 0x50 && pg_str_starts(pg_str_from(head, 1), "*M\x18");
    if (pg_str_starts(head, "\x1F\x8B"))
        return &gzip;
    return pg_str_starts(head, "\x28\xB5\x2F\xFD") || skippable_frame ? &zstd : NULL;
}

static bool utf16_read(struct pg_input *in, char *into, size_t size, size_t *got, struct pg_error *err)
{
    enum { LONGEST_CHARACTER = 4, INCOMPLETE = -2 };
    size_t high = *(const bool *)in->source.state ? 0 : 1; /* which byte of a unit */
    if (!pg_input_fill(in->below, LONGEST_CHARACTER, err))
        return false;
    struct pg_str window = pg_input_window(in->below);
    const uint8_t *bytes = (const uint8_t *)window.ptr;
    size_t at = 0;
    for (*got = 0; at + 2 <= window.len && *got + LONGEST_CHARACTER <= size;) {
        uint16_t units[2];
        size_t count = at + 4 <= window.len ? 2 : 1;
        for (size_t i = 0; i < count; i++)
            units[i] = (uint16_t)(bytes[at + 2 * i + high] << 8 | bytes[at + 2 * i + 1 - high]);
        ucs4_t code;
        int used = u16_mbtoucr(&code, units, count); /* half a pair gives U+FFFD */
        if (used == INCOMPLETE)
            break;
        *got += (size_t)u8_uctomb((uint8_t *)into + *got, code, LONGEST_CHARACTER);
        at += used == 2 ? 4 : 2;
    }
    pg_input_consume(in->below, at);
    return at > 0 || window.len == 0 ||
           pg_fail(err, in->name, 0, "copy or record it again", "the UTF-16 text is cut off inside a character");
}

static bool utf16_open(struct pg_input *in)
{
    bool *big_endian = PG_NEW(in->arena, bool, 1);
    if (!big_endian)
        return false;
    *big_endian = pg_str_starts(pg_input_window(in->below), "\xFE\xFF");
    in->source = (struct pg_source){utf16_read, NULL, big_endian};
    return true;
}

const struct pg_decoder *pg_decoder_for_text(struct pg_str head)
{
    static const struct pg_decoder utf16 = {utf16_open};
    return pg_str_starts(head, "\xFF\xFE") || pg_str_starts(head, "\xFE\xFF") ? &utf16 : NULL;
}
