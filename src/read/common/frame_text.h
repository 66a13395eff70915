/* Frames that a format gives as one piece of text, with the file, line or a mark packed in beside the name. */
#ifndef PG_READ_COMMON_FRAME_TEXT_H
#define PG_READ_COMMON_FRAME_TEXT_H

#include "read/reader.h"

struct pg_frame_text {
    struct pg_str name;
    struct pg_str file; /* empty if none */
    uint64_t line;      /* 0 if none */
};

/* Takes apart `name (file:line)` and `name (file)` (py-spy), `name file:line:column` (V8), `file:name:line`
 * (Austin), `name+0x1f` and `name_[j]`. Anything else is all name. */
struct pg_frame_text pg_frame_text_split(struct pg_str text);

/* The symbol for such a frame, with its file as the module and its place noted. PG_NONE on failure. */
uint32_t pg_frame_text_symbol(struct pg_builder *b, struct pg_str text);

#endif
