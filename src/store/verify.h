/* Reading a whole store to find every fault in it, not only the first. */
#ifndef PG_STORE_VERIFY_H
#define PG_STORE_VERIFY_H

#include "base/arena.h"

struct pg_audit {
    size_t suites, records, pins;
    PG_VEC(const struct pg_error *) faults;
};

/* `suite` is NULL for all. Fails only if it cannot do its work: faults in the store's files go into `audit`. */
bool pg_store_verify(struct pg_arena *arena, const char *store, const char *suite, size_t threads,
                     struct pg_audit *audit, struct pg_error *err);

#endif
