/* Which end of a stack comes first. `call-graph.order = caller` in the configuration of whoever ran `perf script` turns
 * every stack round, and the text does not say so. Private to the perf reader. */
#ifndef PG_READ_PERF_ORDER_H
#define PG_READ_PERF_ORDER_H

#include "read/reader.h"

/* Judges by the frames that can only lie at one end, in the start of the text. False if there are none. */
bool pg_perf_looks_root_first(struct pg_str head);

/* Reads the text in r->in. */
bool pg_perf_read_script(struct pg_reading *r, bool root_first);

#endif
