#include "model/metric_names.h"

bool pg_cut_kind_of_core(struct pg_str *event)
{
    struct pg_str terms = *event, unit = pg_str_take_until(&terms, '/');
    bool arm = pg_str_starts(unit, "armv") || pg_str_starts(unit, "apple_");
    if (terms.len == 0 || !(arm || pg_str_starts(unit, "cpu_")) ||
        (arm && pg_str_contains(pg_str_take_until(&(struct pg_str){terms.ptr, terms.len}, ','), "=")))
        return false; /* ARM's cores give a raw event's number different meanings */
    *event = terms;
    return true;
}

struct pg_str pg_current_metric_name(const char *format, struct pg_str stored)
{
    if (strcmp(format, "cpuprofile") == 0 && pg_str_is(stored, "alloc_bytes"))
        return PG_STR("inuse_space");
    if (!pg_str_starts(pg_str_of(format), "perf") || !pg_cut_kind_of_core(&stored))
        return stored;
    stored = pg_str_take_until(&stored, '/');
    stored = pg_str_take_until(&stored, ',');
    return pg_str_take_until(&stored, ':');
}
