#ifndef PG_STATS_MEAN_H
#define PG_STATS_MEAN_H

#include <stddef.h>

static inline double pg_sum(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static inline double pg_mean(const double *values, size_t count)
{
    return pg_sum(values, count) / (double)count;
}

void pg_sort_values(double *values, size_t count);

/* Reorders the values. */
double pg_median(double *values, size_t count);

#endif
