/* The names that `samply record --unstable-presymbolicate` writes to a file beside the profile. */
#ifndef PG_READ_FIREFOX_SYMBOLS_H
#define PG_READ_FIREFOX_SYMBOLS_H

#include "read/json/json.h"

/* Both are texts. */
struct pg_firefox_library {
    uint32_t name, id;
};

/* Start it zeroed. */
struct pg_firefox_symbols {
    PG_VEC(uint32_t) builds; /* per library: a number for its id, or PG_NONE */
    struct pg_idmap names;   /* a build and an address, to a text */
};

/* Reads the file beside j->r->path, if there is one. It applies only to libraries of the very same build. */
bool pg_firefox_symbols_load(struct pg_json_reader *j, const struct pg_firefox_library *libraries, size_t count,
                             struct pg_firefox_symbols *symbols);

/* A text, or PG_NONE. */
uint32_t pg_firefox_symbols_find(const struct pg_firefox_symbols *symbols, uint32_t library, double address);

#endif
