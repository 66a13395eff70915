#include "bisect/cost.h"

#include <math.h>

/* A 95% interval is at least four standard errors wide, so few rounds get a cautious error. */
static struct pg_rise rise_from(const struct pg_delta *delta, double total)
{
    double error = (delta->high - delta->low) / 4 / total;
    return total > 0 ? (struct pg_rise){delta->delta / total, isnan(error) ? 0 : error} : (struct pg_rise){0};
}

struct pg_rise pg_rise_of(const struct pg_finding *finding)
{
    return rise_from(&finding->amount, finding->amount.delta / finding->share);
}

static const struct pg_metric_result *find_metric(const struct pg_result *result, const struct pg_finding *finding)
{
    for (size_t i = 0; i < result->metric_count; i++)
        if (strcmp(result->metrics[i].figures.metric.name, finding->metric->name) == 0)
            return &result->metrics[i];
    return NULL;
}

bool pg_is_profiled(const struct pg_result *result, const struct pg_finding *finding)
{
    return find_metric(result, finding) != NULL;
}

/* Of several with the name, the one in the module, or else the costliest. */
static uint32_t find_function(const struct pg_figures *figures, const char *name, const char *module)
{
    const struct pg_side_figures *head = &figures->sides[1];
    uint32_t found = PG_NONE;
    for (uint32_t id = 0; name && id < figures->alignment->function_count; id++) {
        const struct pg_function *f = &figures->alignment->functions[id];
        if (!head->present[id] || !(strcmp(f->name, name) == 0 || (f->old_name && strcmp(f->old_name, name) == 0)))
            continue;
        if (module && strcmp(f->module, module) == 0)
            return id;
        if (found == PG_NONE || pg_size_on(head, id) > pg_size_on(head, found))
            found = id;
    }
    return found;
}

/* NULL if it is too small to be tested, and so has not risen. */
static const struct pg_delta *find_delta(const struct pg_metric_result *metric, const struct pg_finding *followed)
{
    const struct pg_comparison *comparison = metric->comparisons;
    const struct pg_function *function = followed->function;
    if (!function)
        return &comparison->total;
    uint32_t id = find_function(&metric->figures, function->name, function->module);
    if (id == PG_NONE)
        id = find_function(&metric->figures, function->old_name, function->old_module);
    if (id != PG_NONE && followed->self_only && pg_self_delta(comparison, id))
        return pg_self_delta(comparison, id);
    for (size_t i = followed->path.count; id == PG_NONE && i-- > 0;)
        id = find_function(&metric->figures, followed->path.items[i], NULL);
    return id == PG_NONE ? &comparison->total : pg_inclusive_delta(comparison, id);
}

struct pg_rise pg_rise_in(const struct pg_result *result, const struct pg_finding *followed)
{
    const struct pg_metric_result *metric = find_metric(result, followed);
    if (metric) {
        const struct pg_delta *delta = find_delta(metric, followed);
        return delta ? rise_from(delta, metric->figures.sides[0].total) : (struct pg_rise){0};
    }
    const struct pg_findings *lists[] = {&result->findings, &result->others};
    for (size_t l = 0; l < PG_COUNT(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            if (strcmp(lists[l]->items[i].metric->name, followed->metric->name) == 0)
                return pg_rise_of(&lists[l]->items[i]);
    return (struct pg_rise){0};
}

/* They have equally many rounds, and a few rounds tell their own error too roughly to be weighed by it. */
struct pg_rise pg_pool_rises(struct pg_rise a, struct pg_rise b)
{
    return (struct pg_rise){(a.size + b.size) / 2, hypot(a.error, b.error) / 2};
}

static bool passes_through(const struct pg_finding *finding, const struct pg_function *function)
{
    const struct pg_texts *lists[] = {&finding->path, &finding->chain};
    for (size_t l = 0; l < PG_COUNT(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            if (strcmp(lists[l]->items[i], function->name) == 0 ||
                (function->old_name && strcmp(lists[l]->items[i], function->old_name) == 0))
                return true;
    return false;
}

bool pg_is_related(const struct pg_finding *finding, const struct pg_finding *followed)
{
    return !followed->function || (finding->function && (passes_through(finding, followed->function) ||
                                                         passes_through(followed, finding->function)));
}
