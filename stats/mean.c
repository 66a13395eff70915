#include "stats/mean.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

void pg_sort_values(double *values, size_t count)
{
    gsl_sort(values, 1, count);
}

double pg_median(double *values, size_t count)
{
    return gsl_stats_median(values, 1, count);
}
