/* Names of metrics that both the readers and the store's older records need. */
#ifndef PG_MODEL_METRIC_NAMES_H
#define PG_MODEL_METRIC_NAMES_H

#include "base/str.h"

/* On a processor with several kinds of core, perf opens one event for each: cpu_core/cycles/ and cpu_atom/cycles/, or
 * armv8_pmuv3_0/cycles/ and armv8_pmuv3_1/cycles/. Removes the kind and its slash, if `event` starts with one. */
bool pg_cut_kind_of_core(struct pg_str *event);

/* What a metric that was stored from `format` is called today. Several may now be one. */
struct pg_str pg_current_metric_name(const char *format, struct pg_str stored);

#endif
