/* A profile's own drop_frames and keep_frames expressions. Private to the pprof reader. */
#ifndef PG_READ_PPROF_FILTER_H
#define PG_READ_PPROF_FILTER_H

#include "read/reader.h"

#include <regex.h>

struct pg_pprof_filter {
    regex_t drop, keep;
    bool drops, keeps;
    PG_VEC(char) name;
};

/* Expressions that cannot be matched safely give a warning, and a filter that drops nothing. Release the filter
 * even if this fails. */
bool pg_pprof_filter_init(struct pg_pprof_filter *filter, struct pg_reading *r, struct pg_str drop, struct pg_str keep);
void pg_pprof_filter_release(struct pg_pprof_filter *filter);

/* False when memory runs out. */
bool pg_pprof_filter_test(struct pg_pprof_filter *filter, struct pg_reading *r, struct pg_str name, bool *dropped);

#endif
