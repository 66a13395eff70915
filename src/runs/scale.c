#include "runs/scale.h"

#include <math.h>

static const double *scaled(struct pg_arena *arena, const double *values, size_t count, double factor)
{
    if (!values || factor == 1)
        return values;
    double *copy = PG_NEW(arena, double, count);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = values[i] * factor;
    return copy;
}

static double busy_total(const struct pg_profile *run, const struct pg_values *values)
{
    double total = values->total;
    for (size_t s = 0; values->stack_self && s < run->stack_count; s++)
        if (run->stacks[s] != PG_ROOT && strcmp(run->symbols[pg_stack_leaf(run, s)].name, PG_IDLE_FRAME) == 0)
            total -= values->stack_self[s];
    return total;
}

struct pg_profile *pg_scale_run(struct pg_arena *arena, const struct pg_profile *run, double cpu, double factor)
{
    struct pg_profile *copy = PG_NEW(arena, struct pg_profile, 1);
    struct pg_metric *metrics = PG_NEW(arena, struct pg_metric, run->metric_count);
    struct pg_values *values = PG_NEW(arena, struct pg_values, run->metric_count);
    if (!copy || !metrics || !values)
        return NULL;
    size_t time = pg_profile_find_metric(run, "time"), samples = pg_profile_find_metric(run, "samples");
    for (size_t m = 0; m < run->metric_count; m++) {
        struct pg_values *v = &values[m];
        double by = factor, busy = busy_total(run, &run->values[m]);
        metrics[m] = run->metrics[m];
        if (!isnan(cpu) && busy > 0 && m == (time != PG_NOT_FOUND ? time : samples)) {
            metrics[m] = PG_METRIC_TIME(metrics[m].noise, metrics[m].quantum);
            by *= cpu / busy;
        }
        if (metrics[m].quantum == 0 && m == samples && by != 1)
            metrics[m].quantum = 1;
        metrics[m].quantum *= by;
        *v = run->values[m];
        v->total *= by;
        v->stack_self = scaled(arena, v->stack_self, run->stack_count, by);
        v->function_self = scaled(arena, v->function_self, run->symbol_count, by);
        v->function_inclusive = scaled(arena, v->function_inclusive, run->symbol_count, by);
        v->edge_cost = scaled(arena, v->edge_cost, run->edge_count, by);
    }
    *copy = *run;
    copy->metrics = metrics;
    copy->values = values;
    return arena->failed ? NULL : copy;
}
