/* Which commit new runs are of. */
#ifndef PG_STORE_STAMP_H
#define PG_STORE_STAMP_H

#include "store/store.h"

struct pg_stamp_request {
    const char *commit, *branch, *time; /* what the user said; NULL for each default */
    struct pg_paths not_code;           /* files and folders that may be edited, such as the runs and the store */
};

/* Refuses to take an edited tree for its HEAD. `warning` is NULL, or something to know about the commit. */
bool pg_make_stamp(struct pg_arena *arena, const struct pg_suite *suite, const struct pg_stamp_request *request,
                   struct pg_stamp *stamp, const char **warning, struct pg_error *err);

#endif
