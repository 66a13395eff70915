#ifndef PG_BASE_MINMAX_H
#define PG_BASE_MINMAX_H

#include <stddef.h>

static inline size_t pg_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t pg_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
