/* Frames that a format gives as one piece of text, with the file, line or a mark packed in beside the name. */
#ifndef PG_MODEL_FRAME_TEXT_H
#define PG_MODEL_FRAME_TEXT_H

#include "model/builder.h"

struct pg_frame_text {
    struct pg_str name;
    struct pg_str file; /* empty if none */
    uint64_t line;      /* 0 if none */
    bool running;       /* the line is the one that was running, and not the function's first */
};

/* Takes apart these, and `name+0x1f` and `name_[j]`. Anything else is all name.
 *
 *     name (file:line)  name (file)    py-spy
 *     name file:line:column            V8
 *     name - file:line                 rbspy
 *     file:line - name                 Pyroscope
 *     file:name:line                   Austin
 *     file:line(name)                  pstats
 *     py::name:file                    Python's trampolines for perf */
struct pg_frame_text pg_frame_text_split(struct pg_str text);

/* Removes a final ":line", ":line:column" or ":first-last". */
bool pg_cut_position(struct pg_str *text, uint64_t *line);

/* The symbol for such a frame, with its file as the module and its place noted. PG_NONE on failure. */
uint32_t pg_frame_text_symbol(struct pg_builder *b, struct pg_str text);

#endif
