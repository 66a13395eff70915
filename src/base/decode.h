/* Decoders that turn one pg_input into another: gzip, zstd and UTF-16. Private to src/base. */
#ifndef PG_BASE_DECODE_H
#define PG_BASE_DECODE_H

#include "base/input.h"

enum { PG_DECODER_MAGIC_BYTES = 4 };

struct pg_decoder {
    /* Sets in->source to decode in->below. False when memory runs out. */
    bool (*open)(struct pg_input *in);
};

/* The decoder for a stream that starts with `head`, or NULL if it needs none. */
const struct pg_decoder *pg_decoder_for_packed(struct pg_str head);
const struct pg_decoder *pg_decoder_for_text(struct pg_str head);

#endif
