/* A profile's own drop_frames and keep_frames expressions. Private to the pprof reader. */
#ifndef PG_READ_PPROF_FILTER_H
#define PG_READ_PPROF_FILTER_H

#include "read/reader.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pg_pprof_filter {
    pcre2_code *drop, *keep; /* NULL if the profile has none */

    /* Private. */
    struct pg_reading *r;
    pcre2_match_context *limits;
    pcre2_match_data *match;
    size_t position;
};

/* Release the filter even if this fails. It must not move until then. */
bool pg_pprof_filter_init(struct pg_pprof_filter *filter, struct pg_reading *r, struct pg_str drop, struct pg_str keep);
void pg_pprof_filter_release(struct pg_pprof_filter *filter);

/* Fails if an expression takes too long, which is never taken for "no match". */
bool pg_pprof_filter_test(struct pg_pprof_filter *filter, struct pg_str name, bool *dropped);

#endif
