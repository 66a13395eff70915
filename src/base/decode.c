#include "base/decode.h"

#include "base/bounds.h"

#include <limits.h>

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
    uint64_t used, made;
};

static bool fail_damaged(const struct unpacker *u, const char *why, struct pg_error *err)
{
    return pg_fail(err, NULL, 0, "copy or record it again", "the %s data is damaged (%s)", u->kind, why);
}

/* A hot loop under a deep stack packs thousands of times over. Unlike a bomb, it still spends a bit or more on each
 * sample, for its time or weight, and is made of lines that are quick to read for their length. */
static bool is_bomb(const struct unpacker *u, const struct pg_input *in)
{
    enum { LEAST_LINE_BYTES = 16 };
    if (u->made <= PG_FREE_UNPACK_BYTES || u->made / PG_MAX_UNPACK_RATIO <= u->used)
        return false;
    return in->samples / CHAR_BIT > u->used || u->made / PG_MAX_SAMPLE_BYTES > in->samples ||
           u->made / LEAST_LINE_BYTES < in->line;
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
        u->used += step.used;
    }
    u->made += step.made;
    *got = step.made;
    if (is_bomb(u, in))
        return pg_fail(err, in->name, 0, "if it really is a profile, unpack it first",
                       "the %s data unpacks to more than %d times its size", u->kind, PG_MAX_UNPACK_RATIO);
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

/* UTF-16 is decoded here because a static build cannot load the modules that iconv needs for it. */

static size_t put_utf8(char *into, uint32_t code)
{
    static const unsigned char lead[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        into[i] = (char)(0x80 | (code & 0x3F));
    into[0] = (char)(lead[length] | code);
    return length;
}

static uint32_t unit_at(struct pg_str bytes, size_t at, bool big_endian)
{
    uint32_t first = (unsigned char)bytes.ptr[at], second = (unsigned char)bytes.ptr[at + 1];
    return big_endian ? first << 8 | second : second << 8 | first;
}

static bool utf16_read(struct pg_input *in, char *into, size_t size, size_t *got, struct pg_error *err)
{
    enum { HIGH = 0xD800, LOW = 0xDC00, SURROGATE_MASK = 0xFC00, REPLACEMENT = 0xFFFD };
    bool big_endian = *(const bool *)in->source.state;
    if (!pg_input_fill(in->below, 4, err))
        return false;
    struct pg_str bytes = pg_input_window(in->below);
    size_t at = 0;
    for (*got = 0; at + 2 <= bytes.len && *got + 4 <= size; at += 2) {
        uint32_t code = unit_at(bytes, at, big_endian);
        if ((code & SURROGATE_MASK) == HIGH && at + 4 > bytes.len)
            break;
        if ((code & SURROGATE_MASK) == HIGH && (unit_at(bytes, at + 2, big_endian) & SURROGATE_MASK) == LOW) {
            at += 2;
            code = 0x10000 + ((code - HIGH) << 10) + (unit_at(bytes, at, big_endian) - LOW);
        } else if ((code & SURROGATE_MASK) == HIGH || (code & SURROGATE_MASK) == LOW) {
            code = REPLACEMENT;
        }
        *got += put_utf8(into + *got, code);
    }
    pg_input_consume(in->below, at);
    return at > 0 || bytes.len == 0 ||
           pg_fail(err, in->name, 0, "copy or record it again", "the UTF-16 text is cut off inside a character");
}

enum utf16_order { NOT_UTF16, LITTLE_END, BIG_END };

/* Without a byte order mark, UTF-16 shows in a zero byte beside nearly every character. */
static enum utf16_order utf16_order_of(struct pg_str head)
{
    if (pg_str_starts(head, "\xFF\xFE"))
        return LITTLE_END;
    if (pg_str_starts(head, "\xFE\xFF"))
        return BIG_END;
    size_t units = (head.len < PG_DECODER_MAGIC_BYTES ? head.len : PG_DECODER_MAGIC_BYTES) / 2, little = 0, big = 0;
    for (size_t i = 0; i < units; i++) {
        little += head.ptr[2 * i] != 0 && head.ptr[2 * i + 1] == 0;
        big += head.ptr[2 * i] == 0 && head.ptr[2 * i + 1] != 0;
    }
    return little * 4 > units * 3 ? LITTLE_END : big * 4 > units * 3 ? BIG_END : NOT_UTF16;
}

static bool utf16_open(struct pg_input *in)
{
    bool *big_endian = PG_NEW(in->arena, bool, 1);
    if (!big_endian)
        return false;
    *big_endian = utf16_order_of(pg_input_window(in->below)) == BIG_END;
    in->source = (struct pg_source){utf16_read, NULL, big_endian};
    return true;
}

const struct pg_decoder *pg_decoder_for_text(struct pg_str head)
{
    static const struct pg_decoder utf16 = {utf16_open};
    return utf16_order_of(head) == NOT_UTF16 ? NULL : &utf16;
}
