#include "model/results.h"

#include <math.h>

static const struct pg_results_kind kinds[] = {
    {"criterion", .one_process = true},          {"go-bench", .one_process = true, .by_median = true},
    {"google-benchmark", .one_process = true},   {"hyperfine", .named_by_command = true},
    {"hyperfine-csv", .named_by_command = true}, {.format = "jmh"},
    {"pytest-benchmark", .one_process = true},
};

const struct pg_results_kind *pg_results_kind_of(const char *format)
{
    for (size_t i = 0; i < PG_COUNT(kinds); i++)
        if (strcmp(kinds[i].format, format) == 0)
            return &kinds[i];
    return NULL;
}

bool pg_higher_is_better(const struct pg_metric *metric)
{
    struct pg_str unit = pg_str_of(metric->unit);
    return pg_str_ends(unit, "/s") || pg_str_ends(unit, "/sec") || pg_str_is(unit, PG_SCORE_UNIT);
}

double pg_result_at(const struct pg_profile *run, size_t metric, size_t symbol)
{
    const double *figures = metric == PG_NOT_FOUND ? NULL : run->values[metric].function_inclusive;
    return figures ? figures[symbol] : NAN;
}

bool pg_has_failed(const struct pg_profile *run, size_t symbol)
{
    for (size_t m = 0; m < run->metric_count; m++)
        if (!isnan(pg_result_at(run, m, symbol)))
            return false;
    return true;
}

bool pg_is_one_invocation(const struct pg_profile *run, const struct pg_profile *next)
{
    return run->results && strcmp(run->source, next->source) == 0;
}

static int smallest_first(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double pg_sum_up_repeats(const struct pg_results_kind *kind, double *values, size_t count)
{
    pg_sort(values, count, sizeof *values, smallest_first);
    if (kind->by_median)
        return (values[(count - 1) / 2] + values[count / 2]) / 2;
    double excess = 0; /* which leaves equal values as they are */
    for (size_t i = 0; i < count; i++)
        excess += values[i] - values[0];
    return values[0] + excess / (double)count;
}
