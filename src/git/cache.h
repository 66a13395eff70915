/* Folders that outlast a command, in numbered slots whose paths are all of one length.
 *
 * Whoever takes a slot has it alone. Its lock passes to every child, so what a killed profgate left running cannot
 * write into a slot that has a new owner. A slot holds nothing reusable until it is kept, whatever ends the process. */
#ifndef PG_GIT_CACHE_H
#define PG_GIT_CACHE_H

#include "base/arena.h"

#include <stdint.h>

enum { PG_CACHE_SLOTS_KEPT = 16, PG_CACHE_GIB = 8, PG_CACHE_HOURS = 24 };

struct pg_cache {
    const char *root; /* absolute */
};

struct pg_slot {
    const char *folder; /* NULL unless it is held */
    bool kept;          /* its content is whole */

    /* Private. */
    uint64_t key, family;
    int lock;
};

/* Under $XDG_CACHE_HOME or ~/.cache; under $TMPDIR or /tmp if those cannot be written or lie in the folder `avoid`. */
bool pg_cache_open(struct pg_arena *arena, const char *avoid, struct pg_cache *cache, struct pg_error *err);

/* Gives the slot that was kept under `key`, with just the files that it had then, or else an empty one. An empty one
 * replaces a slot of the same `family`. Either may be 0 for none. */
bool pg_slot_take(struct pg_arena *arena, const struct pg_cache *cache, uint64_t key, uint64_t family,
                  struct pg_slot *slot, struct pg_error *err);

bool pg_slot_keep(struct pg_slot *slot, struct pg_error *err);

/* Empties it unless it was kept. Does nothing to a slot that is not held. */
void pg_slot_release(struct pg_slot *slot);

/* Empties the slots used longest ago, down to the bounds above, and any that were left half made. Spares held ones. */
void pg_cache_trim(const struct pg_cache *cache);

#endif
