/* Where in its function each frame of a sample stood. Private to the perf reader.
 *
 * perf takes minutes to give source lines, so addresses are kept as they are, and src/lines looks up the few that
 * matter. They are kept only where that can succeed. */
#ifndef PG_READ_PERF_SITES_H
#define PG_READ_PERF_SITES_H

#include "read/perf/line.h"
#include "read/reader.h"

/* A frame of the current sample. */
struct pg_perf_position {
    uint64_t address;
    uint32_t offset; /* from the start of the symbol; PG_NONE if the line does not say */
    uint32_t module; /* PG_NONE for an inlined frame */
    uint32_t line;   /* with `file`, if a source line followed */
    const char *file;
};

struct pg_perf_binary {
    const char *path; /* as in pg_address; NULL if its addresses are of no use */
    int64_t modified;
};

/* Start it zeroed but for `r`. */
struct pg_perf_sites {
    struct pg_reading *r;
    bool wanted; /* some frame so far could be placed */

    /* Private. */
    struct pg_strings modules;
    PG_VEC(struct pg_perf_binary) binaries; /* per module */
    struct pg_perf_binary last_binary;
    PG_VEC(uint32_t) stack;
};

bool pg_perf_position_of(struct pg_perf_sites *s, const struct pg_perf_frame *frame, struct pg_perf_position *position);

/* As pg_builder_enter_sites, for `count` frames in the order of their lines. */
bool pg_perf_sites_enter(struct pg_perf_sites *s, const uint32_t *symbols, const struct pg_perf_position *positions,
                         size_t count, bool root_first);

#endif
