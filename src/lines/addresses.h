/* What the addresses of runs mean: as saved beside the runs, or else as their binaries say. Private to src/lines. */
#ifndef PG_LINES_ADDRESSES_H
#define PG_LINES_ADDRESSES_H

#include "lines/debug_info.h"

/* Start it zeroed but for `arena`. */
struct pg_addresses {
    struct pg_arena *arena;

    /* Private. */
    struct pg_strings folders, binaries;
    PG_VEC(struct pg_address_book) books; /* per folder */
    PG_VEC(struct pg_debug_info *) infos; /* per binary */
};

/* For a site of `run` that has an address. False when memory runs out. */
bool pg_addresses_find(struct pg_addresses *addresses, const struct pg_profile *run, const struct pg_site *site,
                       struct pg_positions *positions);

/* Writes what was found beside the runs. */
bool pg_addresses_save(struct pg_addresses *addresses, struct pg_error *err);

void pg_addresses_release(struct pg_addresses *addresses);

#endif
