/* What the sample types of a pprof profile mean. The format gives only a name and a unit, so this goes by custom. */
#include "read/common/units.h"
#include "read/pprof/tables.h"

#include <math.h>

static bool is_clock(struct pg_pprof_type type)
{
    return pg_is_one_of(type.name, "cpu wall cpu-time wall-time cpu_time wall_time time") &&
           pg_units_per_second(type.unit) > 0;
}

/* The type that becomes `time`: the default one, else the first that is a clock. */
static size_t find_clock(const struct pg_pprof_tables *t)
{
    size_t found = PG_NOT_FOUND;
    for (size_t i = 0; i < t->type_count; i++)
        if (is_clock(t->types[i]) && (found == PG_NOT_FOUND || pg_str_same(t->types[i].name, t->default_type)))
            found = i;
    return found;
}

/* The sampling period in the type's own unit, or 0 if it is a period of something else. */
static double period_of(const struct pg_pprof_tables *t, struct pg_pprof_type type)
{
    if (is_clock(type) && is_clock(t->period_type))
        return t->period * pg_units_per_second(type.unit) / pg_units_per_second(t->period_type.unit);
    bool related = pg_str_same(type.name, t->period_type.name) || pg_str_is(type.unit, "bytes");
    return related && pg_str_same(type.unit, t->period_type.unit) ? t->period : 0;
}

static double cut_fraction(struct pg_str *unit)
{
    size_t mark = pg_str_find(*unit, PPROF_FRACTION_MARK);
    uint64_t digits;
    if (mark == PG_NOT_FOUND || !pg_parse_u64(pg_str_from(*unit, mark + strlen(PPROF_FRACTION_MARK)), &digits) ||
        digits > 18)
        return 1;
    unit->len = mark;
    return pow(10, (double)digits);
}

/* `name` or `unit` is NULL if memory ran out. */
static struct pg_metric describe(const struct pg_pprof_tables *t, struct pg_pprof_type type, bool clock,
                                 double *divisor)
{
    double period = period_of(t, type);
    *divisor = clock ? pg_units_per_second(type.unit) : cut_fraction(&type.unit);
    double quantum = period / *divisor;
    if (clock)
        return PG_METRIC_TIME(pg_str_is(type.name, "time") && period == 0 ? PG_NOISE_MEASURED : PG_NOISE_SAMPLED,
                              quantum);
    if (pg_str_is(type.name, "samples") && pg_is_one_of(type.unit, "count samples"))
        return PG_METRIC_SAMPLES(period == 0 && pg_str_is(type.unit, "count") ? 1 : quantum);
    if (pg_is_one_of(type.name, "alloc_space alloc-space") && pg_str_is(type.unit, "bytes"))
        return PG_METRIC_ALLOC(PG_NOISE_SAMPLED, quantum);
    if (pg_str_is(type.name, "calls") && pg_str_is(type.unit, "count") && period == 0 && *divisor == 1)
        return PG_METRIC_CALLS;
    struct pg_arena *scratch = t->r->scratch;
    bool timed = pg_units_per_second(type.unit) > 0;
    return (struct pg_metric){.name = type.name.len ? pg_arena_strndup(scratch, type.name.ptr, type.name.len) : "value",
                              .unit = type.unit.len ? pg_arena_strndup(scratch, type.unit.ptr, type.unit.len) : "count",
                              .noise = timed && period == 0 ? PG_NOISE_MEASURED : PG_NOISE_SAMPLED,
                              .clocked = timed || pg_str_contains(type.name, "cycles"),
                              .quantum = quantum};
}

static bool add_column(const struct pg_pprof_tables *t, struct pg_pprof_columns *columns, struct pg_metric metric,
                       struct pg_pprof_column column)
{
    const char *name = metric.name;
    for (size_t copy = 2; metric.name && metric.unit; copy++) {
        uint32_t index = pg_builder_metric(t->r->out, metric);
        if (index == PG_NONE)
            return false;
        if (index == columns->count) {
            columns->items[columns->count++] = column;
            return true;
        }
        metric.name = pg_arena_printf(t->r->scratch, "%s_%zu", name, copy); /* two types share a name */
    }
    return pg_fail_memory(t->r->err);
}

/* A profile with only a count of samples still gives their time, through its period. */
static bool derive_time(const struct pg_pprof_tables *t, struct pg_pprof_columns *columns)
{
    if (t->type_count != 1 || !pg_str_is(t->types[0].name, "samples") || !pg_str_is(t->types[0].unit, "count") ||
        !is_clock(t->period_type) || t->period == 0)
        return true;
    double per_second = pg_units_per_second(t->period_type.unit) / t->period;
    t->r->out->default_metric = 1;
    return add_column(t, columns, PG_METRIC_TIME(PG_NOISE_SAMPLED, 1 / per_second),
                      (struct pg_pprof_column){.divisor = per_second});
}

/* In a CPU profile, each sample stands for the same time. */
static void lend_sites(struct pg_builder *b, struct pg_pprof_columns *columns)
{
    const struct pg_metric *metrics = b->metrics.items;
    columns->items[0].borrows = columns->count == 2 && strcmp(metrics[0].name, "samples") == 0 &&
                                strcmp(metrics[1].name, "time") == 0 && metrics[1].quantum > 0;
    if (columns->items[0].borrows)
        pg_builder_borrow_sites(b, 0, 1);
}

bool pg_pprof_is_in_use(struct pg_pprof_type type)
{
    return pg_str_starts(type.name, "inuse_");
}

bool pg_pprof_declare_metrics(const struct pg_pprof_tables *tables, bool is_interval, struct pg_pprof_columns *columns)
{
    size_t clock = find_clock(tables), chosen = PG_NOT_FOUND;
    columns->count = 0;
    for (size_t i = 0; i < tables->type_count; i++) {
        if (is_interval && pg_pprof_is_in_use(tables->types[i]))
            continue;
        struct pg_pprof_column column = {.source = i};
        struct pg_metric metric = describe(tables, tables->types[i], i == clock, &column.divisor);
        if (tables->default_type.len > 0 && pg_str_same(tables->types[i].name, tables->default_type))
            chosen = columns->count;
        if (!add_column(tables, columns, metric, column))
            return false;
    }
    if (columns->count == 0)
        return pg_reading_fail(tables->r, "give profgate the two profiles themselves, not their difference",
                               "a value is negative");
    tables->r->out->default_metric = (uint32_t)(chosen == PG_NOT_FOUND ? columns->count - 1 : chosen);
    if (!derive_time(tables, columns))
        return false;
    lend_sites(tables->r->out, columns);
    return true;
}

/* Heap profilers sample by bytes, so one sample stands for as many objects as fill a period. */
void pg_pprof_complete_metrics(const struct pg_pprof_tables *tables, const struct pg_pprof_columns *columns)
{
    struct pg_metric *metrics = tables->r->out->metrics.items;
    for (size_t i = 0; i + 1 < columns->count; i++) {
        const struct pg_pprof_column *objects = &columns->items[i], *bytes = &columns->items[i + 1];
        if (pg_str_ends(tables->types[objects->source].name, "objects") &&
            pg_str_is(tables->types[bytes->source].unit, "bytes") && metrics[i + 1].quantum > 0 && bytes->total > 0)
            metrics[i].quantum = fmax(1, metrics[i + 1].quantum * objects->total / bytes->total);
    }
}
