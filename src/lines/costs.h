/* One function's cost by line, on two sides. Private to src/lines. */
#ifndef PG_LINES_COSTS_H
#define PG_LINES_COSTS_H

#include "gate/result.h"
#include "lines/addresses.h"
#include "lines/source.h"

/* What the steps of src/lines share. */
struct pg_line_search {
    struct pg_arena *arena; /* released at the end */
    const struct pg_result *result;
    struct pg_changes changes;
    struct pg_sources base, head;
    struct pg_addresses addresses;

    /* Private to costs.c: the sites of all runs, linked by function. */
    PG_VEC(struct pg_site_link) links;
    uint32_t *first_link;
};

/* A line of the head. */
struct pg_line_cost {
    const struct pg_source_file *file;
    uint32_t line;
    bool repeats; /* another line has this cost too: one calls the other, which was inlined */
    double base, head;
    double growth; /* at equal machine speed */
};

static inline bool pg_has_grown(const struct pg_line_cost *cost, double least_growth)
{
    return !cost->repeats && cost->growth > 0 && cost->growth >= least_growth;
}

struct pg_line_costs {
    struct pg_line_cost *items;
    size_t count, capacity;
};

struct pg_function_costs {
    const struct pg_source_file *file; /* where it starts in the head: NULL and 0 if unknown */
    uint32_t line;
    struct pg_line_costs lines; /* the one that grew most comes first; repeats come last */

    struct pg_line_costs base_lines; /* by the base's own numbers, with their costs in `head` */
    uint32_t shift;                  /* without a diff: what to add to those numbers in the function's own file */
    bool comparable;                 /* the base has lines too, or no cost */
};

/* The `head` of that line, repeats included; 0 if it is not listed. */
double pg_cost_of_line(const struct pg_line_costs *lines, const char *path, uint32_t line);

/* In the metric and on the side of `finding`. False when memory runs out. */
bool pg_costs_of(struct pg_line_search *search, const struct pg_finding *finding, uint32_t function,
                 struct pg_function_costs *costs);

#endif
