/* The part of Python's marshal format that profile dumps use, from Python 2 to 3.13. */
#ifndef PG_READ_PSTATS_MARSHAL_H
#define PG_READ_PSTATS_MARSHAL_H

#include "base/arena.h"
#include "base/str.h"

enum pg_marshal_kind { PG_MARSHAL_NONE, PG_MARSHAL_NUMBER, PG_MARSHAL_TEXT, PG_MARSHAL_TUPLE, PG_MARSHAL_DICT };

struct pg_marshal {
    enum pg_marshal_kind kind;
    uint32_t shared; /* of a container that can be referred to: a small number of its own, from 1; else 0 */
    size_t count;    /* bytes of a text, or items; a dictionary's keys and values take turns */
    union {
        double number;
        const char *text;
        const struct pg_marshal *items;
    };
};

/* Decodes `bytes`, which must be exactly one object and outlive the result. Lists count as tuples. Objects may
 * share their items, but none contains itself. Errors are raised without a place. */
bool pg_marshal_decode(struct pg_arena *arena, struct pg_str bytes, struct pg_marshal *out, struct pg_error *err);

#endif
