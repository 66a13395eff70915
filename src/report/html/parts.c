#include "report/html/parts.h"

#include "base/minmax.h"
#include "model/results.h"

#include <math.h>

enum { MOST_PARTS = 100 };

struct pg_result pg_html_shown(const struct pg_result *result)
{
    struct pg_result shown = *result;
    shown.side_count = result->stand_in ? 1 : result->side_count;
    return shown;
}

const char *pg_html_rounds_of(const struct pg_result *result)
{
    return result->pairing == PG_PAIRED ? "together" : result->pairing == PG_INTERLEAVED ? "interleaved" : NULL;
}

static double growth_of(const struct pg_result *result)
{
    double most = -INFINITY, sign = pg_higher_is_better(&result->metrics[0].figures.metric) ? -1 : 1;
    for (size_t side = 1; side < result->side_count; side++)
        most = fmax(most, sign * result->metrics[0].comparisons[side - 1].total.ratio);
    return most;
}

/* The result has them by verdict and findings, and then by name; a reader is better served by their growth. */
static int worst_first(const void *left, const void *right)
{
    const struct pg_result *a = ((const struct pg_html_part *)left)->benchmark;
    const struct pg_result *b = ((const struct pg_html_part *)right)->benchmark;
    if (a->verdict == b->verdict && a->verdict != PG_VERDICT_FAIL && growth_of(a) != growth_of(b))
        return growth_of(a) > growth_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

bool pg_html_parts_of(struct pg_arena *arena, const struct pg_result *result, struct pg_html_parts *parts)
{
    size_t count = pg_benchmark_count(result);
    *parts = (struct pg_html_parts){PG_NEW(arena, struct pg_html_part, count), pg_min(count, MOST_PARTS)};
    if (!parts->items)
        return false;
    for (size_t i = 0; i < count; i++)
        parts->items[i].benchmark = count > 1 ? pg_benchmark_at(result, i) : result;
    pg_sort(parts->items, count, sizeof *parts->items, worst_first);
    for (struct pg_html_part *part = parts->items; part < parts->items + parts->count; part++) {
        part->result = pg_html_shown(part->benchmark);
        if (!pg_html_rank(arena, &part->result, &part->ranking))
            return false;
    }
    return true;
}

const struct pg_html_part *pg_html_part_of(const struct pg_html_parts *parts, const struct pg_finding *finding)
{
    for (const struct pg_html_part *part = parts->items; part < parts->items + parts->count; part++)
        if (parts->count == 1 || !finding->benchmark || part->benchmark == finding->benchmark)
            return part;
    return NULL;
}
