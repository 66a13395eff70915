#include "write/selection.h"

#include <inttypes.h>
#include <math.h>

/* `*known` says whether all runs have its self values. */
static bool check_metric(struct pg_arena *scratch, const struct pg_side *side, const char *name,
                         struct pg_metric *metric, bool *known, struct pg_error *err)
{
    *known = true;
    for (size_t i = 0; i < side->run_count; i++) {
        const struct pg_profile *run = side->runs[i];
        size_t m = pg_profile_find_metric(run, name);
        if (m == PG_NOT_FOUND) {
            const char *names = pg_profile_metric_names(scratch, run);
            return names ? pg_fail(err, run->source, 0, "choose one with --metric", "no metric \"%s\"; there is %s",
                                   name, names)
                         : pg_fail_memory(err);
        }
        if (i == 0)
            *metric = run->metrics[m];
        if (strcmp(run->metrics[m].unit, metric->unit) != 0)
            return pg_fail(err, run->source, 0, "convert the runs one by one", "%s is in %s here, but in %s in %s",
                           name, run->metrics[m].unit, metric->unit, side->runs[0]->source);
        metric->quantum += (run->metrics[m].quantum - metric->quantum) / (double)(i + 1);
        *known &= run->values[m].stack_self != NULL;
    }
    return true;
}

bool pg_select(struct pg_arena *scratch, const struct pg_side *side, const char *metric, bool needs_self,
               struct pg_selection *selection, struct pg_error *err)
{
    const struct pg_profile *first = side->runs[0];
    *selection = (struct pg_selection){.side = side};
    for (size_t i = 0; i < (metric ? 1 : first->metric_count); i++) {
        size_t m = i == 0 ? first->default_metric : i - (i <= first->default_metric);
        bool known;
        if (!check_metric(scratch, side, metric ? metric : first->metrics[m].name,
                          &selection->metrics[selection->count], &known, err))
            return false;
        selection->count += known || !needs_self;
    }
    return selection->count > 0 ||
           pg_fail(err, side->label, 0, "convert it to csv, or record a profile with stacks",
                   "the profile gives only inclusive values of %s, and this format needs self values",
                   metric ? metric : first->metrics[first->default_metric].name);
}

static const struct pg_values *values_of(const struct pg_selection *selection, const struct pg_profile *run,
                                         size_t metric)
{
    return &run->values[pg_profile_find_metric(run, selection->metrics[metric].name)];
}

void pg_selected_values(const struct pg_selection *selection, const struct pg_profile *run, struct pg_values *values)
{
    for (size_t m = 0; m < selection->count; m++)
        values[m] = *values_of(selection, run, m);
}

bool pg_stack_costs(const struct pg_values *values, size_t count, size_t stack)
{
    for (size_t m = 0; m < count; m++)
        if (values[m].stack_self[stack] > 0)
            return true;
    return false;
}

/* `depths` has room for every node. */
static uint64_t frames_to_write(const struct pg_selection *selection, const struct pg_profile *run, uint32_t *depths)
{
    struct pg_values values[PG_MAX_METRICS];
    uint64_t frames = 0;
    pg_selected_values(selection, run, values);
    for (size_t n = 1; n < run->node_count; n++)
        depths[n] = depths[run->nodes[n].parent] + 1;
    for (size_t s = 0; s < run->stack_count; s++)
        frames += pg_stack_costs(values, selection->count, s) ? depths[run->stacks[s]] : 0;
    return frames;
}

uint32_t *pg_path_buffer(struct pg_arena *scratch, const struct pg_selection *selection, struct pg_error *err)
{
    const struct pg_side *side = selection->side;
    size_t most = 0;
    for (size_t i = 0; i < side->run_count; i++)
        most = side->runs[i]->node_count > most ? side->runs[i]->node_count : most;
    uint32_t *buffer = PG_NEW(scratch, uint32_t, most);
    if (!buffer) {
        (void)pg_fail_memory(err);
        return NULL;
    }
    uint64_t frames = 0;
    for (size_t i = 0; i < side->run_count; i++)
        frames += frames_to_write(selection, side->runs[i], buffer);
    if (frames <= PG_MAX_WRITTEN_FRAMES)
        return buffer;
    pg_error_set(err, side->label, 0, "convert fewer runs at a time, or limit the profiler's stack depth",
                 "spelt out one by one, the stacks would hold more than %" PRIu64 " frames", PG_MAX_WRITTEN_FRAMES);
    return NULL;
}

size_t pg_path_of(const struct pg_profile *run, uint32_t node, uint32_t *path)
{
    size_t depth = 0;
    for (; node != PG_ROOT; node = run->nodes[node].parent)
        path[depth++] = run->nodes[node].symbol;
    return depth;
}

int pg_decimals_needed(const struct pg_selection *selection, size_t metric, double most)
{
    enum { MOST_DECIMALS = 18 };
    const struct pg_side *side = selection->side;
    double total = 0, scale = 1;
    for (size_t i = 0; i < side->run_count; i++)
        total += values_of(selection, side->runs[i], metric)->total;
    int decimals = 0;
    for (size_t i = 0; i < side->run_count; i++) {
        const double *self = values_of(selection, side->runs[i], metric)->stack_self;
        for (size_t s = 0; s < side->runs[i]->stack_count; s++) {
            while (fabs(self[s] * scale - round(self[s] * scale)) > 1e-12 * self[s] * scale &&
                   decimals < MOST_DECIMALS && total * scale * 10 < most) {
                decimals++;
                scale *= 10;
            }
        }
    }
    return decimals;
}

double pg_round_carrying(double value, double *carry)
{
    if (value == 0)
        return 0;
    double rounded = fmax(round(value + *carry), 0);
    *carry += value - rounded;
    return rounded;
}
